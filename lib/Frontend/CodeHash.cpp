//===- CodeHash.cpp - Tells whether code has changed ----------------------===//

#include "CodeHash.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/xxhash.h"

namespace llvm::nu {

void CodeHash::addType(Type *type) {
  if (auto *record = dyn_cast<StructType>(type))
    stream << (record->isPacked() ? "<" : "{");
  else if (type->isArrayTy())
    stream << '[' << type->getArrayNumElements();
  else if (type->isFunctionTy())
    stream << (type->isFunctionVarArg() ? "(..." : "(");
  else
    stream << *type;
  for (Type *part : type->subtypes())
    addType(part);
  stream << ')';
}

void CodeHash::addDefinition(GlobalValue &global) {
  if (auto *function = dyn_cast<Function>(&global))
    add(*function);
  else
    for (Value *initializer : global.operand_values())
      addValue(initializer);
}

void CodeHash::addGlobal(GlobalValue &global) {
  globals.push_back(&global);
  if (!global.hasLocalLinkage())
    add(global.getName());
  if (global.isDiscardableIfUnused())
    addDefinition(global);
}

void CodeHash::addDefinitions() {
  // Each may lengthen the list.
  for (size_t done = 0; done < globals.size();)
    if (GlobalValue &global = *globals[done++];
        !global.isDeclaration() && !global.isDiscardableIfUnused())
      addDefinition(global);
}

void CodeHash::addValue(Value *value) {
  auto [entry, isNew] = numbers.try_emplace(value, numbers.size());
  stream << '%' << entry->second << ' ';
  if (!isNew)
    return;
  addType(value->getType());
  if (auto *global = dyn_cast<GlobalValue>(value))
    return addGlobal(*global);
  if (isa<ConstantData, InlineAsm>(value) && !value->getType()->isStructTy())
    value->printAsOperand(stream, /*PrintType=*/false);
  if (!isa<Constant>(value))
    return;
  stream << value->getValueID() << ' ' << Operator::getOpcode(value);
  if (auto *gep = dyn_cast<GEPOperator>(value))
    addType(gep->getSourceElementType());
  for (Value *part : cast<Constant>(value)->operand_values())
    addValue(part);
}

/// Those of arguments and results, which say how they are passed.
void CodeHash::addAttributes(AttributeList attributes) {
  for (unsigned index : attributes.indexes())
    if (index != AttributeList::FunctionIndex)
      add(attributes.getAsString(index));
}

/// What an instruction has besides its opcode and operands.
void CodeHash::addDetails(Instruction &inst) {
  stream << inst.getRawSubclassOptionalData() << inst.isVolatile();
  if (auto *test = dyn_cast<CmpInst>(&inst))
    stream << test->getPredicate();
  else if (auto *gep = dyn_cast<GetElementPtrInst>(&inst))
    addType(gep->getSourceElementType());
  else if (auto *local = dyn_cast<AllocaInst>(&inst))
    addType(local->getAllocatedType());
  else if (auto *part = dyn_cast<ExtractValueInst>(&inst))
    interleaveComma(part->indices(), stream);
  else if (auto *whole = dyn_cast<InsertValueInst>(&inst))
    interleaveComma(whole->indices(), stream);
  else if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&inst))
    interleaveComma(shuffle->getShuffleMask(), stream);
  else if (auto *phi = dyn_cast<PHINode>(&inst))
    for (BasicBlock *from : phi->blocks())
      addValue(from);
  else if (auto *cases = dyn_cast<SwitchInst>(&inst))
    for (auto option : cases->cases())
      addValue(option.getCaseValue());
  else if (auto *call = dyn_cast<CallBase>(&inst))
    addAttributes(call->getAttributes());
  else if (auto *update = dyn_cast<AtomicRMWInst>(&inst))
    stream << update->getOperation() << toIRString(update->getOrdering());
  else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&inst))
    stream << swap->isWeak() << toIRString(swap->getMergedOrdering());
  else if (auto *fence = dyn_cast<FenceInst>(&inst))
    stream << toIRString(fence->getOrdering());
  else if (auto *load = dyn_cast<LoadInst>(&inst))
    stream << toIRString(load->getOrdering());
  else if (auto *store = dyn_cast<StoreInst>(&inst))
    stream << toIRString(store->getOrdering());
}

/// Whether `use` tells flang's library the file or the line of its caller.
static bool isPosition(const Use &use) {
  const auto *call = dyn_cast<CallBase>(use.getUser());
  return call && call->arg_size() >= 2 && call->isArgOperand(&use) &&
         use.getOperandNo() + 2 >= call->arg_size() &&
         call->getCalledOperand()->getName().starts_with("_FortranA") &&
         !call->getCalledOperand()->getName().starts_with("_FortranAio") &&
         call->arg_end()[-2]->getName().starts_with("_QQcl") &&
         call->arg_end()[-1]->getType()->isIntegerTy(32);
}

void CodeHash::addInstruction(Instruction &inst) {
  add(inst.getOpcodeName());
  addValue(&inst);
  addDetails(inst);
  for (Use &operand : inst.operands())
    if (!isPosition(operand))
      addValue(operand);
}

void CodeHash::add(ArrayRef<BasicBlock *> blocks) {
  for (BasicBlock *block : blocks) {
    addValue(block);
    for (Instruction &inst : *block)
      addInstruction(inst);
  }
}

void CodeHash::addInputs(ArrayRef<BasicBlock *> blocks) {
  SetVector<Instruction *> reached;
  for (BasicBlock *block : blocks)
    reached.insert_range(make_pointer_range(*block));
  size_t inside = reached.size();
  for (size_t next = 0; next < reached.size(); ++next)
    for (Value *operand : reached[next]->operand_values())
      if (auto *inst = dyn_cast<Instruction>(operand))
        reached.insert(inst);
  for (Instruction *input : drop_begin(reached, inside))
    addInstruction(*input);
}

void CodeHash::add(Function &function) {
  addType(function.getFunctionType());
  addAttributes(function.getAttributes());
  for (Argument &argument : function.args())
    addValue(&argument);
  add(to_vector(make_pointer_range(function)));
}

std::string CodeHash::finish() const {
  return utohexstr(xxh3_64bits(text), /*LowerCase=*/true, /*Width=*/16);
}

} // namespace llvm::nu
