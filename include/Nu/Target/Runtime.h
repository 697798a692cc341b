//===- Runtime.h - Link the embedded runtime ------------------------------===//

#ifndef NU_TARGET_RUNTIME_H
#define NU_TARGET_RUNTIME_H

namespace llvm {
class Module;
class Triple;
} // namespace llvm

namespace mlir::nu {

/// Whether `linkRuntime` supports `triple`: 64-bit Linux on x86 or Arm.
bool hasRuntimeFor(const llvm::Triple &triple);

/// Defines the runtime functions that lowered code in `module` calls. They are
/// hidden and link-once, so an executable or shared library ends up with one
/// copy and needs no further library. May be called again after more code has
/// been added. The module's triple must have a runtime.
void linkRuntime(llvm::Module &module);

/// Defines those functions of runtime/Rows.c that `module` declares, in a form
/// that can be written as source.
void linkPortableRows(llvm::Module &module);

} // namespace mlir::nu

#endif // NU_TARGET_RUNTIME_H
