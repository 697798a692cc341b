#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void shorten(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (a[i][j] > a[i][k] + a[k][j])
          a[i][j] = a[i][k] + a[k][j];
}

int main(int argc, char **argv) {
  enum { Size = 203 };
  static double a[Size][Size];
  for (int i = 0; i < Size * Size; i++)
    a[i / Size][i % Size] = rand() % 1000 / 7.0;
  a[5][5] = argc > 1 ? atof(argv[1]) : 0;
  shorten(Size, a);
  for (int i = 0; i < Size * Size; i++)
    printf("%a\n", a[i / Size][i % Size]);
  return 0;
}
