//===- Memory.h - Keep the host and the devices in agreement --------------===//

#ifndef NU_RUNTIME_DEVICE_MEMORY_H
#define NU_RUNTIME_DEVICE_MEMORY_H

#include "Device/Errors.h"
#include "Device/Mirror.h"

#include <deque>
#include <unordered_map>

namespace nurt {

/// Each byte's current value is on the host, on some devices, or on both. A
/// reader gets a copy, and a writer invalidates all other copies. Devices
/// exchange data through the host, and ranks directly.
class Memory {
public:
  /// Opens the device when first asked.
  Mirror &getMirror(Device &device);
  /// Waits for the work on every device.
  void finish();

  /// Makes placed bytes current on a device.
  void provide(Mirror &mirror, Interval interval, bool keepsOriginals);
  /// The same, with originals, for a kernel that may skip some of the bytes.
  void provideForGaps(Mirror &mirror, Interval interval);
  /// Places a rank's first part of a resident buffer with room for halos, which
  /// would otherwise move it.
  void placeWithMargins(Mirror &mirror, Interval need);

  struct Write {
    Mirror *mirror;
    Interval interval;
    bool hasGaps;
  };
  /// Those of different devices do not overlap.
  void devicesWrite(std::span<const Write> writes);

  void hostReads(Interval interval);
  void hostWrites(Interval interval);
  void hostOverwrites(Interval interval);

  /// Writes back and invalidates all that is not resident, or everything.
  void writeBack();
  void writeBackResident();
  /// Invalidates the copies of plain memory that no kernel is sure to have
  /// written.
  void dropDoubtfulCopies();

  /// Resident pages that the runtime owns: zeros, or else undefined.
  void *allocate(size_t bytes, bool isZeroed);
  void release(void *start);
  /// Those of them that hold `address`; empty if none do.
  Interval findOwned(uintptr_t address) const;
  /// The stretch between them that holds `address`.
  Interval findUnowned(uintptr_t address) const;

  HostMemory host;
  Counters counters;
  ErrorWords errors;
  std::deque<Mirror> mirrors;
  /// The bytes that `writeBack` leaves on the devices.
  IntervalSet resident;

private:
  void freeUnusedBlocks();
  void dropHostPages(Interval interval);

  std::map<void *, Interval> owned;
  /// In `mirrors`.
  std::unordered_map<const Device *, size_t> positions;
};

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_MEMORY_H
