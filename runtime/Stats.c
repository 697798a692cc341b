//===- Stats.c - The counters behind NU_STATS -----------------------------===//

#include "Device/Abi.h"
#include "Linux.h"
#include "Reasons.h"
#include "Runtime.h"

/// Null unless the program links libnurt.
[[gnu::weak]] void __nu_take_device_counts(NuCounts *counts);

static _Atomic long launches, fallbacks;

static Tally *_Atomic reasons;

static int64_t getStatsLevel(void) {
  static _Atomic int64_t level = -1;
  if (level < 0)
    level = getNumberFromEnvironment("NU_STATS");
  return level;
}

/// Counts only on request: threads that share a counter slow each other down.
static bool wantsStats(void) { return getStatsLevel() > 0; }

[[gnu::noinline]] void __nu_explain_fallback(const char *words, int32_t reason,
                                             int32_t other) {
  if (getStatsLevel() >= 2)
    __nu_tally(&reasons, (Reason){words, reason, other});
  if (__nu_reason_observer)
    __nu_reason_observer((Reason){words, reason, other});
}

[[gnu::noinline]] void __nu_count_fallback(void) {
  if (wantsStats())
    ++fallbacks;
}

void __nu_count_launch(void) {
  if (wantsStats())
    ++launches;
}

void __nu_probe(uint64_t nest, uint64_t ticks, uint64_t hash) {
  enum { WorkingDirectory = -100, WriteAndAppend = 02001 };
  const char *path = getenv("NU_PROBES");
  long file =
      path ? systemCall(SysOpenAt, WorkingDirectory, (long)path, WriteAndAppend)
           : -1;
  if (file < 0)
    return;
  uint64_t record[] = {nest, ticks, hash};
  systemCall(SysWrite, file, (long)record, sizeof record);
  systemCall(SysClose, file, 0, 0);
}

/// Every object file registers this function.
[[gnu::destructor]] static void printStats(void) {
  static bool printed;
  if (printed || !wantsStats())
    return;
  printed = true;
  __nu_print_reasons(reasons);
  NuCounts device = {};
  if (__nu_take_device_counts)
    __nu_take_device_counts(&device);
  char ranks[80] = "", line[256];
  if (device.messages)
    snprintf(ranks, sizeof ranks, " between_ranks=%ld commands=%ld",
             device.bytesBetweenRanks, device.commandBytes);
  int length = snprintf(line, sizeof line,
                        "nu: launches=%ld to_device=%ld to_host=%ld "
                        "fallbacks=%ld messages=%ld%s\n",
                        launches + device.launches, device.bytesToDevice,
                        device.bytesToHost, fallbacks, device.messages, ranks);
  systemCall(SysWrite, 2, (long)line, length);
}
