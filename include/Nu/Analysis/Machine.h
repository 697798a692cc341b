//===- Machine.h - What the cost model knows of the target ----------------===//

#ifndef NU_ANALYSIS_MACHINE_H
#define NU_ANALYSIS_MACHINE_H

#include <cstdint>

namespace mlir::nu {

/// One core of the target. The defaults describe baseline x86-64.
struct Machine {
  int64_t vectorBytes = 16;
  int64_t vectorRegisters = 16;
  /// Whether vector loads and stores can skip lanes cheaply.
  bool hasMaskedAccess = false;
  int64_t l1Bytes = int64_t{32} << 10;
  int64_t l2Bytes = int64_t{512} << 10;
  /// False where the user's own threads have the cores.
  bool hasThreads = true;
  /// Whether kernels go to a device, and whether that has `exp` and the like.
  bool hasDevice = false;
  bool hasDeviceLibrary = false;
  /// Whether those devices are the threads of MPI ranks, with cores like this.
  bool hasRanks = false;
  /// Whether another compiler makes the vectors, from source that Nu writes.
  bool isForSource = false;
};

} // namespace mlir::nu

#endif // NU_ANALYSIS_MACHINE_H
