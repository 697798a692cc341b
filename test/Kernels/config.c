// Config variables, in two objects that link without Nu's libraries.

// RUN: nu-cc -Wall -Werror -pedantic -c %s -o %t.o
// RUN: nu-cc -O2 -DOTHER -c %s -o %t.other.o
// RUN: clang %t.o %t.other.o -o %t.exe

// RUN: %t.exe | FileCheck %s --check-prefix=DEFAULTS
// DEFAULTS: w=1024,1024 cutoff=2.5 devices=0 verbose=0 out=a.txt rest:{{$}}

// RUN: %t.exe -w20480 --cutoff=80 in --eff-ndevs 1 --verbose -x --out o --outer -- -w1 --help | FileCheck %s
// CHECK: w=20480,20480 cutoff=80 devices=1 verbose=1 out=o rest: in -x --outer -- -w1 --help{{$}}

// RUN: %t.exe -w -2147483648 --verbose --verbose=false --cutoff -1e3 --out= | FileCheck %s --check-prefix=LATER
// LATER: w=-2147483648,-2147483648 cutoff=-1000 devices=0 verbose=0 out= rest:{{$}}

// RUN: %t.exe -w1 --help | FileCheck %s --check-prefix=HELP --implicit-check-not=rest
// HELP: Options of {{.*}}exe:
// HELP-NEXT: -w an integer of 32 bits (default: 1024)
// HELP-NEXT: --cutoff a number (default: 2.5)
// HELP-NEXT: --eff-ndevs an unsigned integer of 8 bits (default: 0)
// HELP-NEXT: --verbose true or false (default: false)
// HELP-NEXT: --out text (default: a.txt)

// RUN: not %t.exe -w12x 2> %t.errors
// RUN: not %t.exe -w2147483648 2>> %t.errors
// RUN: not %t.exe --eff-ndevs=256 2>> %t.errors
// RUN: not %t.exe --eff-ndevs=-1 2>> %t.errors
// RUN: not %t.exe --verbose=2 2>> %t.errors
// RUN: not %t.exe --cutoff= 2>> %t.errors
// RUN: not %t.exe --cutoff=1e39 2>> %t.errors
// RUN: not %t.exe --cutoff 2>> %t.errors
// RUN: FileCheck %s --check-prefix=BAD < %t.errors
// BAD: nu: error: -w takes an integer of 32 bits, not '12x'
// BAD-NEXT: not '2147483648'
// BAD-NEXT: --eff-ndevs takes an unsigned integer of 8 bits, not '256'
// BAD-NEXT: not '-1'
// BAD-NEXT: --verbose takes true or false, not '2'
// BAD-NEXT: --cutoff takes a number, not ''
// BAD-NEXT: --cutoff takes a number, not '1e39'
// BAD-NEXT: --cutoff needs a value: a number

#include <stdbool.h>
#include <stdio.h>

#ifdef OTHER
#pragma nu config("w")
long otherWidth = 1024;
#else
extern long otherWidth;

#pragma nu config("w")
static int width = 1024;
#pragma nu config("cutoff")
static float cutoff = 2.5F;
#pragma nu config("eff-ndevs")
static unsigned char devices;
#pragma nu config("verbose")
bool verbose;
#pragma nu config("out")
static const char *out = "a.txt";

int main(int argc, char **argv) {
  printf("w=%d,%ld cutoff=%g devices=%d verbose=%d out=%s rest:", width,
         otherWidth, cutoff, devices, verbose, out);
  for (int index = 1; index < argc; ++index)
    printf(" %s", argv[index]);
  puts("");
  return argv[argc] != NULL;
}
#endif
