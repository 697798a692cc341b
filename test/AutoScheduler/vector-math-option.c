// By default the arithmetic around a call is in vectors, and each lane calls the
// scalar function. --nu-vector-math hands whole vectors to the library, within
// its error bound, and allows nothing else of fast math.
//
// REQUIRES: avx2
// RUN: %nu-cc -O3 -march=x86-64-v3 -S %s -o %t.s -DSHAPE --nu-report 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=SCALAR --implicit-check-not=_ZGV < %t.s
// RUN: %same-as-clang -DSHAPE
//
// RUN: %nu-cc -O3 -march=x86-64-v3 --nu-vector-math -S %s -o - -DSHAPE \
// RUN:   | FileCheck %s --check-prefix=VECTOR
// RUN: %nu-cc -O3 -march=native --nu-vector-math %s -lm -o %t && %t 4096
// RUN: %nu-cc -O3 -march=x86-64 --nu-vector-math %s -lm -o %t && %t 4096
//
// RUN: not %nu-cc --nu-vector-math --nu-target=opencl -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DEVICE
// DEVICE: error: '--nu-vector-math' is for '--nu-target=cpu'

#ifdef SHAPE

#include "../Hazards/Inputs/hazard.h"

// SCALAR-DAG: vdivpd {{.*}}ymm
// SCALAR-DAG: callq exp@PLT
// SCALAR-DAG: callq pow@PLT
// VECTOR-DAG: _ZGVdN4v_exp
// VECTOR-DAG: _ZGVdN4vv_pow
// VECTOR-DAG: vdivpd {{.*}}ymm
NEST react(int n, const double *heat, const double *share, double *rate) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}vectorised 'i'
  for (int i = 0; i < n; i++) {
    double t = 2 + heat[i], s = share[i];
    double order = s > 0 ? pow(s, 1.5) : 0;
    rate[i] = order * exp(-3 / t) / (1 + s * s / t) + sqrt(t) / (3 + s) / 7;
  }
}

void test(int n) {
  TRY(react(n * n, doubles(n * n), doubles(n * n), doubles(n * n)));
}

#else

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BoundInUlps = 4 };

static double pick(double low, double high) {
  return low + (high - low) * drand48();
}

/// Half of them lie evenly in the range, and half on all scales towards zero.
static double pickArgument(double low, double high) {
  return pick(low, high) * (drand48() < 0.5 ? 1 : exp2(pick(-20, 0)));
}

static double countUlps(long double actual, long double exact, int digits) {
  return fabsl(actual - exact) / ldexpl(1, ilogbl(exact) + 1 - digits);
}

#define ONE(f) f(x[i])
#define TWO(f) f(x[i], y[i])
#define FUNCTIONS(X)                                                           \
  X(exp, ONE, -80, 80)                                                         \
  X(exp2, ONE, -120, 120)                                                      \
  X(log, ONE, 0, 1000)                                                         \
  X(log2, ONE, 0, 1000)                                                        \
  X(log10, ONE, 0, 1000)                                                       \
  X(pow, TWO, 0, 100)                                                          \
  X(sin, ONE, -1000, 1000)                                                     \
  X(cos, ONE, -1000, 1000)                                                     \
  X(tan, ONE, -1000, 1000)                                                     \
  X(asin, ONE, -1, 1)                                                          \
  X(acos, ONE, -1, 1)                                                          \
  X(atan, ONE, -100, 100)                                                      \
  X(atan2, TWO, -100, 100)                                                     \
  X(sinh, ONE, -80, 80)                                                        \
  X(cosh, ONE, -80, 80)                                                        \
  X(tanh, ONE, -20, 20)

#define MEASURE(Real, digits, f, exact, call, low, high)                       \
  __attribute__((noinline)) void map_##f(int n, const Real *x, const Real *y,  \
                                         Real *z) {                            \
    for (int i = 0; i < n; i++)                                                \
      z[i] = call(f);                                                          \
  }                                                                            \
  static double measure_##f(int n) {                                           \
    Real *x = malloc(3 * n * sizeof *x), *y = x + n, *z = y + n;               \
    for (int i = 0; i < n; i++)                                                \
      x[i] = pickArgument(low, high), y[i] = pick(-3, 3);                      \
    map_##f(n, x, y, z);                                                       \
    double worst = 0;                                                          \
    for (int i = 0; i < n; i++) {                                              \
      double error = countUlps(z[i], call(exact), digits);                     \
      worst = isnan(error) ? INFINITY : fmax(worst, error);                    \
    }                                                                          \
    free(x);                                                                   \
    return worst;                                                              \
  }
#define DEFINE(name, ...)                                                      \
  MEASURE(double, DBL_MANT_DIG, name, name##l, __VA_ARGS__)                    \
  MEASURE(float, FLT_MANT_DIG, name##f, name##l, __VA_ARGS__)
FUNCTIONS(DEFINE)

__attribute__((noinline)) double addUp(int n, const double *x) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * exp(0 * x[i]);
  return sum;
}

/// Sums keep their order, infinities and NaNs their meaning, and calls outside
/// loops `errno`.
static int keepsTheRest(void) {
  enum { Count = 5000 };
  static double x[Count] = {0x1p53}, z[Count];
  for (int i = 1; i < Count; i++)
    x[i] = 1;
  if (addUp(Count, x) != 0x1p53)
    return 0;
  x[1] = -1, x[2] = 0, x[3] = INFINITY;
  map_log(Count, x, x, z);
  errno = 0;
  volatile double negative = -1, result = log(negative);
  return isnan(z[1]) && z[2] == -INFINITY && z[3] == INFINITY && z[4] == 0 &&
         isnan(result) && errno == EDOM;
}

/// Prints each function's largest error on as many arguments as it is told.
int main(int argc, char **argv) {
  int n = atoi(argv[1]), isWrong = !keepsTheRest();
#define REPORT(name, ...)                                                      \
  {                                                                            \
    double wide = measure_##name(n), narrow = measure_##name##f(n);            \
    printf("%-6s %.2f %.2f\n", #name, wide, narrow);                           \
    isWrong |= wide > BoundInUlps || narrow > BoundInUlps;                     \
  }
  FUNCTIONS(REPORT)
  return isWrong;
}

#endif
