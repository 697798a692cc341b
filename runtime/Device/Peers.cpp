//===- Peers.cpp - How ranks pass data to each other ----------------------===//

#include "Device/Peers.h"

#include <utility>

using namespace nurt;

/// Copies what `to` lacks and `from` holds.
static void take(Mirror &to, Mirror &from, Interval interval) {
  // Sending these bytes again costs less than a second message.
  constexpr size_t maxGap = 1024;
  for (Interval held : from.current.getPresent(interval)) {
    Interval message;
    for (Interval missing : to.current.getAbsent(held)) {
      if (!message.empty() && missing.begin - message.end > maxGap)
        to.fetch(from, std::exchange(message, {}));
      message = message.hull(missing);
    }
    if (!message.empty())
      to.fetch(from, message);
  }
}

void nurt::fetchFromPeers(std::deque<Mirror> &mirrors, size_t position,
                          Interval interval) {
  Mirror &own = mirrors[position];
  for (size_t distance = 1;
       distance < mirrors.size() && !own.current.contains(interval); ++distance)
    for (size_t other : {position - distance, position + distance})
      if (other < mirrors.size() && mirrors[other].isRank())
        take(own, mirrors[other], interval);
}

void nurt::shareAmong(std::span<Mirror *const> ranks, Interval interval) {
  if (std::ranges::all_of(ranks, [&](Mirror *rank) {
        return rank->current.contains(interval);
      }))
    return;
  for (size_t distance = 1; distance < ranks.size(); distance *= 2)
    for (size_t position = 0; position < ranks.size(); ++position)
      take(*ranks[position], *ranks[(position + distance) % ranks.size()],
           interval);
}
