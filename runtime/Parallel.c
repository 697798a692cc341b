//===- Parallel.c - Decide whether a loop gets threads --------------------===//

#include "Linux.h"
#include "Threads.h"

/// Costs, in cycles.
enum {
  /// The least work that repays a fork and a join, and what each thread adds.
  MinWork = 24'000,
  MinWorkPerThread = 500,
  /// Starting the OpenMP runtime.
  StartUpWork = 4'000'000,
  /// How long to do without threads after meeting another caller.
  BackOffWork = 200'000'000,
};

/// Nests with less work stay on their thread. Zero before the first nest, and
/// always under `NU_EAGER`.
static _Atomic int64_t threshold;
/// The work that must still pass before threads are used.
static _Atomic int64_t waitingWork = StartUpWork;

/// Held by the one caller that is using threads.
static _Atomic bool busy;
/// Zero until `openmp` has been looked for.
static _Atomic int fairThreads;
static OpenMP openmp;

static bool isEager(void) {
  static _Atomic Answer eager;
  if (eager == Unknown) {
    bool isSet = getNumberFromEnvironment("NU_EAGER");
    threshold = isSet ? 0 : MinWork;
    eager = isSet ? Yes : No;
  }
  return eager == Yes;
}

static bool isWorthThreads(uint64_t count, int64_t work) {
  if (work == NU_UNKNOWN_WORK)
    return count > 0;
  if (work < threshold || count < 2)
    return false;
  return waitingWork <= 0 || (waitingWork -= work) <= 0;
}

static void start(void) {
  int64_t threads = __nu_fair_thread_count();
  if (threads > 1 && !__nu_load_openmp(&openmp))
    threads = 1;
  if (threads == 1)
    threshold = NU_UNKNOWN_WORK;
  else if (!isEager())
    threshold = MinWork + threads * MinWorkPerThread;
  fairThreads = (int)threads;
}

static bool mayAddThreads(void) {
  return fairThreads > 1 && __nu_is_openmp_alive(&openmp) &&
         !openmp.inParallel();
}

/// The size of the caller's team. If it exceeds one, the caller holds `busy`.
static int reserveThreads(void) {
  bool wasStarted = fairThreads != 0;
  if (wasStarted && !mayAddThreads())
    return 1;
  if (__c11_atomic_exchange(&busy, true, __ATOMIC_ACQUIRE)) {
    // The program has threads of its own at work, which need the cores.
    waitingWork = BackOffWork;
    return 1;
  }
  if (!fairThreads)
    start();
  int threads = wasStarted || mayAddThreads() ? fairThreads : 1;
  if (threads > 1 && openmp.getMaxThreads)
    threads = (int)min(threads, openmp.getMaxThreads());
  if (threads <= 1)
    busy = false;
  return threads;
}

/// Runs the loop on threads, unless it had better stay on the caller's.
[[gnu::noinline]] static bool tryThreads(Task *task, void *captures,
                                         uint64_t count, int64_t work) {
  if (isEager())
    work = NU_UNKNOWN_WORK;
  if (!isWorthThreads(count, work))
    return false;
  int callerError = errno;
  int threads = reserveThreads();
  errno = callerError;
  if (threads <= 1)
    return false;
  __nu_count_launch();
  __nu_launch(&openmp, threads, task, captures, count, work);
  __c11_atomic_store(&busy, false, __ATOMIC_RELEASE);
  return true;
}

int64_t __nu_is_worth(int64_t work, int64_t effort) {
  return work >= effort || isEager();
}

void __nu_parallel(Task *task, void *captures, uint64_t count, int64_t work) {
  if (work < __c11_atomic_load(&threshold, __ATOMIC_RELAXED) ||
      !tryThreads(task, captures, count, work))
    task(captures, 0, count, 0);
}
