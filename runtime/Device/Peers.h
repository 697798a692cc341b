//===- Peers.h - How ranks pass data to each other ------------------------===//

#ifndef NU_RUNTIME_DEVICE_PEERS_H
#define NU_RUNTIME_DEVICE_PEERS_H

#include "Device/Mirror.h"

#include <deque>

namespace nurt {

/// Gives the rank at `position` what other ranks hold of the placed `interval`.
/// It asks its neighbours first, since they hold its halos.
void fetchFromPeers(std::deque<Mirror> &mirrors, size_t position,
                    Interval interval);

/// Gives each of `ranks` all that any of them holds of the placed `interval`: a
/// broadcast or an all-gather. What each has doubles in every round.
void shareAmong(std::span<Mirror *const> ranks, Interval interval);

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_PEERS_H
