//===- Utils.cpp - Helpers for the lowering of kernels --------------------===//

#include "Utils.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::nu {

static Message place(DiagnosticSeverity severity, const DILocation *loc,
                     StringRef text) {
  if (!loc)
    return {severity, text};
  return {severity, text, loc->getFilename(), loc->getLine(), loc->getColumn()};
}

void Refusals::send(DiagnosticSeverity severity, const DILocation *loc,
                    StringRef text) {
  Message message = place(severity, loc, text);
  if (handler)
    handler(message);
  else
    context.diagnose(DiagnosticInfoGeneric(message.toString(), severity));
}

LogicalResult Refusals::add(const DebugLoc &loc, const Twine &text) {
  if (!shown.insert(place(DS_Error, loc, text.str()).toString()).second)
    return failure();
  send(DS_Error, loc, text.str());
  for (const DILocation *call = loc ? loc.getInlinedAt() : nullptr; call;
       call = call->getInlinedAt())
    if (call->getLine() != 0)
      send(DS_Note, call, "called from here");
  return failure();
}

LogicalResult Refusals::add(const Instruction &inst, const Twine &text) {
  // What the passes have made has no line, but what follows it may.
  for (const Instruction *next = &inst; next; next = next->getNextNode())
    if (next->getDebugLoc() && next->getDebugLoc().getLine() != 0)
      return add(next->getDebugLoc(), text);
  DISubprogram *scope = inst.getFunction()->getSubprogram();
  return add(scope ? DILocation::get(context, scope->getLine(), 0, scope)
                   : nullptr,
             text);
}

StringRef getCalleeName(const Value &value) {
  const auto *call = dyn_cast<CallBase>(&value);
  return call && isa<Function>(call->getCalledOperand())
             ? call->getCalledOperand()->getName()
             : "";
}

SmallVector<CallInst *> findCalls(Function &function, StringRef name) {
  return filter_to_vector(collect<CallInst>(function), [&](CallInst *call) {
    return getCalleeName(*call) == name;
  });
}

SmallVector<CallInst *> findCalls(Module &module, StringRef name) {
  SmallVector<CallInst *> calls;
  if (module.getFunction(name))
    for (Function &function : module)
      calls.append(findCalls(function, name));
  return calls;
}

CallInst *findMarkerOn(Value &value, StringRef marker) {
  if (!value.hasUseList())
    return nullptr;
  for (Use &use : value.uses())
    if (use.getOperandNo() == 0 && getCalleeName(*use.getUser()) == marker)
      return cast<CallInst>(use.getUser());
  return nullptr;
}

CallInst *createCall(IRBuilder<> &builder, StringRef name, Type *result,
                     ArrayRef<Value *> arguments) {
  auto *type = FunctionType::get(
      result, map_to_vector(arguments, std::mem_fn(&Value::getType)),
      /*isVarArg=*/false);
  CallInst *call = builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type),
      arguments);
  call->setDoesNotThrow();
  return call;
}

void createIf(IRBuilder<> &builder, Value *condition,
              function_ref<void()> emitBody) {
  Instruction *next = &*builder.GetInsertPoint();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      condition, next->getIterator(), /*Unreachable=*/false));
  emitBody();
  builder.SetInsertPoint(next);
}

void createLoop(IRBuilder<> &builder, Value *count,
                function_ref<void(Value *)> emitBody) {
  Instruction *next = &*builder.GetInsertPoint();
  BasicBlock *before = builder.GetInsertBlock(),
             *header = before->splitBasicBlock(next);
  Type *type = count->getType();
  builder.SetInsertPoint(next);
  PHINode *index = builder.CreatePHI(type, 2);
  index->addIncoming(ConstantInt::get(type, 0), before);
  createIf(builder, builder.CreateICmpSLT(index, count), [&] {
    emitBody(index);
    index->addIncoming(builder.CreateNSWAdd(index, ConstantInt::get(type, 1)),
                       builder.GetInsertBlock());
    builder.GetInsertBlock()->getTerminator()->setSuccessor(0, header);
  });
}

Function &changeSignature(Function &function, Type *result,
                          ArrayRef<Type *> added) {
  SmallVector<Type *> types(function.getFunctionType()->params());
  append_range(types, added);
  Function *changed =
      Function::Create(FunctionType::get(result, types, /*isVarArg=*/false),
                       function.getLinkage(), "", function.getParent());
  changed->addFnAttrs(AttrBuilder(function.getContext(),
                                  function.getAttributes().getFnAttrs()));
  changed->takeName(&function);
  changed->setSubprogram(function.getSubprogram());
  changed->splice(changed->begin(), &function);
  for (auto [old, kept] : zip(function.args(), changed->args()))
    old.replaceAllUsesWith(&kept);
  function.eraseFromParent();
  return *changed;
}

void hoistAllocas(Function &function) {
  for (AllocaInst *variable : collect<AllocaInst>(function))
    if (isa<Constant>(variable->getArraySize()) &&
        variable != &function.front().front())
      variable->moveBefore(function.front().begin());
}

void simplify(Function &function) {
  hoistAllocas(function);
  runPasses(function,
            "lower-expect,lower-constant-intrinsics,sroa,early-cse,"
            "instsimplify,simplifycfg,sroa,early-cse<memssa>,simplifycfg,adce");
}

} // namespace llvm::nu
