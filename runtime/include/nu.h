//===- nu.h - Devices, resident buffers and counters ----------------------===//
//
// Nu compiles the work-item's functions in place. The others are in libnurt,
// and are all thread-safe.
//
//===----------------------------------------------------------------------===//

#ifndef NU_RUNTIME_INCLUDE_NU_H
#define NU_RUNTIME_INCLUDE_NU_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

//===----------------------------------------------------------------------===//
// Work-items
//===----------------------------------------------------------------------===//

/// For kernels and teams. The axis is 0, 1 or 2 for x, y or z.

/// The work-item's place in the grid and in its group, and the group's place.
long nu_global_id(int axis);
long nu_local_id(int axis);
long nu_group_id(int axis);
/// The work-items of the grid and of a group, and the number of groups.
long nu_global_size(int axis);
long nu_local_size(int axis);
long nu_group_count(int axis);

/// For `#pragma nu call`: the device that `NU_DEVICE` or `nu_use_devices`
/// names.
enum { NuDefaultDevice = -1 };

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

typedef struct {
  /// As `NU_DEVICE` names it, such as "cuda:0".
  const char *id;
  const char *name;
  size_t memoryBytes;
  size_t groupMemoryBytes;
  int computeUnits;
  int maxGroupItems;
  int hasDoubles;
} NuDevice;

/// Counts the devices of all drivers, in the order of `nu-devices`.
int nu_device_count(void);
NuDevice nu_device(int index);

/// Why "cuda", "hip" or "opencl" has no device; null if it has one.
const char *nu_target_problem(const char *target);

/// Chooses the devices of all later launches, with a list such as `NU_DEVICE`
/// takes. Null chooses the default. Returns zero, and changes nothing, if the
/// list names a device that does not exist.
int nu_use_devices(const char *list);

/// Waits until every launched kernel has finished.
void nu_wait(void);

//===----------------------------------------------------------------------===//
// Resident buffers
//===----------------------------------------------------------------------===//

/// Memory that stays on the devices across calls. It starts as zeros.
typedef struct NuResident NuResident;

NuResident *nu_buffer_create(size_t bytes);
void nu_buffer_destroy(NuResident *buffer);
size_t nu_buffer_size(const NuResident *buffer);

/// The address to give to nests that run on a device. It never changes. The
/// host may use it only as the next two functions allow.
void *nu_buffer_data(NuResident *buffer);

/// Return the address of `offset`. Until a nest next uses the buffer, the host
/// may read `bytes` from there, or may read and write them.
const void *nu_buffer_read(const NuResident *buffer, size_t offset,
                           size_t bytes);
void *nu_buffer_write(NuResident *buffer, size_t offset, size_t bytes);

//===----------------------------------------------------------------------===//
// Page protection
//===----------------------------------------------------------------------===//

/// Keeps a plain, writable array on the devices across calls; a page fault
/// fetches what the host touches. Returns zero if the array holds no whole page
/// or the system does not allow it, and the array is then synchronised as
/// usual.
int nu_protect(void *array, size_t bytes);

/// Must come before the array is freed, goes out of scope or is passed to a
/// system call, as `fwrite` and `fread` may do.
void nu_unprotect(void *array, size_t bytes);

//===----------------------------------------------------------------------===//
// Counters
//===----------------------------------------------------------------------===//

typedef enum {
  NuLaunches,
  NuBytesToDevice,
  NuBytesToHost,
  NuCopySeconds,
  /// The time in kernels, summed over the devices. Timing slows a launch, so it
  /// starts when this counter is first reset or read.
  NuDeviceSeconds,
  /// Under MPI, the bytes of arrays that ranks have passed to each other, and
  /// the messages of all kinds.
  NuBytesBetweenRanks,
  NuMessages
} NuCounter;

/// The total since the program began, or since the counter was last reset.
double nu_counter(NuCounter counter);
void nu_reset_counter(NuCounter counter);

#ifdef __cplusplus
}
#endif

#endif // NU_RUNTIME_INCLUDE_NU_H
