//===- NumPy.h - The part of NumPy's C API that Nu uses -------------------===//
//
// These layouts and table slots are the same in NumPy 1 and 2, so the extension
// builds without NumPy's headers and runs with either.
//
//===----------------------------------------------------------------------===//

#ifndef NU_PYTHON_NATIVE_NUMPY_H
#define NU_PYTHON_NATIVE_NUMPY_H

#include <Python.h>

#include <cstdint>

namespace nu::numpy {

struct Descriptor {
  PyObject head;
  PyTypeObject *scalarType;
  char kind, character, byteOrder, flags;
  int number;

  /// One for the types that Nu refuses.
  int64_t getSize() const {
    constexpr int sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 8, 8, 4, 8, 1, 8, 16};
    return number >= 0 && number < 16 ? sizes[number] : 1;
  }
};

struct Array {
  PyObject head;
  char *data;
  int rank;
  int64_t *shape;
  int64_t *strides;
  PyObject *base;
  Descriptor *descriptor;
  int flags;
};

enum ArrayFlag : uint16_t {
  CContiguous = 0x1,
  FContiguous = 0x2,
  Aligned = 0x100,
  Writeable = 0x400
};

/// NumPy's table of functions and types.
struct Api {
  void *version[2];
  PyTypeObject *arrayType;
  void *before10[7];
  PyTypeObject *scalarType;
  void *before60[49];
  PyObject *(*makeScalar)(const void *data, PyObject *descriptor,
                          PyObject *base);
  void *before94[33];
  /// Takes over the reference to the descriptor.
  PyObject *(*makeArray)(PyTypeObject *type, PyObject *descriptor, int rank,
                         const int64_t *shape, const int64_t *strides,
                         void *data, int flags, PyObject *prototype);
  void *before282[187];
  /// Takes over the reference to the base.
  int (*setBase)(PyObject *array, PyObject *base);
};

inline const Api *api;

} // namespace nu::numpy

#endif // NU_PYTHON_NATIVE_NUMPY_H
