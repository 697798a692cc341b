// Prints the microseconds of the bare driver's launch, timed as launch.c times
// Nu's, and the bytes a second that a copy within the device reads and writes.

#include "by-hand.cuh"

#include <algorithm>
#include <chrono>
#include <cuda.h>

__global__ void smooth(int n, const float *u, float *next) {
  if (int i = GLOBAL_ID(x); i > 0 && i < n - 1)
    next[i] = (u[i - 1] + u[i + 1]) / 2;
}

static double timeLaunch() {
  enum { Cells = 256, Launches = 400, Bursts = 50 };
  OnDevice<float> first(nullptr, Cells), second(nullptr, Cells);
  int n = Cells;
  float *u = first, *next = second;
  void *arguments[] = {&n, &u, &next};
  cudaFunction_t function;
  check(cudaGetFuncBySymbol(&function, reinterpret_cast<void *>(smooth)));
  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  std::chrono::duration<double, std::micro> best(1e9);
  for (int burst = 0; burst < Bursts; burst++) {
    auto start = std::chrono::steady_clock::now();
    for (int t = 0; t < Launches; t++)
      if (cuLaunchKernel(function, 1, 1, 1, Cells, 1, 1, 0, stream, arguments,
                         nullptr))
        check(cudaErrorLaunchFailure);
    best = std::min<decltype(best)>(best,
                                    std::chrono::steady_clock::now() - start);
    finish();
  }
  return best.count() / int(Launches);
}

static double measureBandwidth() {
  constexpr size_t bytes = 256 << 20;
  OnDevice<char> from(nullptr, bytes), to(nullptr, bytes);
  double best = 1e9;
  for (int run = 0; run < 20; run++) {
    timed([&] {
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice));
    });
    finish();
    best = std::min(best, takeKernelSeconds());
  }
  return 2 * bytes / best;
}

int main() {
  printf("%.3f ", timeLaunch());
  printf("%.0f\n", measureBandwidth());
}
