// A direct Fourier transform, from tables of sines and cosines.

#include "harness.h"

typedef struct {
  double re, im;
} Complex;

void transform(int n, int batch, const Complex *root, const Complex *in,
               Complex *out) {
  for (int b = 0; b < batch; b++)
    for (int k = 0; k < n; k++) {
      Complex sum = {0, 0};
      for (int t = 0; t < n; t++) {
        Complex w = root[k * n + t], x = in[b * n + t];
        sum.re += w.re * x.re - w.im * x.im;
        sum.im += w.re * x.im + w.im * x.re;
      }
      out[b * n + k] = sum;
    }
}

void benchmark(void) {
  int n = extent(500, 53), batch = extent(400, 19);
  void *root = randomDoubles(2 * n * n), *in = randomDoubles(2 * batch * n);
  void *out = randomDoubles(2 * batch * n);
  startTimer();
  transform(n, batch, root, in, out);
  stopTimer();
  countOperations(6.0 * batch * n * n, 8);
}
