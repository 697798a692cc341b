//===- Piece.cpp - A range of a loop's iterations, as a function ----------===//

#include "Piece.h"

#include "../Effects.h"
#include "../Fortran/Fortran.h"
#include "../NestModule.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ValueTracking.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

namespace llvm::nu::lanes {

constexpr StringLiteral exitName = "nu.exit_if";

bool Piece::isExit(const Instruction &inst) {
  const auto *call = dyn_cast<CallInst>(&inst);
  return call && call->getCalledOperand()->getName() == exitName;
}

CallInst *Piece::emitExit(IRBuilder<> &builder, Value *condition) {
  FunctionCallee callee =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          exitName, builder.getVoidTy(), builder.getInt1Ty());
  auto *declaration = cast<Function>(callee.getCallee());
  declaration->setOnlyAccessesInaccessibleMemory();
  declaration->setDoesNotThrow();
  return builder.CreateCall(callee, condition);
}

static bool isBeyondPieces(const Instruction &inst) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&inst))
    return update->getOrdering() != AtomicOrdering::Monotonic;
  if (const auto *call = dyn_cast<CallBase>(&inst))
    return !isa<CallInst>(call) || isOpaqueCall(inst) || isTemporary(inst) ||
           inst.isVolatile();
  return inst.isVolatile() || inst.isAtomic() || inst.isEHPad() ||
         isa<AllocaInst, VAArgInst, IndirectBrInst>(inst);
}

SmallPtrSet<BasicBlock *, 8> findRareBlocks(const Loop &loop) {
  SmallPtrSet<BasicBlock *, 8> rare;
  // The others are those from which the latch can be reached.
  SetVector<BasicBlock *> common;
  auto add = [&](BasicBlock *block) {
    if (loop.contains(block) && !common.contains(block) &&
        none_of(*block, isBeyondPieces))
      common.insert(block);
  };
  add(loop.getLoopLatch());
  for (size_t next = 0; next < common.size(); ++next)
    if (common[next] != loop.getHeader())
      for_each(predecessors(common[next]), add);
  for (BasicBlock *block : loop.blocks())
    if (!common.contains(block))
      rare.insert(block);
  return rare;
}

Piece::Piece(Loop &loop, const Counting &counting,
             const SmallPtrSetImpl<BasicBlock *> &rare,
             function_ref<bool(AllocaInst &)> isOwn)
    : loop(loop), counting(counting) {
  blocks.insert(loop.getHeader());
  for (size_t next = 0; next < blocks.size(); ++next)
    for (BasicBlock *block : successors(blocks[next]))
      if (loop.contains(block) && !rare.contains(block))
        blocks.insert(block);
  findInputs(isOwn);
  createFunction();
  copyBody();
  for (Argument &input : drop_begin(function->args(), FirstInput))
    if (input.getType()->isPointerTy() &&
        !PointerMayBeCaptured(&input, /*ReturnCaptures=*/true,
                              /*MaxUsesToExplore=*/UINT_MAX))
      markBorrowed(input);
}

Piece::~Piece() {
  Module &module = *function->getParent();
  if (function->use_empty())
    function->eraseFromParent();
  if (Function *exit = module.getFunction(exitName); exit && exit->use_empty())
    exit->eraseFromParent();
}

