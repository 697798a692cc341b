// A loop outside the class gets an error at its line, and no file.

// RUN: rm -f %t.vhd
// DEFINE: %{refuse} = not nu-cc -O2 --emit=vhdl %s -o %t.vhd
// RUN: %{refuse} -DCASE=0 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: %{refuse} -DCASE=1 2>&1 | FileCheck %s --check-prefix=DEEP
// RUN: %{refuse} -DCASE=2 2>&1 | FileCheck %s --check-prefix=INDIRECT
// RUN: %{refuse} -DCASE=3 2>&1 | FileCheck %s --check-prefix=CALL
// RUN: %{refuse} -DCASE=4 2>&1 | FileCheck %s --check-prefix=WHILE
// RUN: %{refuse} -DCASE=5 2>&1 | FileCheck %s --check-prefix=STEP
// RUN: %{refuse} -DCASE=6 2>&1 | FileCheck %s --check-prefix=DIRECTIVE
// RUN: %{refuse} -DCASE=7 2>&1 | FileCheck %s --check-prefix=BREAK
// RUN: %{refuse} -DCASE=8 2>&1 | FileCheck %s --check-prefix=SPLIT
// RUN: not test -e %t.vhd
// NONE: error: there is no loop to make a circuit of

int unknown(int value);

void outside(int n, int step, int *a, const int *b) {
#if CASE == 1
  for (int i = 0; i < n; i++)
    // DEEP: refusals.c:[[@LINE+1]]:5: error: cannot make a circuit of this loop: it is more than one loop deep
    for (int j = 0; j < n; j++)
      a[i] += b[j];
#elif CASE == 2
  for (int i = 0; i < n; i++)
    // INDIRECT: refusals.c:[[@LINE+1]]:{{.*}} the subscript of {{.*}} is not affine
    a[b[i]] = i;
#elif CASE == 3
  for (int i = 0; i < n; i++)
    // CALL: refusals.c:[[@LINE+1]]:{{.*}} cannot make a circuit of this loop: {{.*}}'unknown'
    a[i] = unknown(b[i]);
#elif CASE == 4
  // WHILE: refusals.c:{{[0-9]+}}:{{.*}} cannot make a circuit of this loop
  while (a[0] > 1)
    a[0] = a[0] % 2 ? 3 * a[0] + 1 : a[0] / 2;
#elif CASE == 5
  // STEP: refusals.c:[[@LINE+1]]:{{.*}} cannot make a circuit of this loop: {{.*}}step
  for (int i = 0; i < n; i += step)
    a[i] = 0;
#elif CASE == 6
  // DIRECTIVE: refusals.c:{{.*}} 'dmine' does not apply to circuits
#pragma nu dmine(2)
  for (int i = 0; i < n; i++)
    a[i] = 0;
#elif CASE == 7
  // BREAK: refusals.c:{{[0-9]+}}:{{.*}} cannot make a circuit of this loop
  for (int i = 0; i < n; i++) {
    if (b[i] < 0)
      break;
    a[i] = b[i];
  }
#elif CASE == 8
  int *ahead = step ? a + 3 : a + 1;
  // SPLIT: refusals.c:[[@LINE+1]]:3: error: {{.*}} two of its pointers may lead into 'a'
  for (int i = 0; i < n; i++)
    ahead[i] = 2 * a[i];
#endif
}
