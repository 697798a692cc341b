// Errors and the report go to one log for each source, which nu-report reads.
//
// RUN: rm -rf %t && mkdir -p %t/empty
// RUN: not nu-cc -O2 --nu-sarif=%t/logs -DREFUSED -c %s -o %t.o
// RUN: cat %t/logs/*.sarif | FileCheck %s --check-prefixes=ERROR,CHECK
// RUN: nu-cc -O2 --nu-sarif=%t/logs -c %s -o %t.o
// RUN: cat %t/logs/*.sarif | FileCheck %s --implicit-check-not='"error"'
// RUN: nu-report %t/logs -o %t/report.html
// RUN: grep "1 of 1 are optimised" %t/report.html
//
// Lines that end with CR alone are counted as clang counts them.
// RUN: tr '\n' '\r' < %s > %t/returns.c
// RUN: nu-cc -O2 --nu-sarif=%t/returns -c %t/returns.c -o %t.o
// RUN: cat %t/returns/*.sarif | FileCheck %s
//
// RUN: not nu-report %t/empty 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: nu-report: error: no logs in
// RUN: not nu-report %t/logs --profile %s 2>&1 | FileCheck %s --check-prefix=PROFILE
// PROFILE: sarif.c:1: expected nanoseconds, runs and a nest
// RUN: %python -c 'print(10**400, 1, "nest")' > %t/huge
// RUN: not nu-report %t/logs --profile %t/huge 2>&1 | grep 'huge:1: expected'
//
// DEFINE: %{damage} = cat %t/logs/*.sarif | sed -E
// DEFINE: %{refused} = > %t/empty/a.sarif && not nu-report %t/empty 2>&1 \
// DEFINE:   | grep "a.sarif' is not a log of Nu's"
// RUN: %{damage} 's/("startLine": *)[0-9]+/\1null/' %{refused}
// RUN: %{damage} 's/("startLine": *)[0-9]+/\11.5/' %{refused}
// RUN: %{damage} 's/("dependences": *)"/\1[], "other": "/' %{refused}
// RUN: %{damage} 's/("text": *")/\1\\ud800/' %{refused}
// RUN: %python -c 'print("[" * 100000)' %{refused}
//
// RUN: not nu-cc -O2 --nu-sarif=%s/logs -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=FOLDER
// FOLDER: error: {{.*}}Not a directory

#ifdef REFUSED
void scan(int n, double *a) {
#pragma nu parallel
  // ERROR: "level": "error"
  // ERROR: "uri": "file:///{{.*}}/sarif.c"
  // ERROR: "startLine": [[#@LINE+4]]
  // ERROR: "text": "cannot apply 'parallel' to loop 'i'"
  // ERROR: "relatedLocations"
  // ERROR: "text": "iteration (i=1) writes a[1], which
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1];
}
#endif

void twice(int n, double a[][100]) {
  // CHECK: "level": "note"
  // CHECK: "endLine": [[#@LINE+7]]
  // CHECK: "text": "  for (int j = 0; j < 100; j++)\n
  // CHECK: "text": "optimised: {{.*}}\nschedule:
  // CHECK: "ruleId": "optimised"
  // CHECK: "version": "2.1.0"
  for (int j = 0; j < 100; j++)
    for (int i = 0; i < n; i++)
      a[i][j] *= 2;
}
