// Kernels in C++, and a kernel that another file defines.

// RUN: nu-c++ -O2 -DOTHER -c %s -o %t.o
// RUN: %on-threads %t.o
// RUN: %on-threads %t.o -O0 -g
// RUN: %if opencl %{ nu-c++ -O2 --nu-target=opencl -DOTHER -c %s -o %t.o %}
// RUN: %if opencl %{ %on-device %t.o %}

#include <algorithm>
#include <nu.h>
#include <vector>

struct Line {
  double slope, height, end;
};

#pragma nu kernel
extern "C" void draw(Line line, double *heights);

#ifdef OTHER
void draw(Line line, double *heights) {
  long x = nu_global_id(0);
  heights[x] =
      std::min(line.slope * static_cast<double>(x) + line.height, line.end);
}
#else
#pragma nu kernel
template <typename T, typename Function>
static void transform(T *values, Function function) {
  values[nu_global_id(0)] = function(values[nu_global_id(0)]);
}

template <int Size>
static int findLargest(const std::vector<int> &values) {
  int largest = 0;
  std::vector<int> seen(values.size());
#pragma nu team(values.size() / Size, Size)
  {
#pragma nu local(best)
    int best;
    best = 0;
#pragma nu barrier
#pragma nu atomic
    best = std::max(best, values[nu_global_id(0)]);
    seen[nu_global_id(0)] = 1;
#pragma nu barrier
#pragma nu atomic
    largest = std::max(largest, best);
  }
  return std::count(seen.begin(), seen.end(), 0) == 0 ? largest : -1;
}

int main(int argc, char **) {
  std::vector<double> heights(1000);
#pragma nu call(0, grid(heights.size()), group(16))
  draw({2, 1, 100}, heights.data());

  std::vector<int> values(heights.begin(), heights.end());
#pragma nu call(0, grid(values.size()), group(16))
  transform(values.data(), [&](int value) { return value + argc; });
  return values[10] != 22 || findLargest<8>(values) != 101;
}
#endif
