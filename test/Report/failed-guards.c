// A run tells which guards failed, and why: at once under NU_STATS=2, and in
// the page if the program was built for a profile.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: nu-cc -O2 %s -o plain && env NU_STATS=2 ./plain 2>&1 | sort -t: -k2n \
// RUN:   | FileCheck %s --implicit-check-not=remark
// RUN: env NU_STATS=1 ./plain 2>&1 | not grep remark
// RUN: not grep -F %S plain
//
// RUN: nu-cc -O2 --nu-sarif=logs --nu-profile %s -o timed && ./timed && ./timed
// RUN: nu-report logs --profile nu.profile -o report.html
// RUN: FileCheck %s --check-prefix=PAGE < report.html
// PAGE-DAG: <td>optimised, but 80% of its runs were as written</td>
// PAGE-DAG: <dt>Ran as written</dt><dd>4 of 10 times: &#x27;from&#x27; and &#x27;to&#x27; overlap</dd>
// PAGE-DAG: <dd>2 of 10 times: the rows of &#x27;to&#x27; run into each other</dd>
// PAGE-DAG: <dd>2 of 10 times: its sizes are too small to gain</dd>

enum { Side = 300 };
static double first[Side * Side], second[Side * Side];

// CHECK: fallbacks=5{{ }}
__attribute__((noinline)) void turn(int n, int stride, const double *from,
                                    double *to) {
  // CHECK-DAG: {{^}}failed-guards.c:[[@LINE+2]]:3: remark: ran as written 2 times: 'from' and 'to' overlap
  // CHECK-DAG: :[[@LINE+1]]:3: remark: ran as written 1 time: the rows of 'to' run into each other
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i * stride + j] = from[j * n + i];
}

__attribute__((noinline)) void pack(int n, int weight, double *best) {
  // CHECK-DAG: :[[@LINE+1]]:3: remark: ran as written 1 time: it needs {{.*}}weight >= 0
  for (int room = n; room >= 10; room--)
    best[room] = best[room - weight] / 3 + 1;
}

__attribute__((noinline)) void wrap(int n, unsigned from, double *a) {
  // CHECK-DAG: :[[@LINE+1]]:3: remark: ran as written 1 time: an index would wrap
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      first[i * n + j] = a[(unsigned short)(from + j * n + i)];
}

int main(void) {
  volatile int n = Side;
  turn(n, n, first, second);
  turn(n, n, first, first);
  turn(n, n, second, second);
  turn(n, n - 1, first, second);
  turn(n / 100, n, first, second);
  pack(n * 200, 1 - n / 100, first);
  wrap(n, n, second);
  return 0;
}
