// The electrostatic potential of atoms on a lattice, within a cut-off.

#include "harness.h"

#include <math.h>

struct Atom {
  float x, y, z, charge;
};

void potential(int side, int count, float cutoff, const struct Atom *atom,
               float *grid) {
  float spacing = 1.0F / side;
  for (int z = 0; z < side; z++)
    for (int y = 0; y < side; y++)
      for (int x = 0; x < side; x++)
        for (int a = 0; a < count; a++) {
          float dx = x * spacing - atom[a].x, dy = y * spacing - atom[a].y,
                dz = z * spacing - atom[a].z;
          float distance = sqrtf(dx * dx + dy * dy + dz * dz + 1e-6F);
          if (distance < cutoff)
            grid[(z * side + y) * side + x] += atom[a].charge / distance;
        }
}

void benchmark(void) {
  int side = extent(48, 17), count = extent(500, 23);
  void *atom = randomFloats(4 * count);
  float *grid = randomFloats(side * side * side);
  startTimer();
  potential(side, count, 0.6F, atom, grid);
  stopTimer();
  countOperations((6.0 + 2 * SlowOperation) * side * side * side * count, 4);
}
