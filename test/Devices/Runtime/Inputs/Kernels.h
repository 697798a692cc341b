//===- Kernels.h - The tests' kernels -------------------------------------===//
//
// OpenCL C or CUDA for a real device, and C for the mock drivers.
//
//===----------------------------------------------------------------------===//

#ifndef NU_TEST_DEVICES_RUNTIME_INPUTS_KERNELS_H
#define NU_TEST_DEVICES_RUNTIME_INPUTS_KERNELS_H

#ifdef __OPENCL_C_VERSION__
#define KERNEL kernel void
#define GLOBAL global
#define GROUP_MEMORY , local unsigned *shared
#define GROUP(axis) ((long)get_group_id(axis))
#define ITEM(axis) ((long)get_local_id(axis))
#define SIZE(axis) ((long)get_local_size(axis))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define INCREMENT(cell) atomic_inc(&(cell))
#elif defined(__CUDACC__)
extern __shared__ unsigned shared[];
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define GROUP_MEMORY
#define ALONG(axis, ids) ((long)(axis == 0 ? ids.x : axis == 1 ? ids.y : ids.z))
#define GROUP(axis) ALONG(axis, blockIdx)
#define ITEM(axis) ALONG(axis, threadIdx)
#define SIZE(axis) ALONG(axis, blockDim)
#define BARRIER __syncthreads()
#define INCREMENT(cell) atomicAdd(&(cell), 1)
#else
static long groupId[3], itemId[3], groupSize[3];
static unsigned *shared;
/// A group runs up to its barrier, and then again from the start.
static int isBeforeBarrier;
#define KERNEL static void
#define GLOBAL
#define GROUP_MEMORY
#define GROUP(axis) groupId[axis]
#define ITEM(axis) itemId[axis]
#define SIZE(axis) groupSize[axis]
#define BARRIER                                                                \
  if (isBeforeBarrier)                                                         \
  return
#define INCREMENT(cell) (++(cell))
#endif

#define PARAMETERS                                                             \
  GLOBAL char *toBlock, long toOffset, GLOBAL char *fromBlock,                 \
      long fromOffset, long n, int k, short stride, signed char bias,          \
      long firstX, long firstY, long firstZ
#define TO ((GLOBAL unsigned *)(toBlock + toOffset))
#define FROM ((GLOBAL unsigned *)(fromBlock + fromOffset))
#define X ((firstX + GROUP(0)) * SIZE(0) + ITEM(0))
#define Y ((firstY + GROUP(1)) * SIZE(1) + ITEM(1))
#define Z ((firstZ + GROUP(2)) * SIZE(2) + ITEM(2))

KERNEL scale(PARAMETERS) {
  if (X < n)
    TO[X * stride] = FROM[X] * k + bias;
}

KERNEL accumulate(PARAMETERS) {
  if (X < n)
    TO[X] += FROM[X];
}

KERNEL smooth(PARAMETERS) {
  if (X < n)
    TO[X] = FROM[X - (X > 0)] + 3 * FROM[X] + 5 * FROM[X + (X < n - 1)];
}

KERNEL histogram(PARAMETERS) {
  if (X < n)
    INCREMENT(TO[FROM[X] % k]);
}

/// Gives each cell of planes of `k` rows of `n` its own index.
KERNEL number(PARAMETERS) { TO[(Z * k + Y) * n + X] = (Z * k + Y) * n + X; }

/// Reverses each group's elements.
KERNEL flip(PARAMETERS GROUP_MEMORY) {
  shared[ITEM(0)] = FROM[X];
  BARRIER;
  TO[X] = shared[SIZE(0) - 1 - ITEM(0)];
}

#endif // NU_TEST_DEVICES_RUNTIME_INPUTS_KERNELS_H
