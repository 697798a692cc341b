//===- Arguments.h - Arguments, as compiled code takes them ---------------===//

#ifndef NU_PYTHON_NATIVE_ARGUMENTS_H
#define NU_PYTHON_NATIVE_ARGUMENTS_H

#include "NumPy.h"

#include <memory_resource>
#include <vector>

namespace nu {

/// How much compiled code may take for granted about an array.
struct Layout {
  explicit Layout(const numpy::Array &array);

  /// An extent that is compiled in as a constant, or zero.
  static int64_t getFixedExtent(const numpy::Array &array, int axis);

  /// 'C' or 'F' for an array without gaps, 'R' for rows without gaps, 'A' for
  /// any strides, and '?' for one that is not aligned.
  char order;
};

class Arguments {
public:
  Arguments();

  /// Returns false after setting an exception.
  bool add(PyObject *argument, int depth = 0);

  /// Whether one of the `written` arrays shares addresses with another array.
  bool mayOverlap(PyObject *written) const;
  /// The argument whose memory holds `address`, or null.
  numpy::Array *findOwner(int64_t address) const;

private:
  void addArray(numpy::Array &array);
  void addNumber(int64_t type, const void *data, size_t bytes);

  alignas(int64_t) char space[4096];
  std::pmr::monotonic_buffer_resource memory{space, sizeof space};

public:
  /// Equal keys are served by the same code.
  std::pmr::vector<int64_t> key{&memory};
  /// Two for a number. For an array, its address, shape, and strides in
  /// elements.
  std::pmr::vector<int64_t> words{&memory};
  std::pmr::vector<numpy::Array *> arrays{&memory};
  /// The objects whose addresses are in the key.
  std::pmr::vector<PyObject *> identities{&memory};
};

} // namespace nu

#endif // NU_PYTHON_NATIVE_ARGUMENTS_H
