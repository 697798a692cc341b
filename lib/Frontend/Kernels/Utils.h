//===- Utils.h - Helpers for the lowering of kernels ----------------------===//

#ifndef NU_LIB_FRONTEND_KERNELS_UTILS_H
#define NU_LIB_FRONTEND_KERNELS_UTILS_H

#include "Nu/Frontend/Message.h"
#include "Nu/Target/PassRunner.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

namespace llvm::nu {

using mlir::nu::runPasses;

/// Tells the user of errors, each once.
class Refusals {
public:
  Refusals(LLVMContext &context, const MessageHandler &handler)
      : context(context), handler(handler) {}

  /// Also notes the calls through which `loc` was inlined. Always fails.
  LogicalResult add(const DebugLoc &loc, const Twine &text);
  LogicalResult add(const Instruction &inst, const Twine &text);
  void warn(const Instruction &inst, StringRef text) {
    send(DS_Warning, inst.getDebugLoc(), text);
  }
  bool empty() const { return shown.empty(); }

private:
  void send(DiagnosticSeverity severity, const DILocation *loc, StringRef text);

  LLVMContext &context;
  const MessageHandler &handler;
  StringSet<> shown;
};

/// The name of the function that `value` calls, if any.
StringRef getCalleeName(const Value &value);

/// The calls of `name`, in the order of the source.
SmallVector<CallInst *> findCalls(Function &function, StringRef name);
SmallVector<CallInst *> findCalls(Module &module, StringRef name);

/// The call of `marker` whose first argument is `value`, or null.
CallInst *findMarkerOn(Value &value, StringRef marker);

template <typename T>
SmallVector<T *> collect(Function &function) {
  SmallVector<T *> found;
  for (Instruction &inst : instructions(function))
    if (auto *typed = dyn_cast<T>(&inst))
      found.push_back(typed);
  return found;
}

/// Calls the function `name`, which is declared if need be.
CallInst *createCall(IRBuilder<> &builder, StringRef name, Type *result,
                     ArrayRef<Value *> arguments);

/// Emits `for (i = 0; i < count; ++i) emitBody(i)` at the builder, which must
/// stand before an instruction, and still does afterwards.
void createLoop(IRBuilder<> &builder, Value *count,
                function_ref<void(Value *)> emitBody);
void createIf(IRBuilder<> &builder, Value *condition,
              function_ref<void()> emitBody);

/// Moves the body of `function` to one with a longer list of parameters, and
/// erases `function`.
Function &changeSignature(Function &function, Type *result,
                          ArrayRef<Type *> added);

/// Moves the variables of constant size to the entry block.
void hoistAllocas(Function &function);

/// Promotes variables, and cleans up, without making a type or an operation
/// that the source lacks.
void simplify(Function &function);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_KERNELS_UTILS_H
