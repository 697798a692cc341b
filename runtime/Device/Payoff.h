//===- Payoff.h - Whether a nest gains by a device ------------------------===//

#ifndef NU_RUNTIME_DEVICE_PAYOFF_H
#define NU_RUNTIME_DEVICE_PAYOFF_H

#include "Device/Memory.h"

namespace nurt {

/// Weighs a nest's time on the host against its launches and transfers.
///
/// One step of a time loop may not repay transfers that all its steps do, and
/// it cannot tell how many follow. So the steps stay on the host until they
/// have lost as much as the transfers cost.
class Payoff {
public:
  bool repays(const NuEstimate &estimate, const Memory &memory);
  /// Starts afresh, since the data would have had to return.
  void forget() { *this = {}; }

private:
  /// What the nests that stayed on the host used, and the time that they lost.
  IntervalSet wanted;
  double lostSeconds = 0;
};

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_PAYOFF_H
