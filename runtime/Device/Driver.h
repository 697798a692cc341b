//===- Driver.h - The interface that every driver implements --------------===//
//
// A device has one queue, which runs kernels and copies within the device in
// order. Uploads and downloads bypass it, so that they overlap its work, and
// the caller keeps them clear of that work. Calls come one at a time, but from
// any thread. A failure that a method cannot return ends the program.
//
//===----------------------------------------------------------------------===//

#ifndef NU_RUNTIME_DEVICE_DRIVER_H
#define NU_RUNTIME_DEVICE_DRIVER_H

#include "Device/Abi.h"

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace nurt {

using Extents = std::array<int64_t, 3>;

/// Each driver's own handles.
using DeviceMemory = struct OpaqueMemory *;
using Program = struct OpaqueProgram *;
using Function = struct OpaqueFunction *;

struct DeviceLimits {
  int64_t computeUnits = 0;
  int64_t memoryBytes = 0;
  int64_t maxAllocationBytes = 0;
  int64_t groupMemoryBytes = 0;
  /// Work-items in a group: in all, and along each dimension.
  int64_t maxGroupItems = 0;
  Extents maxGroupSize = {};
  /// Groups and work-items along each dimension of one dispatch.
  Extents maxGroups = {};
  int64_t maxGridItems = INT64_MAX;
  bool hasDoubles = true;
};

struct DeviceInfo : DeviceLimits {
  int64_t target = 0;
  /// Such as "cuda:0".
  std::string id;
  std::string name;
  /// Ranks copy from each other, and not through the host.
  bool isRank = false;
};

/// The value of one kernel parameter.
struct Argument {
  uint64_t bits;
  size_t bytes;
};

struct Dispatch {
  Function function;
  Extents groups, groupSize;
  int64_t groupMemoryBytes;
  std::span<Argument> arguments;
  /// The launch's, which tell what each slice of the groups touches.
  std::span<const NuBuffer> buffers;
  int64_t splitDimension;
  /// Whether it counts towards `takeKernelSeconds`.
  bool isTimed;
};

class Device {
public:
  virtual ~Device() = default;

  /// Comes before any other call. Listing devices does not open them.
  virtual void open() = 0;

  /// Null if the device is full.
  virtual DeviceMemory allocate(size_t bytes) = 0;
  virtual void release(DeviceMemory memory) = 0;

  /// These two return when the copy is complete.
  virtual void upload(DeviceMemory to, size_t offset, const void *from,
                      size_t bytes) = 0;
  virtual void download(void *to, DeviceMemory from, size_t offset,
                        size_t bytes) = 0;

  /// Null, with a `reason`, if the device cannot run this image.
  virtual Program load(const NuImage &image, std::string &reason) = 0;
  virtual Function getFunction(Program program, const char *symbol) = 0;
  /// May be below the device's limit, for want of registers.
  virtual int64_t getMaxGroupItems(Function function) = 0;

  virtual void enqueue(const Dispatch &dispatch) = 0;
  virtual void enqueueCopy(DeviceMemory to, size_t toOffset, DeviceMemory from,
                           size_t fromOffset, size_t bytes) = 0;
  /// Only between ranks. The copy takes its place in both queues.
  virtual void enqueueFetch(DeviceMemory, size_t, Device & /*peer*/,
                            DeviceMemory, size_t, size_t /*bytes*/) {}
  /// Waits until the queue is empty.
  virtual void finish() = 0;
  /// The time of the timed kernels since the last call. Follows `finish`.
  virtual double takeKernelSeconds() = 0;

  DeviceInfo info;
  /// For messages: a kernel's fault shows only in a later call.
  const char *lastKernel = nullptr;
  /// Whether the driver was loaded by a process that forked this one.
  bool isInherited = false;

protected:
  /// Ends the program because the driver's `call` gave `error`.
  [[noreturn]] void failIn(const char *call, const std::string &error,
                           const char *advice) const;
};

struct Discovery {
  std::vector<std::unique_ptr<Device>> devices;
  /// Why there is none.
  std::string problem;
};

Discovery discoverCuda();
Discovery discoverHip();
Discovery discoverOpenCL();
Discovery discoverMpi();

/// Advice that holds for more than one driver.
inline constexpr char adviceOnMemory[] =
    "the device is full: set NU_DEVICE_MEMORY to what is free on it";
inline constexpr char adviceOnFaults[] =
    "look for accesses out of bounds, with --nu-target=cpu -fsanitize=address";

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_DRIVER_H
