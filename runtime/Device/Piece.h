//===- Piece.h - Part of a launch, and the memory that it uses ------------===//

#ifndef NU_RUNTIME_DEVICE_PIECE_H
#define NU_RUNTIME_DEVICE_PIECE_H

#include "Device/Abi.h"
#include "Device/IntervalSet.h"

namespace nurt {

/// The groups of a launch from `begin` up to `end` along its split dimension.
struct Piece {
  struct Use {
    Interval reads, writes;
    /// Whether the piece writes all of `writes`.
    bool overwrites;
    /// Whether even the whole launch may skip some of `writes`.
    bool hasGaps;
    /// What must lie in one block, for the buffer's parameters.
    Interval hull;
  };

  Piece(const NuLaunch &launch, int64_t begin, int64_t end);

  int64_t begin, end;
  /// One for each buffer.
  std::vector<Use> uses;
  /// The hulls of the uses, merged where they overlap.
  std::vector<Interval> needs;
};

/// What the slices from `begin` up to `end` may access.
inline Interval getBytes(const void *base, const NuAccess &access,
                         int64_t begin, int64_t end) {
  if (!access.step)
    return Interval::at(base, access.all.begin, access.all.end);
  int64_t first = begin * access.step, last = (end - 1) * access.step;
  return Interval::at(
      base,
      std::max(access.all.begin, access.first.begin + std::min(first, last)),
      std::min(access.all.end, access.first.end + std::max(first, last)));
}

/// The groups along the split dimension. A launch without one is a single
/// slice.
int64_t countSlices(const NuLaunch &launch);

bool setsErrno(const NuLaunch &launch);

/// Whether two buffers write within the same interval.
bool doWritesOverlap(const NuLaunch &launch);

/// Whether no two slices write within the same interval of a buffer.
bool areWritesApart(const NuLaunch &launch);

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_PIECE_H
