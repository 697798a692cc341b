// LLVM learns what the guard has shown, also inside threads: a value that was
// stored is not loaded again after a store to another array.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -S -emit-llvm %s -o - | FileCheck %s

// CHECK-LABEL: define internal {{.*}} @passes.nu.parallel(
// CHECK:         [[SUM:%[0-9]+]] = fadd <16 x float>
// CHECK-NOT:     br
// CHECK:         fdiv <16 x float> [[SUM]]
void passes(int n, float *a, float *b) {
  for (int i = 0; i < n; i++)
    a[i] += 1;
  for (int i = 0; i < n; i++)
    b[i] = a[i] * b[i];
  for (int i = 0; i < n; i++)
    a[i] /= b[i];
}
