// A thread for each element of the product.

#include "../support/by-hand.cuh"

__global__ void product(int m, int n, int l, const float *a, const float *b,
                        float *c) {
  int i = GLOBAL_ID(y), j = GLOBAL_ID(x);
  if (i >= m || j >= n)
    return;
  float sum = 0;
  for (int k = 0; k < l; k++)
    sum += a[i * l + k] * b[k * n + j];
  c[i * n + j] = sum;
}

extern "C" void multiply(int m, int n, int l, const float *a, const float *b,
                         float *c) {
  OnDevice<float> left(a, m * l), right(b, l * n), result(nullptr, m * n);
  launch(product, {blocks(n, 32), blocks(m, 8)}, {32, 8}, m, n, l, left, right,
         result);
  result.copyTo(c);
}
