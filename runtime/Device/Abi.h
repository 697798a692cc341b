//===- Abi.h - What generated code calls in libnurt -----------------------===//
//
// Programs link `lib/libnurt.so`. Every field here is eight bytes wide, so the
// records have no padding. Every function is thread-safe, and sets `errno`
// only for a kernel. None returns a failure: it prints the cause and ends the
// program.
//
// Memory is named by host addresses. The runtime knows, for each byte, whether
// the host and each device hold its current value, and copies on demand. What a
// kernel wrote stays on the device until the host asks for it. So generated
// code must announce each host access that follows a launch, and must call
// `__nu_write_back` before control reaches code that does not.
//
// A kernel has these parameters on all three back ends, in this order:
//   1. For each buffer, a global pointer and a signed 64-bit byte offset. Their
//      sum stands for the buffer's `base`, and equals it modulo 128. It may lie
//      outside the allocation, so the addition must not be `inbounds`.
//   2. The scalars.
//   3. Three 64-bit integers to add to the hardware's group ids x, y and z. The
//      runtime may cut a grid into pieces, so a kernel that needs the number of
//      groups takes it as a scalar.
//   4. Only in SPIR-V, and only if `groupMemoryBytes` is not zero: a pointer to
//      the work-group memory. CUDA and HIP get it as dynamic shared memory.
//
//===----------------------------------------------------------------------===//

#ifndef NU_RUNTIME_DEVICE_ABI_H
#define NU_RUNTIME_DEVICE_ABI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { NuAbiVersion = 3 };

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

enum { NuTargetCuda, NuTargetHip, NuTargetOpenCL, NuTargetMpi };

/// All kernels of a module, compiled for one target: PTX, an AMD code object,
/// SPIR-V, or for `NuTargetMpi` an array of `NuRankKernel`.
typedef struct {
  int64_t target;
  /// Such as "gfx90a"; may be null. A device takes the first image of its
  /// target that its driver accepts, so several chips make several images.
  const char *chip;
  const void *code;
  /// PTX needs no terminating zero.
  int64_t bytes;
} NuImage;

/// A function of the program, for the threads of a rank. It runs the groups
/// from `begin` up to `end` along the launch's `splitDimension`, and takes a
/// kernel's parameters in a word each. It reports errors in `errno`.
typedef struct {
  const char *symbol;
  void (*run)(const uint64_t *parameters, int64_t begin, int64_t end);
} NuRankKernel;

/// Ends the program if such a function has got null for its scratch.
void __nu_check_scratch(const void *scratch);

/// Comes before the program's constructors. Under `mpirun`, it returns only on
/// rank 0. The ranks run the code of `target`: on a device each, or for
/// `NuTargetMpi` on their `threads`.
void __nu_join_ranks(int64_t target, int64_t threads);

enum { NuKernelUsesDoubles = 1 };

typedef struct {
  const char *symbol;
  /// Such as "heat.c:12", for messages; may be null.
  const char *location;
  int64_t flags;
} NuKernel;

/// Must be a writable global. It needs no registration.
typedef struct {
  /// `NuAbiVersion`.
  int64_t version;
  /// In the order of `--nu-target`: the first target with a device is taken.
  const NuImage *images;
  int64_t imageCount;
  const NuKernel *kernels;
  int64_t kernelCount;
  /// Starts null, and belongs to the runtime.
  void *state;
} NuModule;

/// Whether a launch would find a device, for target lists that end in `cpu`.
int64_t __nu_has_device(NuModule *module);

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// The bytes from `base + begin` up to `base + end`. Either may be negative.
/// Empty unless `begin < end`.
typedef struct {
  int64_t begin, end;
} NuInterval;

typedef struct {
  /// Covers every byte that is accessed, and only memory that exists.
  NuInterval all;
  /// The groups with id `g` along the launch's `splitDimension` stay within
  /// `first` moved by `g * step` bytes. `first` may stick out of `all`. With a
  /// `step` of zero, `first` is ignored, and any group may access `all`.
  NuInterval first;
  int64_t step;
} NuAccess;

