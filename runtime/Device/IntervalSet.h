//===- IntervalSet.h - Sets of host addresses -----------------------------===//

#ifndef NU_RUNTIME_DEVICE_INTERVALSET_H
#define NU_RUNTIME_DEVICE_INTERVALSET_H

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace nurt {

/// The addresses from `begin` up to `end`.
struct Interval {
  uintptr_t begin = 0, end = 0;

  static Interval at(const void *base, int64_t begin, int64_t end) {
    auto address = reinterpret_cast<uintptr_t>(base);
    return begin < end ? Interval{address + begin, address + end} : Interval{};
  }
  static Interval everything() { return {0, UINTPTR_MAX}; }

  bool empty() const { return begin >= end; }
  size_t size() const { return empty() ? 0 : end - begin; }
  void *data() const { return reinterpret_cast<void *>(begin); }

  Interval intersect(Interval other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  Interval hull(Interval other) const {
    if (empty() || other.empty())
      return empty() ? other : *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  bool overlaps(Interval other) const { return !intersect(other).empty(); }
  bool contains(Interval other) const {
    return begin <= other.begin && other.end <= end;
  }
  /// Out to multiples of a power of two.
  Interval widen(uintptr_t unit) const {
    return {begin & -unit, (end + unit - 1) & -unit};
  }
};

class IntervalSet {
public:
  void add(Interval interval);
  void remove(Interval interval);

  /// The parts of `interval` that are in the set, or not in it, in order.
  std::vector<Interval> getPresent(Interval interval) const;
  std::vector<Interval> getAbsent(Interval interval) const;
  bool overlaps(Interval interval) const;
  bool contains(Interval interval) const;

private:
  /// The first member that ends after `address`.
  std::vector<Interval>::const_iterator findAfter(uintptr_t address) const;

  /// Sorted, and neither empty nor touching.
  std::vector<Interval> members;
};

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_INTERVALSET_H
