// Checks the two functions that each interface's test defines.

void automatic(int n, const int *a, int *b);
void directed(int n, const int *a, int *b);

enum { Size = 1000000 };
static int a[Size + 1], b[Size + 1], c[Size + 1];

int main(void) {
  for (int i = 0; i <= Size; i++)
    a[i] = i % 1001;
  automatic(Size, a, b);
  directed(Size, a, c);
  for (int i = 0; i < Size; i++)
    if (b[i] != a[i] + 3 * a[i + 1] || c[i] != a[i] - a[i + 1])
      return 1;
  return 0;
}
