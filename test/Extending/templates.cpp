// Templates find methods and the instances of C++ templates by their own names.
//
// RUN: nu-c++ -c %s -o %t.o --nu-load=%S/Inputs/definitions.nus --nu-report \
// RUN:   2>&1 | FileCheck %s

namespace grid {
template <typename T>
struct Field {
  template <int Steps>
  void sweep(int n, const T *from) {
    for (int t = 0; t < Steps; t++)
      // CHECK: :[[@LINE+1]]:7: remark: as directed: banded(from)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          cells[i * n + j] += from[j * n + i];
  }
  T *cells;
};
} // namespace grid

// It has too few parameters for the template.
// CHECK-NOT: as directed
void sweepOnce(grid::Field<float> *fields) {
  for (int i = 0; i < 2; i++)
    fields[i].sweep<3>(fields[i].cells[0], fields[i + 1].cells);
}
