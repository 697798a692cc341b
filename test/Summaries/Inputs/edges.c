// Periodic boundaries, as a helper in a file of its own.

void wrapEdges(int n, double *u) {
  u[0] = u[n - 2];
  u[n - 1] = u[1];
}
