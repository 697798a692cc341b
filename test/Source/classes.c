// The tests of <math.h> tell each class of reals, in both languages.

// RUN: %through-source -O2 %s -o %t && %t
// RUN: env EMIT=fortran %through-source -O2 %s -o %t && %t

#include <float.h>
#include <math.h>

#define CLASSIFY(x)                                                            \
  (!!isnan(x) + 2 * !!isinf(x) + 4 * !!isnormal(x) + 8 * !!isfinite(x) +       \
   16 * __builtin_isfpclass(x, __FPCLASS_NEGZERO | __FPCLASS_POSSUBNORMAL))

double doubles[] = {NAN, -INFINITY, DBL_MAX,     -DBL_MIN,
                    0.0, -0.0,      DBL_MIN / 2, -DBL_MIN / 2};
float floats[] = {-NAN, INFINITY, -FLT_MAX,    FLT_MIN,
                  0.0F, -0.0F,    FLT_MIN / 2, -FLT_MIN / 2};
int wanted[] = {1, 2, 12, 12, 8, 24, 24, 8};

int main(void) {
  int wrong = 0;
  for (int i = 0; i < 8; i++)
    wrong |=
        CLASSIFY(doubles[i]) != wanted[i] || CLASSIFY(floats[i]) != wanted[i];
  return wrong;
}
