//===- Queue.h - The work and the memory blocks of one device -------------===//

#ifndef NU_RUNTIME_DEVICE_QUEUE_H
#define NU_RUNTIME_DEVICE_QUEUE_H

#include "Device/Driver.h"

namespace nurt {

/// Numbers the work that was queued on a device, from 1.
using Ticket = uint64_t;

/// One allocation of the driver's.
struct Block {
  DeviceMemory memory = nullptr;
  size_t bytes = 0;
  /// The last work that used the block at all, and that wrote to it.
  Ticket lastUse = 0, lastWrite = 0;
};

/// What the devices have done since the program began.
struct Counters {
  int64_t launches = 0, bytesToDevice = 0, bytesToHost = 0,
          bytesBetweenRanks = 0;
  double deviceSeconds = 0, copySeconds = 0;
  /// Timing slows a launch, so it waits until the program asks.
  bool timesKernels = false;
};

/// An open device. Keeps each transfer clear of the queued work on its block,
/// and keeps freed blocks, since drivers allocate slowly and wait to free.
class Queue {
public:
  Queue(Device &device, Counters &counters);

  Device &getDevice() const { return device; }
  /// The bytes that all blocks together may take.
  size_t getCapacity() const { return capacity; }

  /// Has no `memory` if there is no room.
  Block allocate(size_t bytes);
  void release(const Block &block);
  /// Hands every freed block back to the driver.
  void trim();

  void upload(const Block &to, size_t offset, const void *from, size_t bytes);
  void download(void *to, const Block &from, size_t offset, size_t bytes);
  void copy(Block &to, size_t toOffset, Block &from, size_t fromOffset,
            size_t bytes);
  /// The same, from a block of another rank.
  void fetch(Block &to, size_t toOffset, Queue &peer, Block &from,
             size_t fromOffset, size_t bytes);
  Ticket launch(Dispatch dispatch);

  void finish() { waitFor(issued); }
  /// Ends the program if the device is inherited, since its driver would hang.
  void checkProcess() const;

private:
  void waitFor(Ticket ticket);
  Block allocateFresh(size_t bytes);
  /// These three leave the spares alone that were used after `latestUse`.
  Block allocateAfter(Ticket latestUse, size_t bytes);
  Block takeSpare(Ticket latestUse, size_t least, size_t most);
  bool freeOldestSpare(Ticket latestUse);

  Device &device;
  Counters &counters;
  size_t capacity, allocatedBytes = 0, spareBytes = 0;
  /// The freed blocks, oldest first.
  std::vector<Block> spares;
  Ticket issued = 0, finished = 0;
};

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_QUEUE_H
