// Enough work to want threads, and what the process has and may have.

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static inline int countThreads(void) {
  DIR *tasks = opendir("/proc/self/task");
  if (!tasks)
    abort();
  int count = 0;
  for (struct dirent *task; (task = readdir(tasks));)
    count += task->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static inline int countCores(void) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  return CPU_COUNT(&allowed);
}

static __attribute__((noinline)) double work(void) {
  enum { Side = 600 };
  static double a[Side][Side], c[Side][Side];
  for (int i = 0; i < Side; i++)
    for (int j = 0; j < Side; j++)
      a[i][j] = (i + 2 * j) % 7 * 0.125;
  for (int i = 0; i < Side; i++)
    for (int k = 0; k < Side; k++)
      for (int j = 0; j < Side; j++)
        c[i][j] += a[i][k] * a[k][j];
  return c[Side / 2][Side - 1];
}
