//===- Offload.c - Whether the caller can use a device --------------------===//

#include "Device/Abi.h"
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

static void fetch(Visitor *, int64_t low, int64_t high, int64_t isWrite) {
  // No address is negative, and `high` may be the largest number.
  low = max(low, 0);
  high = min(high, INT64_MAX - 1);
  if (low <= high && isWrite)
    __nu_host_writes(nullptr, low, high + 1);
  else if (low <= high)
    __nu_host_reads(nullptr, low, high + 1);
}

Visitor *__nu_get_fetcher(void) {
  static Visitor fetcher = {fetch};
  return &fetcher;
}

void __nu_finish_fetching(int64_t isComplete) {
  if (!isComplete)
    __nu_write_back();
}
