// Fluxes of an ideal gas between cells: a long, branchy body that stops the
// program at an impossible state.

#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  double density, speed, pressure, energy, sound;
} Side;

static double limit(double left, double right) {
  if (left * right <= 0)
    return 0;
  return 2 * left * right / (left + right);
}

static double extend(const double *q, int i, double towards) {
  return q[i] + towards * limit(q[i] - q[i - 1], q[i + 1] - q[i]);
}

static Side reconstruct(double *const q[3], int i, double towards) {
  Side side = {1 + extend(q[0], i, towards), 4 * extend(q[1], i, towards) - 2,
               1 + extend(q[2], i, towards)};
  if (side.density <= 0 || side.pressure <= 0) {
    fprintf(stderr, "cell %d is empty\n", i);
    exit(1);
  }
  side.energy =
      side.pressure / 0.4 + 0.5 * side.density * side.speed * side.speed;
  side.sound = sqrt(1.4 * side.pressure / side.density);
  return side;
}

static void carry(const Side *side, double flux[3]) {
  flux[0] = side->density * side->speed;
  flux[1] = flux[0] * side->speed + side->pressure;
  flux[2] = (side->energy + side->pressure) * side->speed;
}

static void addJump(const Side *side, double wave, double contact,
                    double flux[3]) {
  double density = side->density * (wave - side->speed) / (wave - contact);
  double energy =
      density *
      (side->energy / side->density +
       (contact - side->speed) *
           (contact + side->pressure / (side->density * (wave - side->speed))));
  flux[0] += wave * (density - side->density);
  flux[1] += wave * (density * contact - side->density * side->speed);
  flux[2] += wave * (energy - side->energy);
}

void findFluxes(int n, double *const q[3], double *const out[3]) {
#pragma omp parallel for
  for (int i = 2; i < n - 1; i++) {
    Side left = reconstruct(q, i - 1, 0.5), right = reconstruct(q, i, -0.5);
    double slow = fmin(left.speed - left.sound, right.speed - right.sound);
    double fast = fmax(left.speed + left.sound, right.speed + right.sound);
    double flux[3];
    if (slow >= 0) {
      carry(&left, flux);
    } else if (fast <= 0) {
      carry(&right, flux);
    } else {
      double in = left.density * (slow - left.speed),
             on = right.density * (fast - right.speed);
      double contact = (right.pressure - left.pressure + in * left.speed -
                        on * right.speed) /
                       (in - on);
      if (contact >= 0) {
        carry(&left, flux);
        addJump(&left, slow, contact, flux);
      } else {
        carry(&right, flux);
        addJump(&right, fast, contact, flux);
      }
    }
    for (int field = 0; field < 3; field++)
      out[field][i] = flux[field];
  }
}

void benchmark(void) {
  int n = extent(2000000, 3001);
  double *q[3], *out[3];
  for (int field = 0; field < 3; field++) {
    q[field] = randomDoubles(n);
    out[field] = randomDoubles(n);
  }
  startTimer();
  findFluxes(n, q, out);
  stopTimer();
  countOperations((70.0 + 14 * SlowOperation) * n, 8);
}
