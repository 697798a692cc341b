//===- Mirror.h - One device's copy of host memory ------------------------===//

#ifndef NU_RUNTIME_DEVICE_MIRROR_H
#define NU_RUNTIME_DEVICE_MIRROR_H

#include "Device/HostMemory.h"
#include "Device/Originals.h"
#include "Device/Queue.h"

#include <map>

namespace nurt {

/// Maps intervals of host addresses to blocks on a device. No address is in two
/// blocks, so all views of an array reach the same bytes.
class Mirror {
public:
  struct Allocation {
    Interval range;
    Block block;

    /// Where `address` falls in the block, or would if the block went that far.
    int64_t getOffset(uintptr_t address) const {
      return address - range.widen(Alignment).begin;
    }
  };

  /// Intervals that do not overlap, each of which must lie in one block.
  using Needs = std::span<const Interval>;

  Mirror(Device &device, HostMemory &host, Counters &counters)
      : queue(device, counters), host(host) {}

  /// Whether `needs` alone would take at most `bytes` of the device.
  bool fitsIn(Needs needs, size_t bytes) const;
  static size_t getFootprint(Needs needs);

  /// Gives each of `needs` a block, evicting others if it must. Returns false
  /// if even the empty device has no room.
  bool place(Needs needs);
  bool hasPlaced(Interval interval) {
    auto entry = findAfter(interval.begin);
    return entry != allocations.end() && entry->second.range.overlaps(interval);
  }
  /// The allocation of a placed address.
  Allocation &find(uintptr_t address) { return findAfter(address)->second; }

  /// Uploads placed bytes that are current on the host.
  void upload(Interval interval, bool keepsOriginals);
  /// Copies placed bytes that are current on another rank.
  void fetch(Mirror &peer, Interval interval);
  /// Downloads the bytes that are current here and stale on the host.
  void writeBack(Interval interval);
  void invalidate(Interval interval) {
    current.remove(interval);
    originals.remove(interval);
    written.remove(interval);
  }

  /// Writes back and frees the allocations whose range is chosen.
  void evictIf(const std::function<bool(Interval range)> &isChosen);

  bool isRank() const { return queue.getDevice().info.isRank; }

  Queue queue;
  /// The bytes whose current value is here.
  IntervalSet current;
  /// Of some of those.
  Originals originals;
  /// For a rank: those that it wrote itself, and its work since the ranks last
  /// took equal shares.
  IntervalSet written;
  double cyclesSinceMove = 0;

private:
  /// A byte keeps its host address modulo this, and with it its alignment.
  static constexpr size_t Alignment = 256;

  /// By the end of their range.
  using Allocations = std::map<uintptr_t, Allocation>;
  Allocations::iterator findAfter(uintptr_t address) {
    return allocations.upper_bound(address);
  }

  void download(Interval interval, const Allocation &from);
  bool cover(Interval need, Needs all);
  Interval getRangeFor(Interval need);
  Block makeRoom(size_t bytes, Interval range, Needs kept);
  Allocations::iterator evict(Allocations::iterator entry);

  HostMemory &host;
  Allocations allocations;
};

bool overlapsAny(Interval interval, Mirror::Needs others);

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_MIRROR_H
