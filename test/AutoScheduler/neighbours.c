// A subscript that data chooses among a few becomes a blend of contiguous loads.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -c %s -o %t.o --nu-report 2>&1 | FileCheck %s
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -c %s -o %t.o --nu-print=scheduled 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LOADS --implicit-check-not='nu.load {{.*}}vector<{{.*}}] mask'
// RUN: %same-as-clang
// LOADS: func.func @upwind

#include "../Hazards/Inputs/hazard.h"

NEST upwind(int n, const double *speed, const double *u, double *flux) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}vectorised 'j'
  for (int j = 0; j < n; j++)
    flux[j] = speed[j] * u[speed[j] > 0 ? j - 1 : j];
}

NEST limited(int n, const double *speed, const double *u, double *flux) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: vectorised 'j'; threads on 'k'
  for (int k = 2; k < n; k++)
    for (int j = 0; j < n; j++) {
      int far, donor, next;
      if (speed[k * n + j] > 0) {
        far = k - 2, donor = k - 1, next = k;
      } else {
        far = k + 1 < n ? k + 1 : n - 1, donor = k, next = k - 1;
      }
      double behind = u[donor * n + j] - u[far * n + j];
      double ahead = u[next * n + j] - u[donor * n + j];
      flux[k * n + j] = u[donor * n + j] +
                        (behind * ahead > 0 ? behind / (1 + fabs(ahead)) : 0);
    }
}

NEST corner(int n, const float *vx, const float *vy, const float *u, float *w) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}vectorised 'x'; threads on 'y'
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      int step = vy[y * n + x] < 0 ? 1 : -1;
      w[y * n + x] = u[(y + step) * n + x - (vx[y * n + x] > 0)];
    }
}

// The cells are known exactly, so columns are seen to be independent.
NEST sweep(int n, const double *speed, double *u) {
  // CHECK: [[@LINE+1]]:3: remark: optimised: {{.*}}vectorised 'j'
  for (int k = 2; k < n; k++)
    for (int j = 1; j < n; j++)
      u[k * n + j] +=
          0.1 * u[speed[k * n + j] > 0 ? (k - 1) * n + j : (k - 2) * n + j - 1];
}

// Here an iteration may read what the last has written.
NEST relay(int n, const double *speed, double *u) {
  for (int j = 1; j < n - 1; j++)
    u[j] = 0.5 * u[speed[j] > 0 ? j - 1 : j + 1];
}

void test(int n) {
  int size = n * n;
  // The cell before the first may not exist, if it is not chosen.
  TRY(double *speed = doubles(size + 1); speed[0] = -1;
      upwind(size, speed, doubles(size), doubles(size)));
  TRY(limited(n, doubles(size), doubles(size), doubles(size)));
  TRY(corner(n, floats(size), floats(size), floats(size), floats(size)));
  TRY(sweep(n, doubles(size), doubles(size)));
  TRY(relay(size, doubles(size), doubles(size)));
}
