// What a kernel's file gets from the harness. The harness is compiled apart, so
// that no compiler learns a size or that two arrays are distinct.

#ifndef NU_BENCHMARKS_HARNESS_H
#define NU_BENCHMARKS_HARNESS_H

#include <stdint.h>

#ifdef USE_BLAS
#include <cblas.h>

void dgetrf_(int *rows, int *columns, double *a, int *stride, int *pivots,
             int *status);
void dpotrf_(const char *half, int *n, double *a, int *stride, int *status);
#endif

/// Defined by each kernel's file: makes the inputs and times one call.
void benchmark(void);

/// Picks the extent for this run: `full`, `small`, which fits the cache, or a
/// tiny one.
int extent(int full, int small);

/// Arrays of repeatable random values, from 0 up to but excluding 1, 256 or
/// `limit`. The harness hashes all of them after the kernel, and frees them.
double *randomDoubles(int count);
float *randomFloats(int count);
uint8_t *randomBytes(int count);
int *randomInts(int count, int limit);

void startTimer(void);
void stopTimer(void);

/// What a divide, a square root or a library call counts for.
enum { SlowOperation = 10 };

/// States the arithmetic of the loops as written, on values of `bytes`. A
/// multiply-add is one operation.
void countOperations(double count, int bytes);

#endif // NU_BENCHMARKS_HARNESS_H
