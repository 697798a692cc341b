// Usage: problems NAME SIZE STEPS
// Prints the best seconds of several calls, a hash of the result, and what the
// last call has sent: its messages, and its bytes between ranks.

#include <nu.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KERNEL __attribute__((noinline)) static void

static inline void sweep(long n, const double *from, double *to) {
  for (long i = 1; i < n - 1; ++i)
    for (long j = 1; j < n - 1; ++j)
      to[i * n + j] =
          0.2 * (from[i * n + j] + from[i * n + j - 1] + from[i * n + j + 1] +
                 from[(i - 1) * n + j] + from[(i + 1) * n + j]);
}

KERNEL step(long n, const double *from, double *to) { sweep(n, from, to); }

/// Threads cannot tile this time loop, since each step is a call.
KERNEL callSteps(long n, long steps, double *a, double *b, double *) {
  for (long t = 0; t < steps; t += 2) {
    step(n, a, b);
    step(n, b, a);
  }
}

KERNEL runSteps(long n, long steps, double *a, double *b, double *) {
  for (long t = 0; t < steps / 2; ++t) {
    sweep(n, a, b);
    sweep(n, b, a);
  }
}

KERNEL multiply(long n, long, double *c, double *a, double *b) {
  for (long i = 0; i < n; ++i)
    for (long j = 0; j < n; ++j)
      for (long k = 0; k < n; ++k)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

typedef struct {
  double x, y, z, mass;
} Body;

KERNEL attract(long n, long steps, double *places, double *velocities,
               double *) {
  Body *bodies = (Body *)places, *speeds = (Body *)velocities;
  for (long t = 0; t < steps; ++t) {
    for (long i = 0; i < n; ++i) {
      double x = 0, y = 0, z = 0;
      for (long j = 0; j < n; ++j) {
        double dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y,
               dz = bodies[j].z - bodies[i].z;
        double squared = dx * dx + dy * dy + dz * dz + 0.01;
        double pull = bodies[j].mass / (squared * sqrt(squared));
        x += dx * pull;
        y += dy * pull;
        z += dz * pull;
      }
      speeds[i].x += x * 1e-6;
      speeds[i].y += y * 1e-6;
      speeds[i].z += z * 1e-6;
    }
    for (long i = 0; i < n; ++i) {
      bodies[i].x += speeds[i].x * 1e-3;
      bodies[i].y += speeds[i].y * 1e-3;
      bodies[i].z += speeds[i].z * 1e-3;
    }
  }
}

static const struct {
  const char *name;
  void (*run)(long, long, double *, double *, double *);
  int isResident;
} problems[] = {{"steps", callSteps, 1},           {"stencil", runSteps, 0},
                {"resident-stencil", runSteps, 1}, {"product", multiply, 0},
                {"resident-product", multiply, 1}, {"n-body", attract, 0},
                {"resident-n-body", attract, 1}};

static double getSeconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int count, char **arguments) {
  enum { Problems = sizeof problems / sizeof *problems, Calls = 4 };
  int which = 0;
  while (count == 4 && which < Problems &&
         strcmp(problems[which].name, arguments[1]) != 0)
    ++which;
  if (count != 4 || which == Problems)
    return fputs("usage: problems NAME SIZE STEPS\n", stderr), 2;
  long n = strtol(arguments[2], NULL, 10),
       steps = strtol(arguments[3], NULL, 10);
  size_t cells = n * (problems[which].run == attract ? 4 : n),
         bytes = cells * sizeof(double);

  NuResident *buffers[3];
  double *arrays[3];
  unsigned long state = 1;
  for (int array = 0; array < 3; ++array) {
    buffers[array] = nu_buffer_create(bytes);
    arrays[array] = problems[which].isResident
                        ? nu_buffer_write(buffers[array], 0, bytes)
                        : malloc(bytes);
    for (size_t cell = 0; cell < cells; ++cell) {
      state = state * 6364136223846793005UL + 1442695040888963407UL;
      arrays[array][cell] = (double)(state >> 40) * 0x1p-24;
    }
  }

  double best = INFINITY;
  for (int call = 0; call < Calls; ++call) {
    nu_reset_counter(NuMessages);
    nu_reset_counter(NuBytesBetweenRanks);
    double start = getSeconds();
    problems[which].run(n, steps, arrays[0], arrays[1], arrays[2]);
    nu_wait();
    best = fmin(best, getSeconds() - start);
  }
  double messages = nu_counter(NuMessages),
         between = nu_counter(NuBytesBetweenRanks);
  nu_buffer_read(buffers[0], 0, bytes);
  unsigned long hash = 0;
  for (size_t byte = 0; byte < bytes; ++byte)
    hash = (hash ^ ((const unsigned char *)arrays[0])[byte]) * 0x100000001b3;
  printf("%.6f %lx %.0f %.0f\n", best, hash, messages, between);
  for (int array = 0; array < 3; ++array)
    if (!problems[which].isResident)
      free(arrays[array]);
}
