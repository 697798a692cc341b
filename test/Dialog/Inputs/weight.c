double bias = 1;

double weight(double x) { return x * x + bias; }
