// Ports that are no variable of the user's say what they mean.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: nu-cc --emit=vhdl %s -o ports.vhd 2>&1 | FileCheck %s
// RUN: ghdl -a ports.vhd
// RUN: ghdl -r ramp_tb -glow=4 -ghigh=9 | grep 'passed: 5 iterations'
// RUN: not ghdl -r ramp_tb -glow=200 -ghigh=9 2>&1 | grep 'does not hold for these inputs'
// RUN: ghdl -r clear_tb -glast_minus_a_over_4=7 | grep 'passed: 7 iterations'

// CHECK: ports.c:[[@LINE+2]]:{{.*}} warning: {{.*}} is its input 'arg{{[0-9]}}'
void fill(int n, int bits, int *a) {
  for (int i = 0; i < (n ^ bits); i++)
    a[i] = 0;
}

// CHECK: circuit 'ramp': {{.*}} its results hold only if the output 'invalid' is 0
void ramp(unsigned char low, unsigned char high, int *a) {
  for (unsigned char level = low; level != high; level++)
    *a++ = level;
}

void clear(int *a, const int *last) {
  while (a != last)
    *a++ = 0;
}
