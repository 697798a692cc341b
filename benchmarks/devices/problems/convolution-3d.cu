// A thread for each voxel.

#include "../support/by-hand.cuh"

__global__ void voxel(int nz, int ny, int nx, const float *weights,
                      const float *in, float *out) {
  int z = GLOBAL_ID(z), y = GLOBAL_ID(y), x = GLOBAL_ID(x);
  if (z < 1 || z >= nz - 1 || y < 1 || y >= ny - 1 || x < 1 || x >= nx - 1)
    return;
  float sum = 0;
  for (int k = 0; k < 3; k++)
    for (int j = 0; j < 3; j++)
      for (int i = 0; i < 3; i++)
        sum += weights[k * 9 + j * 3 + i] *
               in[((z + k - 1) * ny + y + j - 1) * nx + x + i - 1];
  out[(z * ny + y) * nx + x] = sum;
}

extern "C" void convolve(int nz, int ny, int nx, const float *weights,
                         const float *in, float *out) {
  int cells = nz * ny * nx;
  OnDevice<float> mask(weights, 27), from(in, cells), to(out, cells);
  launch(voxel, {blocks(nx, 32), blocks(ny, 8), blocks(nz, 1)}, {32, 8}, nz, ny,
         nx, mask, from, to);
  to.copyTo(out);
}
