// A CUDA driver that does nothing, so that a launch takes Nu's time alone.

#include <stddef.h>

int cuDeviceGetCount(int *count) { return *count = 1, 0; }
int cuDeviceTotalMem_v2(size_t *bytes) { return *bytes = 1 << 30, 0; }
int cuDeviceGetAttribute(int *limit) { return *limit = 1 << 16, 0; }
int cuFuncGetAttribute(int *limit) { return *limit = 1 << 16, 0; }

#define MAKES_HANDLE(name)                                                     \
  int name(void **handle) { return *handle = (void *)handle, 0; }
#define SUCCEEDS(name)                                                         \
  int name(void) { return 0; }

MAKES_HANDLE(cuMemAlloc_v2)
MAKES_HANDLE(cuModuleGetFunction)
MAKES_HANDLE(cuModuleLoadDataEx)
SUCCEEDS(cuCtxPopCurrent_v2)
SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuDeviceGet)
SUCCEEDS(cuDeviceGetName)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuEventCreate)
SUCCEEDS(cuEventElapsedTime)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuGetErrorName)
SUCCEEDS(cuInit)
SUCCEEDS(cuLaunchKernel)
SUCCEEDS(cuMemFree_v2)
SUCCEEDS(cuMemcpyDtoDAsync_v2)
SUCCEEDS(cuMemcpyDtoHAsync_v2)
SUCCEEDS(cuMemcpyHtoDAsync_v2)
SUCCEEDS(cuStreamCreate)
SUCCEEDS(cuStreamSynchronize)
