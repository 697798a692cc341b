double bias = 1;
static const double weights[] = {0.25, 0.5};

static double weigh(double x, int which) { return weights[which] * x; }

double mix(double x, double y) { return weigh(x, 0) + weigh(y, 1) + bias; }

struct Triple {
  double x, y, z;
};

struct Triple spread(double x) { return (struct Triple){x, -x, mix(x, 3)}; }
