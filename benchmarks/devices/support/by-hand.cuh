// What the hand-written kernels share. Without nvcc they run on the host, one
// thread after another, so that their results can be checked anywhere.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

static double kernelSeconds;

extern "C" double takeKernelSeconds() {
  double seconds = kernelSeconds;
  kernelSeconds = 0;
  return seconds;
}

#ifdef __CUDACC__

#include <utility>
#include <vector>

static void check(cudaError_t error) {
  if (error) {
    fprintf(stderr, "error: %s\n", cudaGetErrorString(error));
    exit(1);
  }
}

static std::vector<std::pair<cudaEvent_t, cudaEvent_t>> events;

/// Times `work` as Nu times a kernel: between two events of its own.
template <typename Work>
static void timed(Work work) {
  auto &[start, end] = events.emplace_back();
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  check(cudaEventRecord(start));
  work();
  check(cudaGetLastError());
  check(cudaEventRecord(end));
}

static void finish() {
  check(cudaDeviceSynchronize());
  for (auto [start, end] : std::exchange(events, {})) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, end));
    kernelSeconds += 1e-3 * milliseconds;
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(end));
  }
}

template <typename... Parameters, typename... Arguments>
static void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                   Arguments &&...arguments) {
  // This compiles and loads it, which must not count.
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, kernel));
  timed([&] { kernel<<<grid, block>>>(arguments...); });
}

static void *allocate(size_t bytes) {
  void *memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return memory;
}
static void release(void *memory) { check(cudaFree(memory)); }
static void copy(void *to, const void *from, size_t bytes) {
  finish();
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

#else

#include <chrono>
#include <cmath>

#define __global__ static

struct dim3 {
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned x, y, z;
};
static dim3 blockIdx, blockDim, threadIdx;

static void atomicAdd(int *cell, int value) { *cell += value; }

template <typename Visit>
static void forEach(dim3 size, dim3 &index, Visit visit) {
  for (index.z = 0; index.z < size.z; index.z++)
    for (index.y = 0; index.y < size.y; index.y++)
      for (index.x = 0; index.x < size.x; index.x++)
        visit();
}

template <typename... Parameters, typename... Arguments>
static void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                   Arguments &&...arguments) {
  auto start = std::chrono::steady_clock::now();
  blockDim = block;
  forEach(grid, blockIdx,
          [&] { forEach(block, threadIdx, [&] { kernel(arguments...); }); });
  kernelSeconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
          .count();
}

static void *allocate(size_t bytes) { return malloc(bytes); }
static void release(void *memory) { free(memory); }
static void copy(void *to, const void *from, size_t bytes) {
  memcpy(to, from, bytes);
}

#endif

#define GLOBAL_ID(axis) int(blockIdx.axis * blockDim.axis + threadIdx.axis)

static unsigned blocks(int count, int size) {
  return (count + size - 1) / size;
}

/// An array on the device, which starts as a copy of `host` unless that is
/// null.
template <typename Cell>
class OnDevice {
public:
  OnDevice(const Cell *host, size_t count)
      : bytes(count * sizeof(Cell)),
        cells(static_cast<Cell *>(allocate(bytes))) {
    if (host)
      copy(cells, host, bytes);
  }
  OnDevice(const OnDevice &) = delete;
  ~OnDevice() { release(cells); }

  operator Cell *() const { return cells; }
  void copyTo(Cell *host) const { copy(host, cells, bytes); }

private:
  size_t bytes;
  Cell *cells;
};