void Piece::findInputs(function_ref<bool(AllocaInst &)> isOwn) {
  auto add = [&](auto &self, Value *value) -> void {
    auto *inst = dyn_cast<Instruction>(value);
    if (inst ? loop.contains(inst) || repeated.contains(inst)
             : !isa<Argument>(value))
      return;
    // Only the start of an array can be told from the others.
    auto *variable = dyn_cast<AllocaInst>(value);
    if (!isa<GetElementPtrInst>(value) && !(variable && isOwn(*variable)))
      return void(inputs.insert(value));
    for (Value *operand : inst->operand_values())
      self(self, operand);
    repeated.insert(inst);
    // What an inner nest remembers from one run to the next starts afresh.
    for (User *user : inst->users())
      if (auto *store = dyn_cast<StoreInst>(user);
          variable && store && !loop.contains(store) &&
          isa<Constant>(store->getValueOperand()))
        repeated.insert(store);
  };
  for (const Induction &induction : counting.inductions) {
    add(add, induction.start);
    add(add, induction.step);
  }
  for (BasicBlock *block : blocks)
    for (Instruction &inst : *block)
      if (!isa<PHINode>(inst) || block != loop.getHeader())
        for (Value *operand : inst.operand_values())
          add(add, operand);
  for (PHINode *phi : counting.carried)
    add(add, phi->getIncomingValueForBlock(loop.getLoopLatch()));
}

/// Whether nothing but `input` leads the piece to its object.
static bool isOnlyWay(Value *input, ArrayRef<Value *> inputs) {
  return isIdentifiedFunctionLocal(input) &&
         !PointerMayBeCaptured(input, /*ReturnCaptures=*/false,
                               /*MaxUsesToExplore=*/UINT_MAX) &&
         none_of(inputs, [&](Value *other) {
           SmallVector<const Value *> objects;
           if (other != input && other->getType()->isPointerTy())
             getUnderlyingObjects(other, objects, nullptr, /*MaxLookup=*/0);
           return is_contained(objects, input);
         });
}

void Piece::createFunction() {
  Function &caller = *loop.getHeader()->getParent();
  IRBuilder<> builder(caller.getContext());
  Type *pointer = builder.getPtrTy(), *number = builder.getInt64Ty();
  SmallVector<Type *> types{pointer, pointer, pointer, pointer,
                            number,  number,  number};
  append_range(types, map_range(inputs, std::mem_fn(&Value::getType)));
  function = Function::Create(FunctionType::get(number, types, false),
                              GlobalValue::InternalLinkage, "nu.piece",
                              caller.getParent());
  for (Attribute attribute : caller.getAttributes().getFnAttrs())
    if (isInherited(attribute))
      function->addFnAttr(attribute);
  function->addFnAttr(Attribute::NoUnwind);
  function->addFnAttr(Attribute::NoInline);
  if (caller.mustProgress())
    function->setMustProgress();
  get(State)->addAttr(Attribute::NoAlias);

  for (auto [position, input] : enumerate(inputs)) {
    if (!input->getType()->isPointerTy())
      continue;
    AttrBuilder attributes(caller.getContext());
    if (isOnlyWay(input, inputs.getArrayRef()))
      attributes.addAttribute(Attribute::NoAlias);
    bool canBeNull = false, canBeFreed = false;
    uint64_t bytes = input->getPointerDereferenceableBytes(
        caller.getDataLayout(), canBeNull, canBeFreed);
    if (bytes && !canBeNull)
      attributes.addDereferenceableAttr(bytes).addAlignmentAttr(
          input->getPointerAlignment(caller.getDataLayout()));
    function->addParamAttrs(FirstInput + position, attributes);
  }
}

static Value *getCell(IRBuilder<> &builder, Value *cells, size_t position) {
  return builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), cells,
                                            position);
}

