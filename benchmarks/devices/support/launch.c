// Prints the host's microseconds for each launch of a time loop that Nu has
// compiled. The bursts are short, so that the driver's queue never fills.

#include <math.h>
#include <nu.h>
#include <stdio.h>
#include <time.h>

enum { Cells = 256, Launches = 400, Bursts = 50 };

__attribute__((noinline)) static void smooth(int n, float *u, float *next) {
  for (int t = 0; t < Launches; t++) {
#pragma nu nuwork(256)
    for (int i = 1; i < n - 1; i++)
      next[i] = (u[i - 1] + u[i + 1]) / 2;
    float *old = u;
    u = next;
    next = old;
  }
}

static double getMicroseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e6 * time.tv_sec + 1e-3 * time.tv_nsec;
}

int main(void) {
  volatile int n = Cells;
  float *u = nu_buffer_data(nu_buffer_create(Cells * sizeof(float)));
  float *next = nu_buffer_data(nu_buffer_create(Cells * sizeof(float)));
  double best = INFINITY;
  for (int burst = 0; burst < Bursts; burst++) {
    double start = getMicroseconds();
    smooth(n, u, next);
    best = fmin(best, getMicroseconds() - start);
    nu_wait();
  }
  printf("%.3f\n", best / Launches);
  return nu_counter(NuLaunches) != Launches * Bursts;
}