enum {
  /// Every byte of `writes.all` is certainly written, so none is uploaded
  /// unless it is also in some `reads.all`.
  NuBufferOverwritten = 1,
  /// Stands for a 32-bit word of the runtime's, and has no other field. An
  /// error that the kernel stores there becomes the launching thread's `errno`.
  NuBufferErrors = 2,
  /// Only adds `reads` to an earlier buffer of the same base: rows far from its
  /// own, such as a pivot's. These come last, and the kernel has no parameters
  /// for them.
  NuBufferMoreReads = 4,
};

enum { NuDomainError = 1, NuRangeError = 2 };

/// The buffers of one launch may overlap, and then share device memory.
typedef struct {
  void *base;
  NuAccess reads, writes;
  int64_t flags;

} NuBuffer;

/// Whether these bytes, which the source may never touch, can be uploaded.
int64_t __nu_can_copy(const void *base, int64_t begin, int64_t end);

/// The host is about to read these bytes: fetches those that a device wrote.
void __nu_host_reads(const void *base, int64_t begin, int64_t end);

/// The host may be about to read and write these bytes: fetches those that a
/// device wrote, and invalidates the devices' copies.
void __nu_host_writes(void *base, int64_t begin, int64_t end);

/// The old values of these bytes are dead, since the host is about to write
/// every one, or their lifetime ends: invalidates without fetching.
void __nu_host_overwrites(void *base, int64_t begin, int64_t end);

/// Writes back and invalidates all plain memory: before an opaque call, an
/// atomic or volatile access, a return or an unwinding. Scratch and what
/// `<nu.h>` made resident stay on the device.
void __nu_write_back(void);

/// The same for resident memory too: before a nest runs on the host with
/// accesses that are not known, as after a failed guard.
void __nu_write_back_resident(void);

/// Memory with undefined contents, aligned to 256 bytes, to be the `base` of
/// buffers. It crosses the bus only if the host announces an access, or if the
/// device runs out of room.
void *__nu_device_scratch(int64_t bytes);
void __nu_device_release(void *scratch);

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

/// A parameter of 1, 2, 4 or 8 bytes, which are the low ones of `bits`.
typedef struct {
  uint64_t bits;
  int64_t bytes;
} NuScalar;

enum { NuChosenDevices = -1, NuNoSplit = -1 };

typedef struct {
  NuModule *module;
  /// An index into the module's `kernels`.
  int64_t kernel;
  /// An index into the list of `nu-devices`, or `NuChosenDevices`.
  int64_t device;
  /// Groups along x, y and z. Nothing runs unless all three are positive.
  int64_t groups[3];
  int64_t groupSize[3];
  int64_t groupMemoryBytes;
  /// The dimension (0, 1 or 2) that the buffers' steps refer to, or
  /// `NuNoSplit`. The runtime may cut the grid along it, to stream data that
  /// does not fit or to use several devices.
  int64_t splitDimension;
  const NuBuffer *buffers;
  int64_t bufferCount;
  const NuScalar *scalars;
  int64_t scalarCount;
  /// Roughly its time on one core, or zero. Ranks weigh that against the cost
  /// of moving their rows.
  int64_t cycles;
} NuLaunch;

/// Queues a kernel behind the earlier ones, and counts it for `NU_STATS`. The
/// records, and host bytes that the kernel only reads, are not used after the
/// return.
void __nu_device_launch(const NuLaunch *launch);

/// Roughly what a nest reads or writes of an array.
typedef struct {
  const void *base;
  NuInterval bytes;
  int64_t isWritten;
} NuUse;

typedef struct {
  /// Set if the kernels run on threads where there is no device.
  NuModule *threaded;
  /// Whether the kernels have enough work-items to be fast.
  int64_t fills;
  int64_t hostCycles, launches;
  const NuUse *uses;
  int64_t useCount;
} NuEstimate;

/// Whether a nest is to launch its kernels, given where its data is now.
int64_t __nu_repays(const NuEstimate *estimate);

typedef struct {
  int64_t launches, bytesToDevice, bytesToHost;
  int64_t messages, bytesBetweenRanks, commandBytes;
} NuCounts;

/// For the line that runtime/Stats.c prints: the counts since the last call.
void __nu_take_device_counts(NuCounts *counts);

#ifdef __cplusplus
}
#endif

#endif // NU_RUNTIME_DEVICE_ABI_H
