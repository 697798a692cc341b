// The report says once, in the order of the lines, what kept a nest from being
// raised.
//
// RUN: nu-cc -O2 -c %s -o %t.o --nu-report 2>&1 \
// RUN:   | grep "left as written" | FileCheck %s --implicit-check-not=remark

#include <errno.h>
#include <math.h>

void log_value(double);

void opaqueCall(int n, double *a) {
  // CHECK: refusals.c:[[#@LINE+1]]:3: remark: left as written: it calls 'log_value' (line [[#@LINE+3]])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      log_value(a[j]);
}

void volatileAccess(int n, volatile double *a) {
  // CHECK: :[[#@LINE+1]]:3: remark: left as written: it has a volatile access
  for (int i = 0; i < n; i++)
    a[i] = 0;
}

void atomicAccess(int n, _Atomic int *total) {
  // CHECK: :[[#@LINE+1]]:3: remark: left as written: it has an atomic operation
  for (int i = 0; i < n; i++)
    *total += i;
}

struct __attribute__((packed)) Packed {
  char tag;
  double value;
};

void misaligned(int n, struct Packed *p) {
  // CHECK: :[[#@LINE+1]]:3: remark: left as written: it has a misaligned access
  for (int i = 0; i < n; i++)
    p[i].value = 0;
}

void rowPointers(int n, double **rows, const int *order) {
  // CHECK: :[[#@LINE+1]]:3: remark: left as written: the pointer 'rows[]' cannot be read ahead of it
  for (int i = 0; i < n; i++)
    rows[order[i]][0] = 0;
}

void swaps(int n, double *a, double *b) {
  // CHECK: :[[#@LINE+1]]:3: remark: left as written: the pointer '{{a|b}}' moves from one array to another
  for (int i = 0; i < n; i++) {
    a[i] = b[i];
    double *t = a;
    a = b, b = t;
  }
}

int earlyExit(int n, double *a) {
  // CHECK: :[[#@LINE+1]]:3: remark: left as written: it can be left early (line [[#@LINE+2]])
  for (int i = 0; i < n; i++)
    if (a[i] < 0)
      return i;
  return -1;
}

void notCounted(double *a) {
  // CHECK: :[[#@LINE+1]]:3: remark: left as written: its number of iterations is not known when it starts
  while (*a > 1)
    *a /= 2;
}

void wideType(int n, long double *a) {
  // CHECK: :[[#@LINE+1]]:3: remark: left as written: it computes with the type '{{.*}}'
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}

void readsErrno(int n, double *a) {
  errno = 0;
  // CHECK: :[[#@LINE+1]]:3: remark: left as written: it uses 'errno'
  for (int i = 0; i < n; i++)
    a[i] = log(a[i]) + errno;
}

void strict(int n, double *a) {
#pragma STDC FENV_ACCESS ON
  // CHECK: :[[#@LINE+1]]:3: remark: left as written: its function uses strict floating point
  for (int i = 0; i < n; i++)
    a[i] /= 3;
}

#define TWICE(loop) loop loop
void deep(int n, double *a) {
  // CHECK: :[[#@LINE+1]]:{{[0-9]+}}: remark: left as written: it is more than 10 loops deep
  TWICE(TWICE(TWICE(TWICE(for (int i = 0; i < n; i++)))))
  log1p(*a);
}
