//===- Session.h - The runtime's state, behind its lock -------------------===//

#ifndef NU_RUNTIME_DEVICE_SESSION_H
#define NU_RUNTIME_DEVICE_SESSION_H

#include "Device/Devices.h"
#include "Device/Kernels.h"
#include "Device/Payoff.h"
#include "Device/Protection.h"

namespace nurt {

/// Made on first use, and never destroyed: a program's destructors may still
/// launch, and by then a driver may be unable to free anything.
struct State {
  Devices devices;
  Kernels kernels;
  Memory memory;
  Protection protection{memory};
  Payoff payoff;
  /// The counters at the last report for `NU_STATS`.
  NuCounts atReport = {};
};

/// Holds the lock while it lives, and then restores the caller's `errno`.
class Session {
public:
  Session();
  Session(const Session &) = delete;
  ~Session();

  State *operator->() const;

  static bool isOpenOnThisThread();

private:
  int callerError;
};

/// Makes an exit wait for the kernels. Follows a launch, so as to run before
/// the driver's own exit handlers.
void waitAtExit();

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_SESSION_H
