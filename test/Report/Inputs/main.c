#include <stdio.h>

enum { Size = 400 };
static double a[Size][Size];

void scale_(const int *n, double *a);

int main(void) {
  for (int i = 0; i < 2; i++)
    printf("</pre><script>document.title = 'run'</script> & $rows %d\n", i);
  int n = Size;
  for (int step = 0; step < 3; step++)
    scale_(&n, a[0]);
  // By far the longest, whatever else the machine does.
  double x = 0.5;
  for (int i = 1; i < Size; i++)
    for (int j = 0; j < 200000; j++)
      x = 3.9 * x * (1 - x);
  return x < 0;
}
