// Repeatable inputs, and hashes of the bits of results.

#ifndef NU_TEST_CXX_CHECKS_H
#define NU_TEST_CXX_CHECKS_H

#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <vector>

inline uint64_t randomState = 1;

template <typename T>
T randomValue() {
  if constexpr (std::is_floating_point_v<T>) {
    randomState = randomState * 6364136223846793005U + 1442695040888963407U;
    return static_cast<T>(static_cast<int64_t>(randomState)) * T(0x1p-63);
  } else {
    using Part = T::value_type;
    return {randomValue<Part>(), randomValue<Part>()};
  }
}

template <typename T>
std::vector<T> randomValues(size_t count) {
  std::vector<T> values(count);
  for (T &value : values)
    value = randomValue<T>();
  return values;
}

template <typename T>
void show(const std::vector<T> &values) {
  uint64_t hash = 0;
  for (T value : values)
    for (double part : {std::real(value), std::imag(value)})
      hash = std::rotl(hash, 7) ^
             (std::isnan(part) ? 1 : std::bit_cast<uint64_t>(part));
  printf("%016llx\n", static_cast<unsigned long long>(hash));
}

#endif // NU_TEST_CXX_CHECKS_H
