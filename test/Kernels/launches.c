// Launches at the edges of what the host can know.

// RUN: %on-threads -lnurt -fno-math-errno
// RUN: not %t.cpu large 2>&1 | FileCheck %s --check-prefix=LARGE
// RUN: %t.cpu rounding
// RUN: %if opencl %{ %on-device -fno-math-errno %}
// RUN: %if opencl %{ not %t.opencl large 2>&1 | FileCheck %s --check-prefix=LARGE %}
// RUN: %if opencl %{ not %t.opencl rounding 2>&1 | FileCheck %s --check-prefix=ROUNDING %}
// RUN: %if opencl %{ %on-device --nu-target=opencl,cpu && %t.opencl rounding %}
// RUN: %if libdevice %{ nu-cc -O1 -fno-math-errno --nu-target=cuda -S -emit-llvm %s -o - | FileCheck %s --check-prefix=PTX %}

// LARGE: nu: error: the kernel at launches.c:{{.*}} has more than 1024 work-items in a group
// ROUNDING: nu: error: the kernel at launches.c:{{.*}} is launched under a rounding or flush mode that devices lack
// PTX-DAG: atom.{{[a-z.]*}}cas.b32
// Only the exact loop of libdevice's fmod has this.
// PTX-DAG: div.approx.f32

#include "Inputs/checks.h"

#include <fenv.h>
#include <math.h>
#include <sys/mman.h>

static void waitForAll(void) {
#pragma nu globalbarrier
}

static void waitInDifferentPlaces(void) {
  int first[16], second[16], third[16];
#pragma nu team(4, 4)
  {
    long i = nu_global_id(0);
    if (i < 6) {
      first[i] = 1;
      waitForAll();
      second[i] = first[15 - i] + 10;
    } else {
      first[i] = 2;
      waitForAll();
      second[i] = first[15 - i] * 3;
    }
    waitForAll();
    third[i] = second[15 - i];
  }
  EXPECT(third[0] == 3 && third[8] == 6 && third[15] == 12);
}

#pragma nu kernel
void mark(const unsigned *keys, int *seen) {
  seen[keys[nu_global_id(0)] & 0xffffff] = 1;
}

__attribute__((noinline)) void markThenStore(int *seen, int *unrelated) {
  unsigned keys[4] = {1, 2, 3, 4};
#pragma nu call(NuDefaultDevice, grid(4), group(4))
  mark(keys, seen);
  *unrelated = 77;
}

static void overshootIntoResident(void) {
  NuResident *buffer = nu_buffer_create(1 << 20);
  // The system maps it right below the buffer.
  int *seen = allocate(1 << 20), *cell = nu_buffer_write(buffer, 0, 4);
  markThenStore(seen, cell);
  EXPECT(seen[4] == 1 && *(const int *)nu_buffer_read(buffer, 0, 4) == 77);
}

int owns[1 << 16];

__attribute__((noinline)) void countOwned(int *counts) {
#pragma nu team(1 << 10, 64)
  {
    if (owns[nu_global_id(0)])
      counts[nu_global_id(0)] += 1;
  }
}

static void passShiftedPointer(void) {
  enum { First = 30000, Bytes = 1 << 16 };
  char *pages = mmap(0, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int *slab = (int *)(pages + (1 << 19));
  mprotect(slab, Bytes, PROT_READ | PROT_WRITE);
  owns[First + 5] = 1;
  countOwned(slab - First);
  EXPECT(slab[5] == 1);
}

/// Neither size is the array's.
__attribute__((noinline)) void countKeys(const int *restrict keys,
                                         int least[static 2], int wrong[2]) {
  for (int i = 0; i < 4; ++i) {
#pragma nu atomic
    wrong[keys[i]]++;
  }
#pragma nu parallel
  for (int i = 0; i < 4; ++i) {
#pragma nu atomic
    least[keys[i]]++;
  }
}

static void computeExactly(void) {
  float values[4] = {-1e10F, 3.1F, 0x1p-140F, 0x1p-140F}, remainder;
#pragma nu team(1, 1)
  {
    remainder = fmodf(values[0], values[1]);
#pragma nu atomic
    values[2] += values[3];
  }
  EXPECT(remainder == fmodf(values[0], values[1]) && values[2] == 0x1p-139F);
}

int main(int count, char **arguments) {
  const char *variant = count > 1 ? arguments[1] : "";
  float quotient[2] = {1, 3};
  fesetround(*variant == 'r' ? FE_DOWNWARD : FE_TONEAREST);
#pragma nu team(1, *variant == 'l' ? 2048 : 1)
  {
    quotient[0] /= quotient[1];
  }
  fesetround(FE_TONEAREST);
  EXPECT(quotient[0] == (*variant == 'r' ? 0x1.555554p-2F : 0x1.555556p-2F));

  waitInDifferentPlaces();
  overshootIntoResident();
  passShiftedPointer();
  int keys[4] = {0, 1, 2, 3}, least[4] = {0}, wrong[4] = {0};
  countKeys(keys, least, wrong);
  EXPECT(least[3] == 1 && wrong[3] == 1);
  computeExactly();
}
