//===- Emitter.h - An IRBuilder with structured control flow --------------===//

#ifndef NU_LIB_FRONTEND_LANES_EMITTER_H
#define NU_LIB_FRONTEND_LANES_EMITTER_H

#include "llvm/IR/IRBuilder.h"

namespace llvm::nu::lanes {

/// Inserts at the end of a block that has no terminator yet.
class Emitter : public IRBuilder<> {
public:
  using IRBuilder::IRBuilder;

  BasicBlock *addBlock() {
    return BasicBlock::Create(getContext(), "", GetInsertBlock()->getParent());
  }

  /// A variable in the function's entry block.
  AllocaInst *addSlot(Type *type) {
    BasicBlock &entry = GetInsertBlock()->getParent()->getEntryBlock();
    return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  }
  Value *read(AllocaInst *slot) {
    return CreateLoad(slot->getAllocatedType(), slot);
  }

  /// `body` may end its last block itself.
  void emitIf(Value *condition, function_ref<void()> body) {
    BasicBlock *then = addBlock(), *after = addBlock();
    CreateCondBr(condition, then, after);
    SetInsertPoint(then);
    body();
    if (!GetInsertBlock()->getTerminator())
      CreateBr(after);
    SetInsertPoint(after);
  }

  /// Runs `body` until it gives false. LLVM leaves the loop's shape alone.
  void emitDoWhile(function_ref<Value *()> body) {
    BasicBlock *top = addBlock(), *after = addBlock();
    CreateBr(top);
    SetInsertPoint(top);
    Value *goesOn = body();
    keepShape(*CreateCondBr(goesOn, top, after));
    SetInsertPoint(after);
  }

  CallInst *callRuntime(StringRef name, Type *result,
                        ArrayRef<Value *> arguments) {
    auto *type = FunctionType::get(
        result, map_to_vector(arguments, std::mem_fn(&Value::getType)), false);
    return CreateCall(
        GetInsertBlock()->getModule()->getOrInsertFunction(name, type),
        arguments);
  }

  Value *getDistance(Value *pointer, Value *base) {
    return CreatePtrDiff(getInt8Ty(), pointer, base);
  }

  /// Keeps the loop of `latch` from being unrolled or vectorised.
  static void keepShape(BranchInst &latch) {
    LLVMContext &context = latch.getContext();
    auto getHint = [&](StringRef name) {
      return MDNode::get(context, MDString::get(context, name));
    };
    MDNode *id = MDNode::getDistinct(
        context, {nullptr, getHint("llvm.loop.disable_nonforced"),
                  getHint("llvm.loop.mustprogress")});
    id->replaceOperandWith(0, id);
    latch.setMetadata(LLVMContext::MD_loop, id);
  }
};

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_EMITTER_H
