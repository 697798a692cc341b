//===- Partition.h - Which slices of a launch each device runs ------------===//

#ifndef NU_RUNTIME_DEVICE_PARTITION_H
#define NU_RUNTIME_DEVICE_PARTITION_H

#include "Device/Mirror.h"

namespace nurt {

struct Slices {
  int64_t begin = 0, end = 0;
};

/// One range for each of `mirrors`, which may be empty.
///
/// Devices get equal shares. Ranks run the slices whose rows they wrote last,
/// since a loop that shrinks or is cut at a pivot would otherwise move them all
/// at every launch. They take equal shares again once their waiting for the
/// busiest has cost as much as that move.
std::vector<Slices> partition(const NuLaunch &launch,
                              std::span<Mirror *const> mirrors);

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_PARTITION_H
