//===- Timers.cpp - The program times its own nests -----------------------===//

#include "Timers.h"

#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace llvm::nu {

TimedCode::TimedCode(ArrayRef<Loop *> run, std::string name)
    : name(std::move(name)), first(run.front()),
      before(first->getLoopPreheader()) {
  run.back()->getUniqueExitBlocks(after);
  // Scheduled code joins the loops in the block after their one exit.
  if (after.size() == 1 && !after.front()->isEHPad())
    after = {after.front()->getSingleSuccessor()};
}

void insertTimers(ArrayRef<TimedCode> codes) {
  if (codes.empty())
    return;
  Module &module = *codes.front().before->getModule();
  IRBuilder<> builder(module.getContext());
  Type *i64 = builder.getInt64Ty(), *none = builder.getVoidTy();
  auto call = [&](StringRef name, Type *result, ArrayRef<Value *> arguments) {
    auto *type = FunctionType::get(
        result, map_to_vector(arguments, std::mem_fn(&Value::getType)), false);
    return builder.CreateCall(module.getOrInsertFunction(name, type),
                              arguments);
  };
  Function *saver =
      Function::Create(FunctionType::get(none, false),
                       GlobalValue::InternalLinkage, "nu.save_timers", module);
  Instruction *end = ReturnInst::Create(
      module.getContext(), BasicBlock::Create(module.getContext(), "", saver));
  appendToGlobalDtors(module, saver, /*Priority=*/65535);

  for (const TimedCode &code : codes) {
    auto *type = ArrayType::get(i64, 3);
    auto *timer = new GlobalVariable(module, type, /*isConstant=*/false,
                                     GlobalValue::InternalLinkage,
                                     Constant::getNullValue(type), "nu.timer");
    builder.SetInsertPoint(&code.before->getParent()->getEntryBlock().front());
    Value *start = builder.CreateAlloca(i64);
    builder.SetInsertPoint(code.before->getTerminator());
    builder.CreateStore(call("__nu_start_timer", i64, {}), start);
    // A dispatch gives the original loops a preheader of their own.
    if (BasicBlock *original = code.first->getLoopPreheader();
        original && original != code.before) {
      builder.SetInsertPoint(&*original->getFirstInsertionPt());
      call("__nu_time_original", none, {timer});
    }
    for (BasicBlock *block : code.after) {
      builder.SetInsertPoint(&*block->getFirstInsertionPt());
      call("__nu_stop_timer", none, {timer, builder.CreateLoad(i64, start)});
    }
    builder.SetInsertPoint(end);
    call("__nu_save_timer", none,
         {timer, builder.CreateGlobalString(code.name)});
  }
}

} // namespace llvm::nu
