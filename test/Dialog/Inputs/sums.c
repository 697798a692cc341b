double first(int n, const double *a) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i]; // ESCAPE
  return sum;
}

double second(int n, const double *a) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += a[i] * a[i];
  return total;
}
