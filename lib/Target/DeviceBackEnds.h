//===- DeviceBackEnds.h - All that differs between devices ----------------===//

#ifndef NU_LIB_TARGET_DEVICEBACKENDS_H
#define NU_LIB_TARGET_DEVICEBACKENDS_H

#include "Nu/Target/Devices.h"

#include "llvm/IR/CallingConv.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::nu {

struct DeviceBackEnd {
  DeviceKind kind;
  /// As in `--nu-target`.
  llvm::StringLiteral name;
  llvm::StringLiteral triple;
  /// How the names of its chips start, and those to compile for by default.
  llvm::StringLiteral chipPrefix;
  llvm::ArrayRef<llvm::StringLiteral> defaultChips;

  llvm::CallingConv::ID kernelConvention, libraryConvention;
  /// The attribute that bounds a kernel's groups, and how its value starts.
  llvm::StringLiteral groupAttribute, groupAttributePrefix;
  /// Intrinsics that lack only their axis, or functions that take its number.
  llvm::StringLiteral groupId, localId;
  void (*createBarrier)(llvm::IRBuilder<> &builder);
  /// The scope of an atomic update of global memory.
  llvm::StringLiteral atomicScope;
  /// Whether work-group memory is an external global, and not a parameter.
  bool hasDynamicSharedMemory;

  /// The variable that names the bitcode of the math library, and the file that
  /// was found when Nu was built. Null if the driver supplies the functions.
  const char *libraryVariable, *libraryFile;
  std::string (*getMathName)(llvm::StringRef name, const llvm::Function &type);

  /// Optimises the module, whose placeholders are bound, and emits the image.
  llvm::Expected<std::string> (*emit)(llvm::Module &, llvm::TargetMachine &);
};

llvm::ArrayRef<DeviceBackEnd> getDeviceBackEnds();

} // namespace mlir::nu

#endif // NU_LIB_TARGET_DEVICEBACKENDS_H
