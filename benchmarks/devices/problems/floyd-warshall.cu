// A thread for each pair, and a launch for each node.

#include "../support/by-hand.cuh"

__global__ void relax(int n, int k, int *path) {
  int i = GLOBAL_ID(y), j = GLOBAL_ID(x);
  if (i < n && j < n && path[i * n + j] > path[i * n + k] + path[k * n + j])
    path[i * n + j] = path[i * n + k] + path[k * n + j];
}

extern "C" void shorten(int n, int *path) {
  OnDevice<int> paths(path, n * n);
  for (int k = 0; k < n; k++)
    launch(relax, {blocks(n, 32), blocks(n, 8)}, {32, 8}, n, k, paths);
  paths.copyTo(path);
}
