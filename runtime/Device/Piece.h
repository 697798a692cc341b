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

    Interval getHull() const { return reads.hull(writes); }
  };

  Piece(const NuLaunch &launch, int64_t begin, int64_t end);

  int64_t begin, end;
  /// One for each buffer.
  std::vector<Use> uses;
  /// The hulls of the uses, merged where they overlap.
  std::vector<Interval> needs;
};

/// The groups along the split dimension. A launch without one is a single
/// slice.
int64_t countSlices(const NuLaunch &launch);

bool setsErrno(const NuLaunch &launch);

/// Whether no two slices write within the same interval of a buffer.
bool areWritesApart(const NuLaunch &launch);

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_PIECE_H
