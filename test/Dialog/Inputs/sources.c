struct Mesh {
  int *owners, *neighbours;
};
int order[4096] = {3, 1, 2};
int calls;
double lookUp(double x);

void spread(int n, double *restrict a, double *restrict b, struct Mesh *mesh) {
  const int *cells = mesh->owners;
  for (int i = 0; i < n; i++)
    a[cells[i]] += b[i] / (b[i] + 1);
}

void permute(int n, double *restrict a, double *restrict b) {
  for (int i = 0; i < n; i++)
    a[order[i]] += b[i] / (b[i] + 1);
}

__attribute__((noinline)) double scale(double x) { return 2 * x; }
__attribute__((noinline)) double weigh(double x) { return lookUp(scale(x)); }

void weighAll(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] = weigh(a[i]);
}
