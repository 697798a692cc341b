//===- Cores.c - How many threads the process may use ---------------------===//

#include "Linux.h"
#include "Runtime.h"
#include "Threads.h"

enum { PathBytes = 512 };

/// The cores that the main thread may run on.
static int64_t countAllowedCores(void) {
  CoreSet cores = getAffinity(getProcessId());
  return max(countCores(&cores), 1);
}

static int64_t countMachineCores(void) {
  char ranges[256];
  readFile("/sys/devices/system/cpu/online", ranges, sizeof ranges);
  int64_t cores = 0;
  for (const char *range = ranges; range; range = strchr(range, ',')) {
    range += *range == ',';
    const char *last = range;
    while (*last >= '0' && *last <= '9')
      ++last;
    cores += *last == '-' ? parseNumber(last + 1) - parseNumber(range) + 1 : 1;
  }
  return max(cores, countAllowedCores());
}

/// Whether OpenMP was asked to bind threads. It may then have narrowed the
/// main thread's affinity already, and only it knows the original.
static bool isBoundByOpenMP(void) {
  return getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") ||
         getenv("GOMP_CPU_AFFINITY") || getenv("KMP_AFFINITY");
}

/// Whether `text` is positive numbers with commas between them. On anything
/// else, libomp may abort, and for a huge number it exhausts the memory.
static bool isListOfCounts(const char *text) {
  enum { MaxCount = 65536 };
  while (parseNumber(text) > 0 && parseNumber(text) <= MaxCount) {
    text += strspn(text, " ");
    text += strspn(text, "0123456789");
    text += strspn(text, " ");
    if (*text != ',')
      return !*text;
    ++text;
  }
  return false;
}

int64_t __nu_thread_count(void) {
  static _Atomic int64_t bound;
  int64_t threads = bound;
  if (threads)
    return threads;
  const char *wish = getenv("OMP_NUM_THREADS");
  threads = parseNumber(wish);
  if (!wish) {
    threads = isBoundByOpenMP() ? countMachineCores() : countAllowedCores();
  } else if (!isListOfCounts(wish)) {
    SAY("warning: OMP_NUM_THREADS='%.40s' is no number of threads; using 1",
        wish);
    threads = 1;
  }
  int64_t limit = getNumberFromEnvironment("OMP_THREAD_LIMIT");
  threads = min(threads, limit ? limit : MaxThreads);
  // Of several first callers, one decides.
  int64_t unset = 0;
  __c11_atomic_compare_exchange_strong(&bound, &unset, min(threads, MaxThreads),
                                       __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return bound;
}

/// The quota of one control group, in whole cores.
static int64_t readQuota(const char *folder) {
  char path[PathBytes + 32], quota[64], periodFile[64];
  snprintf(path, sizeof path, "%s/cpu.max", folder);
  readFile(path, quota, sizeof quota);
  const char *period = strchr(quota, ' ');
  if (!period) {
    snprintf(path, sizeof path, "%s/cpu.cfs_quota_us", folder);
    readFile(path, quota, sizeof quota);
    snprintf(path, sizeof path, "%s/cpu.cfs_period_us", folder);
    readFile(path, periodFile, sizeof periodFile);
    period = periodFile;
  }
  if (!parseNumber(quota) || !parseNumber(period))
    return MaxCores;
  return max(parseNumber(quota) / parseNumber(period), 1);
}

/// The smallest quota from the group that follows `key` in `groups` up to the
/// root of its hierarchy, which is mounted at `mount`.
static int64_t findQuota(const char *groups, const char *key,
                         const char *mount) {
  const char *group = strstr(groups, key);
  if (!group)
    return MaxCores;
  group += strlen(key);
  const char *end = strchr(group, '\n');
  char folder[PathBytes];
  snprintf(folder, sizeof folder, "%s%.*s/", mount,
           end ? (int)(end - group) : 0, group);
  int64_t cores = MaxCores;
  for (char *slash; (slash = strrchr(folder + strlen(mount), '/'));) {
    *slash = 0;
    cores = min(cores, readQuota(folder));
  }
  return cores;
}

static int64_t countQuotaCores(void) {
  char groups[4096] = "\n";
  readFile("/proc/self/cgroup", groups + 1, sizeof groups - 1);
  return min(findQuota(groups, "\n0::", "/sys/fs/cgroup"),
             min(findQuota(groups, ":cpu,cpuacct:", "/sys/fs/cgroup/cpu"),
                 findQuota(groups, ":cpu:", "/sys/fs/cgroup/cpu")));
}

/// The ranks on this machine, as Open MPI, MPICH, Intel MPI, MVAPICH, Cray's
/// PALS or Slurm tell them.
static int64_t countLocalRanks(void) {
  static const char names[][28] = {
      "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
      "MV2_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE",
      "SLURM_STEP_TASKS_PER_NODE"};
  for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
    int64_t ranks = getNumberFromEnvironment(names[i]);
    if (ranks)
      return ranks;
  }
  return 1;
}

int64_t __nu_fair_thread_count(void) {
  int64_t bound = __nu_thread_count();
  if (bound == 1 || getNumberFromEnvironment("OMP_NUM_THREADS"))
    return bound;
  int64_t shared = min(countMachineCores(), countQuotaCores());
  return min(bound, max(shared / countLocalRanks(), 1));
}

void __nu_move_away(int callerCore, int thread, int threads) {
  CoreSet allowed = getAffinity(0), chosen = {};
  if (callerCore < 0 || countCores(&allowed) < threads)
    return;
  int core = callerCore;
  for (int passed = 0; passed < thread;) {
    core = (core + 1) % MaxCores;
    passed += allowed.words[core / 64] >> core % 64 & 1;
  }
  chosen.words[core / 64] = 1ULL << core % 64;
  setAffinity(&chosen);
  setAffinity(&allowed);
}
