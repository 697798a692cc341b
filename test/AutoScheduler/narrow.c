// Integers take as many lanes as their ranges allow.
//
// RUN: %nu-cc -O3 --target=x86_64-linux-gnu -march=x86-64-v4 -c %s -o %t.o --nu-report 2>&1 | FileCheck %s
// RUN: %same-as-clang

#include "../Hazards/Inputs/hazard.h"

NEST blend(int n, const uint8_t *a, const uint8_t *b, uint8_t *out) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}vectorize(32)
  for (int i = 0; i < n; i++)
    out[i] = (200 * a[i] + 56 * b[i]) >> 8;
}

NEST saturate(int n, const uint8_t *a, const int8_t *b, uint8_t *out) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}vectorize(32)
  for (int i = 0; i < n; i++) {
    int sum = abs(a[i] - 3 * b[i]) / 3 + ((b[i] * 7) >> 2);
    out[i] = sum < 0 ? 0 : sum > 255 ? 255 : sum;
  }
}

NEST compare(int n, const uint8_t *a, const uint8_t *b, uint8_t *out) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}vectorize(64)
  for (int i = 0; i < n; i++)
    out[i] = (a[i] >> 1) + (b[i] >> 1) > 130 ? a[i] / 7 : b[i] ^ 0x80;
}

// One bit too many.
NEST overflow(int n, const uint8_t *a, const int8_t *b, uint8_t *out) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}vectorize(16)
  for (int i = 0; i < n; i++)
    out[i] = (a[i] * a[i] + b[i]) >> 9;
}

NEST divide(int n, const int *a, const uint32_t *b, int *quotient,
            uint32_t *rest) {
  // CHECK: [[@LINE+1]]:3: remark: schedule: {{.*}}vectorize(16)
  for (int i = 0; i < n; i++) {
    int divisor = (int)b[i] >> (a[i] & 31);
    if (divisor != 0 && divisor != -1) {
      quotient[i] = a[i] / divisor;
      rest[i] = a[i] % (uint32_t)divisor;
    }
  }
}

void test(int n) {
  int count = n * n;
  TRY(blend(count, bytes(count), bytes(count), bytes(count)));
  TRY(saturate(count, bytes(count), bytes(count), bytes(count)));
  TRY(compare(count, bytes(count), bytes(count), bytes(count)));
  TRY(overflow(count, bytes(count), bytes(count), bytes(count)));
  TRY(divide(count, bytes(4 * count), bytes(4 * count), ints(count),
             bytes(4 * count)));
}
