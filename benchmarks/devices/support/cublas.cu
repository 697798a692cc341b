// The products through cuBLAS, for matrices of `CELL`. Its default mode uses no
// TF32, so `float` is true FP32.

#include "by-hand.cuh"

#include <cublas_v2.h>

static void check(cublasStatus_t status) {
  if (status) {
    fprintf(stderr, "error: %s\n", cublasGetStatusString(status));
    exit(1);
  }
}

extern "C" void multiply(int m, int n, int l, const CELL *a, const CELL *b,
                         CELL *c) {
  static cublasHandle_t handle;
  if (!handle)
    check(cublasCreate(&handle));
  OnDevice<CELL> left(a, m * l), right(b, l * n), result(nullptr, m * n);
  constexpr bool isFloat = sizeof(CELL) == sizeof(float);
  constexpr cudaDataType type = isFloat ? CUDA_R_32F : CUDA_R_64F;
  const CELL one = 1, zero = 0;
  // It stores by columns, and so computes the transpose.
  timed([&] {
    check(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, l, &one, right,
                       type, n, left, type, l, &zero, result, type, n,
                       isFloat ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F,
                       CUBLAS_GEMM_DEFAULT));
  });
  result.copyTo(c);
}
