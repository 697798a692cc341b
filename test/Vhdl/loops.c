// RUN: %python %S/Inputs/same_as_c.py %s %t | FileCheck %s
// RUN: nu-cc --emit=vhdl %s -o %t/loops.vhd 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: FileCheck %s --check-prefix=PORTS < %t/loops.vhd
// A bench also runs by itself, and the file is VHDL-2008 as well.
// RUN: cd %t && ghdl -a --std=08 loops.vhd
// RUN: ghdl -r --std=08 recur_tb -gn=37 -grandom_seed=5 | FileCheck %s --check-prefix=ALONE
// ALONE: passed: 36 iterations

#include <stdint.h>

// The window and the weights are kept in registers.
// PORTS: entity filter is
// PORTS: w_read_address
// PORTS: x_read_address
// PORTS-NOT: read2
// PORTS: y_write_enable : out std_logic);
// CHECK: filter: as in C, 1 cycles each
// REPORT: loops.c:[[# @LINE + 2]]:3: remark: circuit 'filter': interval 1, latency {{[2-9]}}
void filter(int n, const int16_t *w, const int16_t *x, int16_t *y) {
  for (int i = 3; i < n; i++) {
    int sum = 0;
    for (int tap = 0; tap < 4; tap++)
      sum += w[tap] * x[i - tap];
    y[i] = sum >> 9;
  }
}

// CHECK: update: as in C, 1 cycles each
int update(unsigned n, int limit, int *a, const int *b) {
  int count = 0;
  for (unsigned i = 0; i < n; i++)
    if (a[i] > limit) {
      a[i] = b[i + 1];
      count++;
    } else if (b[i] < 0) {
      a[i] = -a[i];
    }
  return count;
}

// CHECK: recur: as in C, 1 cycles each
void recur(int n, int gain, const int *x, int *y) {
  for (int i = 1; i < n; i++)
    y[i] = (gain * y[i - 1] >> 12) + x[i];
}

// Two products do not fit one stage, unless there are two iterations' time.
// CHECK: square: as in C, 2 cycles each
// REPORT: circuit 'square': interval 2
void square(int n, const unsigned *x, unsigned *y) {
  for (int i = 0; i < n; i++)
    y[i] = y[i - 1] * y[i - 1] * x[i] + 1;
}

// CHECK: alternate: as in C, 1 cycles each
void alternate(int n, const unsigned *x, unsigned *y) {
  for (int i = 0; i < n; i++)
    y[i] = y[i - 2] * y[i - 2] * x[i] + 1;
}

// A store that may not happen leaves the cell to the next iteration.
// CHECK: clip: as in C, 1 cycles each
void clip(long n, int16_t *a) {
  for (long i = n - 1; i >= 0; i--)
    if (a[i] > a[i + 1])
      a[i] = a[i + 1] + 40;
}

// CHECK: bubble: as in C, 1 cycles each
void bubble(int n, int *a) {
  for (int i = 0; i < n; i++)
    if (a[i] > a[i + 1]) {
      int larger = a[i];
      a[i] = a[i + 1];
      a[i + 1] = larger;
    }
}

// CHECK: pairs: as in C, 1 cycles each
void pairs(int n, uint8_t *a, long *total) {
  for (int i = -4; i < n; i += 3) {
    a[2 * i] = a[2 * i + 1] + a[2 * i - 6];
    *total += a[2 * i] * i;
  }
}

// CHECK: echo: as in C, 1 cycles each
void echo(int n, int *a) {
  for (int i = 0; i < n; i++)
    a[i] += a[i - 40] / 3;
}

// Unknown distances go through the memory, one iteration after another.
// CHECK: slide: as in C, 2 cycles each
void slide(int n, int k, int *a) {
  for (int i = 0; i < n; i++)
    a[i + k] = a[i] + 1;
}

// CHECK: mirror: as in C, {{[2-4]}} cycles each
void mirror(int n, int *a) {
  for (int i = 0; i < n; i++) {
    a[n - i] += a[i] ^ a[7];
    a[2 * i] = i;
  }
}

// CHECK: wild_bits: as in C, 1 cycles each
void wild_bits(int n, const unsigned *a, const int8_t *b, long *c,
               unsigned *d) {
  for (int i = 0; i < n; i++) {
    if (b[i] > 0)
      d[i] = a[i] % b[i] + a[i] / b[i] + (a[i] >> (b[i] & 31));
    c[i] = (a[i] < d[i] ? c[i] % 7 : c[i] >> (b[i] & 63)) ^ 0x123456789abcdef;
  }
}
