//===- HostMemory.h - The host's copy of the data -------------------------===//

#ifndef NU_RUNTIME_DEVICE_HOSTMEMORY_H
#define NU_RUNTIME_DEVICE_HOSTMEMORY_H

#include "Device/IntervalSet.h"

#include <functional>

namespace nurt {

/// Knows which of the host's bytes are out of date and which of its pages are
/// closed, and copies to and from either kind of page.
class HostMemory {
public:
  /// Bytes whose value is on a device, or is undefined if it is on none.
  IntervalSet stale;

  /// Moves `part` between a device and `data`.
  using Transfer = std::function<void(Interval part, void *data)>;
  void store(Interval interval, const Transfer &download);
  void load(Interval interval, const Transfer &upload);

  /// Whether the system lets `store` and `load` reach closed pages. Comes
  /// before any page is closed.
  bool canClosePages();

  /// Each of these takes whole pages.
  void forbidReads(Interval pages);
  void forbidWrites(Interval pages);
  void allowReads(Interval pages);
  void allowWrites(Interval pages);
  bool areReadsForbidden(Interval pages) const {
    return unreadable.overlaps(pages);
  }

private:
  /// The first is part of the second.
  IntervalSet unreadable, unwritable;
  /// /proc/self/mem, which ignores protection. Opening a page for a download
  /// instead would show its stale bytes to other threads.
  int memoryFile = -1;
};

/// Passes `action` parts of `interval` of a bounded size, each with a buffer.
void bounce(Interval interval, const HostMemory::Transfer &action);

size_t getPageBytes();
bool isReadable(Interval interval);

/// Zeroed pages, which take no memory until they are touched.
Interval mapPages(size_t bytes);
void unmapPages(Interval pages);
/// Frees the memory of the whole pages within such an interval.
void clearPages(Interval interval);

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_HOSTMEMORY_H
