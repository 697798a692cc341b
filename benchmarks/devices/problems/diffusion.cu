// A thread for each cell, and a launch for each step.

#include "../support/by-hand.cuh"

__global__ void step(int ny, int nx, float rate, const float *u, float *next) {
  int y = GLOBAL_ID(y), x = GLOBAL_ID(x);
  if (y >= 1 && y < ny - 1 && x >= 1 && x < nx - 1)
    next[y * nx + x] =
        u[y * nx + x] +
        rate * (u[(y - 1) * nx + x] + u[(y + 1) * nx + x] + u[y * nx + x - 1] +
                u[y * nx + x + 1] - 4 * u[y * nx + x]);
}

extern "C" void diffuse(int steps, int ny, int nx, float rate, float *u,
                        float *next) {
  OnDevice<float> even(u, ny * nx), odd(next, ny * nx);
  for (int t = 0; t < steps; t++)
    launch(step, {blocks(nx, 32), blocks(ny, 8)}, {32, 8}, ny, nx, rate,
           t % 2 ? odd : even, t % 2 ? even : odd);
  even.copyTo(u);
  odd.copyTo(next);
}
