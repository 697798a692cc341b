// C++ reaches records through constructors, references, methods and range-for.
//
// RUN: clang++-22 -ffp-contract=off %s -o %t.clang && %t.clang > %t.expected
// RUN: nu-c++ -ffp-contract=off %s -o %t && %t | diff %t.expected -
// RUN: nu-c++ -ffp-contract=off -O2 %s -o %t && %t | diff %t.expected -
// RUN: nu-c++ -g -S -emit-llvm %s -o - | opt -S -passes=verify | FileCheck %s
// CHECK: @_ZN5model9particlesE.aos_to_soa.8 = {{.*}} [1000 x double]

#include <algorithm>
#include <cstdio>

struct Vector {
  double x, y, z;

  Vector &operator+=(const Vector &other) {
    x += other.x;
    y += other.y;
    z += other.z;
    return *this;
  }
  [[nodiscard]] double square() const { return x * x + y * y + z * z; }
};

static Vector operator*(double factor, const Vector &v) {
  return {factor * v.x, factor * v.y, factor * v.z};
}
static Vector operator-(Vector a, Vector b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

struct Tagged {
  int id = 3;
};

struct Particle : Tagged {
  Vector at, speed;
  long double energy;
  bool isOn;
};

namespace model {
#pragma nu aos_to_soa(particles)
Particle particles[1000];
} // namespace model

using model::particles;

template <int Count>
double alternate() {
#pragma nu aos_to_soa(sums)
  Vector sums[Count] = {};
  for (int i = 1; i < Count; i++)
    sums[i] = particles[i].at - sums[i - 1];
#pragma nu aos_to_soa(kept)
  static Vector kept[Count];
  kept[2] += sums[Count - 1];
  return kept[2].square();
}

int main() {
  int count = 0;
  for (Particle &each : particles) {
    each.at = {1.0 * count, 2.0 * count, 0.5};
    each.speed.x = count;
    each.energy = count / 3.0L;
    each.isOn = ++count % 2;
  }
  for (Particle *p = particles + 998; p > particles; p -= 2) {
    p->at += 0.5 * p[1].speed;
    p->speed.y = std::max(p->at.x, 7.0);
  }
  std::swap(particles[1], particles[2]);
  std::for_each(particles, particles + 5, [](const Particle &p) {
    std::printf("%d %a %a %La %d\n", p.id, p.at.square(), p.speed.y, p.energy,
                p.isOn);
  });
  std::printf("%a\n", alternate<7>());
}
