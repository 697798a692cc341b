//===- Offload.c - Whether the caller can use a device --------------------===//

#include "Linux.h"
#include "Runtime.h"

static bool isEager(void) {
  static _Atomic Answer eager;
  if (eager == Unknown)
    eager = getNumberFromEnvironment("NU_EAGER") ? Yes : No;
  return eager == Yes;
}

int64_t __nu_can_offload(int64_t pays, int64_t isFastMath) {
  uint64_t modes = RoundingModes | (isFastMath ? 0 : FlushModes);
  return (pays || isEager()) && (getFloatModes() & modes) == 0;
}