void Piece::copyBody() {
  LLVMContext &context = function->getContext();
  IRBuilder<> builder(BasicBlock::Create(context, "", function));
  ValueToValueMapTy copies;
  for (auto [position, input] : enumerate(inputs))
    copies[input] = function->getArg(FirstInput + position);
  for (Instruction *inst : repeated)
    copies[inst] = builder.Insert(inst->clone());
  auto lookUp = [&](Value *value) -> Value * {
    return isa<Constant>(value) ? value : &*copies[value];
  };

  // The header's own exit is never taken, and its other edges are gone.
  BasicBlock *exit = BasicBlock::Create(context, "", function);
  new UnreachableInst(context, exit);
  for (BasicBlock *block : blocks) {
    BasicBlock *copy = CloneBasicBlock(block, copies, "", function);
    copies[block] = copy;
    for (PHINode &phi : copy->phis())
      phi.removeIncomingValueIf(
          [&](unsigned edge) {
            return !blocks.contains(phi.getIncomingBlock(edge));
          },
          /*DeletePHIIfEmpty=*/false);
    for (BasicBlock *next : successors(block))
      if (!blocks.contains(next))
        copies[next] = exit;
  }
  for (Instruction &inst : instructions(function)) {
    inst.dropDbgRecords();
    inst.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    RemapInstruction(&inst, copies,
                     RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
  }
  auto *header = cast<BasicBlock>(lookUp(loop.getHeader()));
  auto *latch = cast<BasicBlock>(lookUp(loop.getLoopLatch()));
  Instruction *test = header->getTerminator();
  ReplaceInstWithInst(
      test, BranchInst::Create(test->getSuccessor(!loop.contains(
                loop.getHeader()->getTerminator()->getSuccessor(0)))));

  latch->getTerminator()->eraseFromParent();
  IRBuilder<> atEnd(latch);
  for (auto [position, phi] : enumerate(counting.carried)) {
    Value *cell = getCell(builder, get(State), position);
    atEnd.CreateStore(
        lookUp(phi->getIncomingValueForBlock(loop.getLoopLatch())), cell);
    lookUp(phi)->replaceAllUsesWith(builder.CreateLoad(phi->getType(), cell));
  }
  atEnd.CreateRet(get(End));
  for (const Induction &induction : counting.inductions)
    if (blocks.contains(induction.value->getParent()))
      lookUp(induction.value)
          ->replaceAllUsesWith(induction.emit(builder, lookUp(induction.start),
                                              lookUp(induction.step),
                                              get(Begin)));
  builder.CreateBr(header);
  for (PHINode &phi : make_early_inc_range(header->phis()))
    phi.eraseFromParent();
  cutExits(exit);
}

/// Announces each edge to `exit` by a call. LLVM then drops the edges, since
/// `exit` is unreachable.
void Piece::cutExits(BasicBlock *exit) {
  for (BasicBlock *block :
       SetVector<BasicBlock *>(from_range, predecessors(exit))) {
    Instruction *end = block->getTerminator();
    IRBuilder<> builder(end);
    Value *isTaken = nullptr;
    if (auto *branch = dyn_cast<BranchInst>(end)) {
      isTaken = branch->getSuccessor(0) == exit
                    ? branch->getCondition()
                    : builder.CreateNot(branch->getCondition());
    } else {
      auto *cases = cast<SwitchInst>(end);
      bool isDefault = cases->getDefaultDest() == exit;
      isTaken = builder.getFalse();
      for (auto label : cases->cases())
        if ((label.getCaseSuccessor() == exit) != isDefault)
          isTaken = builder.CreateOr(
              builder.CreateICmpEQ(cases->getCondition(), label.getCaseValue()),
              isTaken);
      if (isDefault)
        isTaken = builder.CreateNot(isTaken);
    }
    emitExit(builder, isTaken);
  }
}

void Piece::addLoop() {
  BasicBlock &entry = function->getEntryBlock();
  BasicBlock *body = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  BasicBlock *preheader = entry.splitBasicBlock(entry.getTerminator());
  BasicBlock *header = preheader->splitBasicBlock(preheader->getTerminator());
  BasicBlock *last = &*find_if(*function, [](BasicBlock &block) {
    return isa<ReturnInst>(block.getTerminator());
  });
  BasicBlock *latch = last->splitBasicBlock(last->getTerminator());
  BasicBlock *exit = latch->splitBasicBlock(latch->getTerminator());
  for (Instruction &inst : make_early_inc_range(*body))
    if (isa<AllocaInst>(inst))
      inst.moveBefore(entry.getTerminator()->getIterator());

  IRBuilder<> builder(header->getTerminator());
  PHINode *index = builder.CreatePHI(builder.getInt64Ty(), 2);
  get(Begin)->replaceAllUsesWith(index);
  builder.SetInsertPoint(latch->getTerminator());
  Value *next = builder.CreateNSWAdd(index, builder.getInt64(1));
  index->addIncoming(get(Begin), preheader);
  index->addIncoming(next, latch);
  ReplaceInstWithInst(
      latch->getTerminator(),
      BranchInst::Create(header, exit, builder.CreateICmpSLT(next, get(End))));
}

static AllocaInst *addVariable(IRBuilder<> &builder, Type *type) {
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

std::pair<Value *, Value *> Piece::emitTask(IRBuilder<> &builder,
                                            unsigned unit) {
  Type *pointer = builder.getPtrTy(), *number = builder.getInt64Ty();
  SmallVector<Type *> fields{pointer};
  append_range(fields, map_range(inputs, std::mem_fn(&Value::getType)));
  auto *record = StructType::get(builder.getContext(), fields);
  Value *captures = addVariable(builder, record);
  for (auto [position, input] : enumerate(inputs))
    builder.CreateStore(
        input, builder.CreateStructGEP(record, captures, position + 1));

  Function *task = Function::Create(
      FunctionType::get(builder.getVoidTy(), {pointer, number, number, number},
                        false),
      GlobalValue::InternalLinkage, function->getName() + ".task",
      function->getParent());
  task->addFnAttrs(AttrBuilder(builder.getContext(),
                               function->getAttributes().getFnAttrs()));
  IRBuilder<> inTask(BasicBlock::Create(builder.getContext(), "", task));
  auto load = [&](unsigned field) {
    return inTask.CreateLoad(
        fields[field], inTask.CreateStructGEP(record, task->getArg(0), field));
  };
  auto scale = [&](unsigned argument) {
    return inTask.CreateMul(task->getArg(argument), inTask.getInt64(unit));
  };
  Value *null = Constant::getNullValue(pointer);
  SmallVector<Value *> arguments{null,     null,     null,           load(0),
                                 scale(1), scale(2), task->getArg(3)};
  append_range(arguments, map_range(seq<unsigned>(1, fields.size()), load));
  inTask.CreateCall(function, arguments);
  inTask.CreateRetVoid();
  return {task, captures};
}

void Piece::call(Value *count, std::pair<Value *, Value *> task) {
  BasicBlock *preheader = loop.getLoopPreheader();
  IRBuilder<> builder(preheader->getTerminator());
  Value *null = Constant::getNullValue(builder.getPtrTy());
  Value *state = addVariable(
      builder, ArrayType::get(builder.getInt64Ty(), counting.carried.size()));
  for (auto [position, phi] : enumerate(counting.carried))
    builder.CreateStore(phi->getIncomingValueForBlock(preheader),
                        getCell(builder, state, position));
  SmallVector<Value *> arguments{state,
                                 task.first ? task.first : null,
                                 task.second ? task.second : null,
                                 null,
                                 builder.getInt64(0),
                                 count,
                                 builder.getInt64(-1)};
  // The guard may test a value that the loop would not have reached.
  for (Value *input : inputs)
    arguments.push_back(
        input->getType()->isIntegerTy() ? builder.CreateFreeze(input) : input);
  Value *done = builder.CreateCall(function, arguments);

  for (auto [position, phi] : enumerate(counting.carried))
    phi->setIncomingValueForBlock(
        preheader,
        builder.CreateLoad(phi->getType(), getCell(builder, state, position)));
  for (const Induction &induction : counting.inductions)
    if (auto *phi = dyn_cast<PHINode>(induction.value))
      phi->setIncomingValueForBlock(
          preheader,
          Induction{phi}.emit(builder, induction.start, induction.step, done));
}

} // namespace llvm::nu::lanes
