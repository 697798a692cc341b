// particles/gravity.c, with range-for and a class of vectors.

#include "grids.h"

#include <array>
#include <cmath>
#include <numeric>
#include <span>

namespace {
struct Vector : std::array<double, 3> {
  void add(double factor, const Vector &other) {
    for (size_t d = 0; d < size(); ++d)
      (*this)[d] += factor * other[d];
  }
  Vector operator-(const Vector &other) const {
    Vector difference;
    std::transform(begin(), end(), other.begin(), difference.begin(),
                   std::minus());
    return difference;
  }
};

struct Body {
  Vector position, velocity;
  double mass;
};
} // namespace

[[gnu::noinline]] static void advance(int steps, double dt,
                                      std::span<Body> bodies) {
  for (int step = 0; step < steps; ++step) {
    for (Body &body : bodies) {
      Vector pull{};
      for (const Body &other : bodies) {
        Vector d = other.position - body.position;
        double r2 = std::inner_product(d.begin(), d.end(), d.begin(), 1e-4);
        pull.add(other.mass / (r2 * std::sqrt(r2)), d);
      }
      body.velocity.add(dt, pull);
    }
    for (Body &body : bodies)
      body.position.add(dt, body.velocity);
  }
}

void benchmark() {
  int steps = extent(4, 3), n = extent(4000, 211);
  std::span bodies(reinterpret_cast<Body *>(randomDoubles(7 * n)), n);
  startTimer();
  advance(steps, 1e-4, bodies);
  stopTimer();
}
