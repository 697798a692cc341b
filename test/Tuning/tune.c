// Which schedule wins depends on the machine, so that is not checked.
//
// RUN: rm -rf "%t dir" && mkdir "%t dir" && cd "%t dir"
// RUN: clang-22 -O1 %s -o plain && ./plain > expected
// RUN: %nu-cc -O2 %s -o "it's tuned" --nu-tune --nu-tune-seconds=300 2>&1 | FileCheck %s
// CHECK: tune.c:{{.*}} in scale: 100% of the time in nests
// CHECK: tune.c:{{.*}} in scale: i: vectorize({{[0-9]+}}): {{[0-9.]+}}x
// CHECK: without i
// CHECK: the speed of its first schedule
// CHECK: Build with --nu-schedule=it's tuned.nus
//
// The program that is left has no probes, and the file replays.
// RUN: "./it's tuned" | diff expected -
// RUN: not grep -q NU_PROBES "it's tuned"
// RUN: not grep probe "it's tuned.nus"
// RUN: %nu-cc -O2 %s -o again "--nu-schedule=it's tuned.nus" && ./again | diff expected -
//
// A failure leaves no program and no schedule.
// RUN: not %nu-cc -O2 %s -o failed --nu-tune=failed.nus --nu-tune-run='echo sorry >&2; exit 3' 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: error: 'echo sorry >&2; exit 3' failed: status 3
// FAILS-NEXT: sorry
// RUN: not test -e failed && not test -e failed.nus
// RUN: not %nu-cc -O2 %s --nu-tune --nu-tune-run=true 2>&1 | FileCheck %s --check-prefix=IDLE
// IDLE: error: the run reaches no optimised nest
// RUN: not %nu-cc -O2 -c %s --nu-tune 2>&1 | FileCheck %s --check-prefix=OBJECT
// OBJECT: error: '--nu-tune' needs a command that compiles and links
//
// Results that vary by themselves cannot vouch for a schedule.
// RUN: %nu-cc -O2 %s --nu-tune --nu-tune-run='./a.out $$' 2>&1 | FileCheck %s --check-prefix=VARIES
// VARIES: not tuned, since its results differ from one run to the next

#include <stdio.h>
#include <stdlib.h>

enum { Count = 50000 };

__attribute__((noinline)) void scale(int n, double factor, double *a,
                                     double *negatives) {
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < n / 1000; k++)
      a[i] = (a[i] + 1) * factor;
    // The check of the results must not look here.
    if (a[i] < 0)
      negatives[i] = a[i];
  }
}

int main(int argc, char **argv) {
  static double a[Count];
  scale(Count, argc > 1 ? strtod(argv[1], NULL) : 0.1, a, NULL);
  printf("%a\n", a[Count - 1]);
  return 0;
}
