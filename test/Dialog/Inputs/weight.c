double weight(double x) { return x * x + 1; }
