// RUN: %on-each-target nu-cc

void automatic(int n, const int *a, int *b) {
  for (int i = 0; i < n; i++)
    b[i] = a[i] + 3 * a[i + 1];
}

void directed(int n, const int *a, int *b) {
#pragma nu nuwork(64)
  for (int i = 0; i < n; i++)
    b[i] = a[i] - a[i + 1];
}
