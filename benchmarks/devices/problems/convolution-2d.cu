// A thread for each pixel.

#include "../support/by-hand.cuh"

__global__ void pixel(int ny, int nx, const float *weights, const float *in,
                      float *out) {
  int y = GLOBAL_ID(y), x = GLOBAL_ID(x);
  if (y < 1 || y >= ny - 1 || x < 1 || x >= nx - 1)
    return;
  float sum = 0;
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++)
      sum += weights[j * 3 + i] * in[(y + j - 1) * nx + x + i - 1];
  out[y * nx + x] = sum;
}

extern "C" void convolve(int ny, int nx, const float *weights, const float *in,
                         float *out) {
  OnDevice<float> mask(weights, 9), from(in, ny * nx), to(out, ny * nx);
  launch(pixel, {blocks(nx, 32), blocks(ny, 8)}, {32, 8}, ny, nx, mask, from,
         to);
  to.copyTo(out);
}
