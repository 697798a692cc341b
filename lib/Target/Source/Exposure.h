//===- Exposure.h - Whether a program can tell where a thing lies ---------===//
//
// Source may give a file its own copy of an inline function or constant, or
// drop an alignment, only if the address itself makes no difference.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TARGET_SOURCE_EXPOSURE_H
#define NU_LIB_TARGET_SOURCE_EXPOSURE_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::nu::source {

/// Whether no other file needs this one's definition.
bool isLocal(LLVM::Linkage linkage);

/// Whether flang has made `op` to tell its own runtime of a derived type.
bool describesType(LLVM::GlobalOp op);

class Exposure {
public:
  explicit Exposure(ModuleOp module);

  /// An operation that may compare the address of `owner`, make a number of it,
  /// or hand it to another file. Null if there is none. `owner` is a function,
  /// a global or an `llvm.alloca`.
  Operation *find(Operation *owner);

private:
  void reach(Value value, int depth);
  void reachAddressesOf(Operation *symbol, int depth);
  bool putInto(Value pointer, int depth);
  bool followCall(LLVM::CallOp call, OpOperand &use, int depth);
  bool followReturn(Operation *exit, int depth);
  bool follow(OpOperand &use, int depth);

  SymbolTable symbols;
  DenseMap<Operation *, SmallVector<Value>> addresses;
  DenseMap<Operation *, SmallVector<LLVM::CallOp>> calls;
  /// The values from which so many loads may lead to the address.
  SetVector<std::pair<Value, int>> reached;
  bool followsType = false;
};

} // namespace mlir::nu::source

#endif // NU_LIB_TARGET_SOURCE_EXPOSURE_H
