// The price of an American option on a binomial tree.

#include "harness.h"

void price(int steps, double strike, double *stock, double *value) {
  for (int t = steps - 1; t >= 0; t--)
    for (int i = 0; i <= t; i++) {
      stock[i] *= 0.9999;
      double held = 0.499 * value[i] + 0.5 * value[i + 1];
      double used = strike - stock[i];
      value[i] = held > used ? held : used;
    }
}

void benchmark(void) {
  int steps = extent(30000, 701);
  double *stock = randomDoubles(steps + 1), *value = randomDoubles(steps + 1);
  startTimer();
  price(steps, 0.6, stock, value);
  stopTimer();
  countOperations(2.5 * steps * steps, 8);
}
