//===- Timers.c - The timers behind --nu-profile --------------------------===//

#include "Linux.h"
#include "Reasons.h"
#include "Runtime.h"

// NOLINTNEXTLINE(readability-identifier-naming)
int clock_gettime(int clock, long time[2]);
int open(const char *path, int flags, ...);
int dprintf(int file, const char *format, ...);
void perror(const char *prefix);

struct Timer {
  _Atomic long nanoseconds, runs;
  Tally *_Atomic originals;
};

/// What this thread has added to all timers.
static thread_local long counted;

/// Why the guard of the nest that this thread has just entered failed.
static thread_local Reason latest;

static void observe(Reason reason) { latest = reason; }

/// A clock that stands still during the nests that have been counted.
[[gnu::noinline]] int64_t __nu_start_timer(void) {
  if (!__nu_reason_observer)
    __nu_reason_observer = observe;
  latest = (Reason){"its sizes are too small to gain", 0, 0};
  enum { Monotonic = 1 };
  long time[2] = {};
  clock_gettime(Monotonic, time);
  return time[0] * 1000000000 + time[1] - counted;
}

[[gnu::noinline]] void __nu_stop_timer(Timer *timer, int64_t start) {
  long own = __nu_start_timer() - start;
  counted += own;
  timer->nanoseconds += own;
  ++timer->runs;
}

void __nu_time_original(Timer *timer) { __nu_tally(&timer->originals, latest); }

[[gnu::noinline]] void __nu_save_timer(const Timer *timer, const char *nest) {
  if (!timer->runs)
    return;
  const char *path = getenv("NU_PROFILE");
  path = path ? path : "nu.profile";
  // Each line is appended whole, so processes may share the file.
  enum { WriteOnly = 01, Create = 0100, Append = 02000 };
  int file = open(path, WriteOnly | Create | Append, 0666);
  if (file < 0 ||
      dprintf(file, "%ld %ld %s\n", timer->nanoseconds, timer->runs, nest) < 0)
    perror(path);
  for (const Tally *tally = timer->originals; tally && file >= 0;
       tally = tally->next) {
    char clause[ClauseBytes];
    __nu_describe(tally->reason, clause);
    dprintf(file, "original %ld %s\t%s\n", tally->count, clause, nest);
  }
  if (file >= 0)
    systemCall(SysClose, file, 0, 0);
}
