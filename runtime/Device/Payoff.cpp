//===- Payoff.cpp - Whether a nest gains by a device ----------------------===//

#include "Device/Payoff.h"

using namespace nurt;

/// Round figures for a GPU on PCI Express, and memory that is not pinned.
constexpr double cyclesPerSecond = 3e9;
constexpr double busBytesPerSecond = 10e9;
constexpr double secondsPerLaunch = 5e-6;
constexpr double secondsPerTransfer = 10e-6;
/// Kernels with few work-items are this much slower than the host.
constexpr double idleSlowdown = 4;

static double countBytes(const IntervalSet &set) {
  size_t bytes = 0;
  for (Interval part : set.getPresent(Interval::everything()))
    bytes += part.size();
  return static_cast<double>(bytes);
}

static IntervalSet subtract(IntervalSet set, const IntervalSet &other) {
  for (Interval part : other.getPresent(Interval::everything()))
    set.remove(part);
  return set;
}

bool Payoff::repays(const NuEstimate &estimate, const Memory &memory) {
  IntervalSet used, uploads, downloads;
  for (const NuUse &use : std::span(estimate.uses, estimate.useCount)) {
    Interval bytes = Interval::at(use.base, use.bytes.begin, use.bytes.end);
    used.add(bytes);
    // The user has asked for resident memory to be on the device.
    for (Interval plain : memory.resident.getAbsent(bytes))
      (use.isWritten ? downloads : uploads).add(plain);
  }
  IntervalSet absent = used;
  double heldBytes = 0;
  for (const Mirror &mirror : memory.mirrors) {
    uploads = subtract(std::move(uploads), mirror.current);
    absent = subtract(std::move(absent), mirror.current);
    heldBytes += countBytes(mirror.current);
  }
  double movedBytes =
      countBytes(uploads) + countBytes(subtract(downloads, memory.host.stale));
  double transfers = movedBytes / busBytesPerSecond +
                     (movedBytes > 0 ? 2 * secondsPerTransfer : 0);

  double host = static_cast<double>(estimate.hostCycles) / cyclesPerSecond;
  double gain = host - (estimate.fills ? 0 : idleSlowdown * host) -
                static_cast<double>(estimate.launches) * secondsPerLaunch;
  // Before the host runs it, the devices give up all that they hold. That is no
  // loss if the program has moved on to other arrays.
  double absentBytes = countBytes(absent);
  bool hasMovedOn = estimate.fills && 2 * absentBytes > countBytes(used);
  double credit = hasMovedOn ? 0 : heldBytes / busBytesPerSecond;
  if (gain > 0 && 2 * countBytes(subtract(absent, wanted)) <= absentBytes)
    credit += lostSeconds;
  if (gain + credit > transfers)
    return true;
  if (gain > 0) {
    lostSeconds += gain;
    // A loop over ever new arrays must not fill the set.
    enum { MaxWanted = 64 };
    if (wanted.getPresent(Interval::everything()).size() > MaxWanted)
      forget();
    for (Interval part : used.getPresent(Interval::everything()))
      wanted.add(part);
  }
  return false;
}
