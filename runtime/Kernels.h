//===- Kernels.h - How explicit kernels are launched ----------------------===//
//
// Every field here is eight bytes wide, so the records have no padding.
//
//===----------------------------------------------------------------------===//

#ifndef NU_RUNTIME_KERNELS_H
#define NU_RUNTIME_KERNELS_H

#include "Device/Abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/// What a launch states on every target.
typedef struct {
  /// Such as "heat.c:12", for messages.
  const char *location;
  /// Along x, y and z. Nothing runs unless there are groups along all three.
  int64_t groups[3], groupSize[3];
  int64_t groupMemoryBytes;
  /// What a work-item keeps while it waits at a barrier. A multiple of its
  /// alignment, as is the work-group memory.
  int64_t frameBytes;
  int64_t hasGlobalBarrier;
  /// The kernel's other values, each in the low bytes of a word.
  const uint64_t *scalars;
  int64_t scalarCount;
} NuGrid;

//===----------------------------------------------------------------------===//
// Threads, in the runtime that is linked into each object
//===----------------------------------------------------------------------===//

/// Runs the work-items of a group from a barrier, or from the start for zero,
/// to the next barrier. Returns that one's number, or zero at the end. Barriers
/// of groups have odd numbers. Global ones have even numbers, and any of those
/// stands for all.
typedef int32_t NuGroup(const uint64_t *scalars, const int64_t ids[3],
                        char *groupMemory, char *frames, int32_t barrier);

void __nu_run_kernel(const NuGrid *grid, NuGroup *group);

/// Ends the program with `message` unless `holds`.
void __nu_require(int64_t holds, const char *message);
/// Whether a load of these few bytes would not fault.
int64_t __nu_can_read(const char *base, int64_t begin, int64_t end);

//===----------------------------------------------------------------------===//
// Devices, in libnurt
//===----------------------------------------------------------------------===//

enum {
  /// Nothing bounds some subscript.
  NuArrayUnbounded = 1,
  /// Every byte of `writes` is certainly written.
  NuArrayOverwritten = 2,
};

typedef struct {
  void *base;
  const char *name;
  /// These cover every access, but may stick out of the array.
  NuInterval reads, writes;
  /// From the first to the last byte that is certainly accessed.
  NuInterval certain;
  /// The variable or allocation that holds the array, if it is known.
  NuInterval object;
  /// The size that a parameter is declared with, which C lets be wrong.
  NuInterval declared;
  int64_t flags;
} NuArray;

typedef struct {
  int64_t least, greatest;
} NuBounds;

/// Bounds the signed integers of 4 or 8 `bytes` that lie `stride` bytes apart,
/// from `base + first` to `base + last`. They subscript the array `indexed`; if
/// that is resident, any bounds will do.
NuBounds __nu_scan_indices(const void *indexed, const void *base, int64_t first,
                           int64_t last, int64_t stride, int64_t bytes);

/// The saved state of a kernel with a global barrier starts with a status word,
/// in this many bytes. Each group's memory and frames follow.
enum { NuStatusBytes = 256 };

/// Launches a kernel whose buffers are `arrays`, as `__nu_device_launch` does.
///
/// One with a global barrier has its saved state as one more buffer, and the
/// status as one more scalar. It is launched until it leaves the status alone.
void __nu_call_kernel(const NuGrid *grid, NuModule *module, int64_t kernel,
                      int64_t device, const NuArray *arrays,
                      int64_t arrayCount);

#ifdef __cplusplus
}
#endif

#endif // NU_RUNTIME_KERNELS_H
