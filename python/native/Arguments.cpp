//===- Arguments.cpp - Arguments, as compiled code takes them -------------===//

#include "Arguments.h"

#include <algorithm>
#include <bit>
#include <cstring>

using namespace nu;

/// Rows up to this length, such as points in space, are unrolled.
constexpr int64_t maxFixedExtent = 4;
constexpr int maxTupleDepth = 16;

/// The first word of each argument's part of a key, unless that is an address.
enum Tag : uint8_t {
  BoolTag,
  IntTag,
  FloatTag,
  ComplexTag,
  TupleTag,
  TextTag,
  ObjectTag
};

Layout::Layout(const numpy::Array &array) {
  int64_t size = array.descriptor->getSize();
  bool isAligned = array.flags & numpy::Aligned;
  for (int axis = 0; axis < array.rank; ++axis)
    isAligned &=
        array.shape[axis] <= 1 || (array.strides[axis] & (size - 1)) == 0;
  if (!isAligned)
    order = '?';
  else if (array.flags & numpy::CContiguous)
    order = 'C';
  else if (array.flags & numpy::FContiguous)
    order = 'F';
  else
    order = array.strides[array.rank - 1] == size ? 'R' : 'A';
}

int64_t Layout::getFixedExtent(const numpy::Array &array, int axis) {
  int64_t limit = axis == array.rank - 1 ? maxFixedExtent : 1;
  return array.rank > 1 && array.shape[axis] <= limit ? array.shape[axis] : 0;
}

Arguments::Arguments() {
  key.reserve(96);
  words.reserve(192);
  arrays.reserve(32);
  identities.reserve(64);
}

void Arguments::addArray(numpy::Array &array) {
  const numpy::Descriptor &descriptor = *array.descriptor;
  arrays.push_back(&array);
  identities.push_back(reinterpret_cast<PyObject *>(Py_TYPE(&array.head)));
  key.push_back(reinterpret_cast<int64_t>(identities.back()));
  key.push_back(int64_t{descriptor.number} << 24 | descriptor.byteOrder << 16 |
                Layout(array).order << 8 | array.rank);
  words.push_back(reinterpret_cast<int64_t>(array.data));
  for (int axis = 0; axis < array.rank; ++axis) {
    words.push_back(array.shape[axis]);
    if (array.rank > 1)
      key.push_back(Layout::getFixedExtent(array, axis));
  }
  int shift = std::countr_zero(static_cast<uint64_t>(descriptor.getSize()));
  for (int axis = 0; axis < array.rank; ++axis)
    words.push_back(array.strides[axis] >> shift);
}

void Arguments::addNumber(int64_t type, const void *data, size_t bytes) {
  int64_t value[2] = {};
  std::memcpy(value, data, std::min(bytes, sizeof value));
  key.push_back(type);
  words.push_back(value[0]);
  words.push_back(value[1]);
}

bool Arguments::add(PyObject *argument, int depth) {
  PyTypeObject *type = Py_TYPE(argument);
  if (PyBool_Check(argument)) {
    bool value = argument == Py_True;
    addNumber(BoolTag, &value, sizeof value);
  } else if (PyLong_Check(argument)) {
    int overflow = 0;
    int64_t value = PyLong_AsLongLongAndOverflow(argument, &overflow);
    if (overflow) {
      PyErr_SetString(PyExc_OverflowError,
                      "an integer argument needs more than 64 bits");
      return false;
    }
    addNumber(IntTag, &value, sizeof value);
  } else if (!PyFloat_CheckExact(argument) &&
             PyObject_TypeCheck(argument, numpy::api->arrayType)) {
    addArray(*reinterpret_cast<numpy::Array *>(argument));
  } else if (!PyFloat_CheckExact(argument) &&
             PyObject_TypeCheck(argument, numpy::api->scalarType)) {
    identities.push_back(reinterpret_cast<PyObject *>(type));
    addNumber(reinterpret_cast<int64_t>(type), argument + 1,
              type->tp_basicsize - sizeof(PyObject));
  } else if (PyFloat_Check(argument)) {
    double value = PyFloat_AS_DOUBLE(argument);
    addNumber(FloatTag, &value, sizeof value);
  } else if (PyComplex_Check(argument)) {
    Py_complex value = PyComplex_AsCComplex(argument);
    addNumber(ComplexTag, &value, sizeof value);
  } else if (PyTuple_CheckExact(argument)) {
    if (depth > maxTupleDepth) {
      PyErr_SetString(PyExc_TypeError, "tuples are nested too deeply");
      return false;
    }
    key.insert(key.end(), {TupleTag, PyTuple_GET_SIZE(argument)});
    for (Py_ssize_t at = 0; at < PyTuple_GET_SIZE(argument); ++at)
      if (!add(PyTuple_GET_ITEM(argument, at), depth + 1))
        return false;
  } else if (PyUnicode_CheckExact(argument)) {
    key.insert(key.end(), {TextTag, PyUnicode_GET_LENGTH(argument)});
    for (Py_ssize_t at = 0; at < PyUnicode_GET_LENGTH(argument); ++at)
      key.push_back(PyUnicode_READ_CHAR(argument, at));
  } else {
    identities.push_back(argument);
    key.insert(key.end(), {ObjectTag, reinterpret_cast<int64_t>(argument)});
  }
  return true;
}

/// The addresses from an array's first byte to just past its last.
static std::pair<int64_t, int64_t> getInterval(const numpy::Array &array) {
  auto low = reinterpret_cast<int64_t>(array.data);
  int64_t high = low + array.descriptor->getSize();
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.shape[axis] == 0)
      return {0, 0};
    int64_t reach = (array.shape[axis] - 1) * array.strides[axis];
    (reach < 0 ? low : high) += reach;
  }
  return {low, high};
}

bool Arguments::mayOverlap(PyObject *written) const {
  for (Py_ssize_t at = 0; at < PyTuple_GET_SIZE(written); ++at) {
    size_t own = PyLong_AsSize_t(PyTuple_GET_ITEM(written, at));
    auto [low, high] = getInterval(*arrays[own]);
    for (size_t other = 0; other < arrays.size(); ++other)
      if (auto [first, end] = getInterval(*arrays[other]);
          other != own && first < high && low < end)
        return true;
  }
  return false;
}

numpy::Array *Arguments::findOwner(int64_t address) const {
  for (numpy::Array *array : arrays)
    if (auto [low, high] = getInterval(*array);
        low <= address && address < high)
      return array;
  return nullptr;
}
