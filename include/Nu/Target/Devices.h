//===- Devices.h - From kernels in LLVM IR to device code -----------------===//

#ifndef NU_TARGET_DEVICES_H
#define NU_TARGET_DEVICES_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <functional>

namespace llvm {
class Function;
class GlobalVariable;
class Module;
} // namespace llvm

namespace mlir::nu {

/// In the order of the runtime's numbers.
enum class DeviceKind : uint8_t { Cuda, Hip, OpenCL };

/// What one image of a module's kernels is compiled for.
struct DeviceTarget {
  DeviceKind kind;
  /// Empty for OpenCL.
  std::string chip;
};

/// Where kernels may run, in order of preference.
struct DeviceTargets {
  llvm::SmallVector<DeviceTarget, 0> images;
  /// Whether threads stand in if there is no device.
  bool includesCpu = false;

  /// Whether the devices are those of MPI ranks: one with the images for each,
  /// or without images their threads.
  bool usesRanks = false;

  bool hasDevice() const { return !images.empty() || usesRanks; }
  bool areRankThreads() const { return images.empty() && usesRanks; }
  /// Whether all have a library with `exp` and the like.
  bool haveMathLibrary() const;
};

/// Whether `name` is meant as a device's chip, and not as a CPU.
bool isDeviceChip(llvm::StringRef name);

/// Reads the lists of `--nu-target` and `--nu-arch`.
llvm::Expected<DeviceTargets>
parseDeviceTargets(llvm::ArrayRef<std::string> names,
                   llvm::ArrayRef<std::string> chips);

/// Whether `function` is an intrinsic that every back end has.
bool isPortableIntrinsic(const llvm::Function &function);

/// Compiles the kernels that `extractKernels` gave to PTX, an AMD code object
/// or SPIR-V.
llvm::Expected<std::string> compileKernels(const llvm::Module &kernels,
                                           const DeviceTarget &target);

using ImageObserver = std::function<void(llvm::StringRef image)>;

/// Compiles `kernels` for all `targets`, and adds to `host` the `NuModule` of
/// runtime/Device/Abi.h that holds them, in order. For the threads of ranks,
/// `kernels` only declares functions of the host.
llvm::Expected<llvm::GlobalVariable *>
embedKernels(llvm::Module &host, const llvm::Module &kernels,
             const DeviceTargets &targets, const ImageObserver &observe);

} // namespace mlir::nu

#endif // NU_TARGET_DEVICES_H
