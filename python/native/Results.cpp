//===- Results.cpp - From the words of a result to objects ----------------===//

#include "Results.h"

#include <algorithm>
#include <bit>
#include <utility>

using namespace nu;

namespace {

class ResultBuilder {
public:
  ResultBuilder(const int64_t *words, const Arguments &arguments, Call &call)
      : words(words), arguments(arguments), call(call) {}

  PyObject *build(PyObject *form);

private:
  PyObject *buildNumber(char code, PyObject *descriptor);
  PyObject *buildArray(PyObject *descriptor, int rank);
  PyObject *buildItems(PyObject *form);
  PyObject *findCapsule(int64_t address);

  const int64_t *words;
  const Arguments &arguments;
  Call &call;
  /// Several results may be views of one block.
  std::vector<std::pair<Block, Object>> capsules;
};

} // namespace

PyObject *ResultBuilder::buildNumber(char code, PyObject *descriptor) {
  const int64_t *value = std::exchange(words, words + 2);
  switch (code) {
  case 'b':
    return PyBool_FromLong(*reinterpret_cast<const char *>(value));
  case 'i':
    return PyLong_FromLongLong(*value);
  case 'f':
    return PyFloat_FromDouble(std::bit_cast<double>(*value));
  case 'c':
    return PyComplex_FromDoubles(std::bit_cast<double>(value[0]),
                                 std::bit_cast<double>(value[1]));
  default:
    return numpy::api->makeScalar(value, descriptor, nullptr);
  }
}

/// What owns the new block at `address`, or null if there is none.
PyObject *ResultBuilder::findCapsule(int64_t address) {
  for (auto &[block, capsule] : capsules)
    if (block.holds(address))
      return capsule.get();
  Block block = call.take(address);
  if (!block.data)
    return nullptr;
  PyObject *capsule =
      PyCapsule_New(new Block(block), nullptr, [](PyObject *self) {
        std::unique_ptr<Block>(
            static_cast<Block *>(PyCapsule_GetPointer(self, nullptr)))
            ->release();
      });
  return capsules.emplace_back(block, capsule).second.get();
}

PyObject *ResultBuilder::buildArray(PyObject *descriptor, int rank) {
  int64_t address = *words;
  const int64_t *shape = words + 1, *strides = shape + rank;
  words = strides + rank;
  const numpy::Api &api = *numpy::api;
  if (std::count(shape, shape + rank, 0))
    return api.makeArray(api.arrayType, Py_NewRef(descriptor), rank, shape,
                         nullptr, nullptr, 0, nullptr);
  numpy::Array *argument = arguments.findOwner(address);
  PyObject *owner = argument ? &argument->head : findCapsule(address);
  if (!owner)
    return PyErr_Occurred() ? nullptr
                            : PyErr_Format(PyExc_SystemError,
                                           "Nu has lost a result's memory");
  Object array(api.makeArray(api.arrayType, Py_NewRef(descriptor), rank, shape,
                             strides, std::bit_cast<void *>(address),
                             argument ? argument->flags & numpy::Writeable
                                      : numpy::Writeable,
                             nullptr));
  return array && api.setBase(array.get(), Py_NewRef(owner)) == 0
             ? array.release()
             : nullptr;
}

PyObject *ResultBuilder::buildItems(PyObject *form) {
  Object items(PyTuple_New(PyTuple_GET_SIZE(form) - 1));
  for (Py_ssize_t at = 1; items && at < PyTuple_GET_SIZE(form); ++at) {
    PyObject *item = build(PyTuple_GET_ITEM(form, at));
    if (!item)
      return nullptr;
    PyTuple_SET_ITEM(items.get(), at - 1, item);
  }
  return items.release();
}

PyObject *ResultBuilder::build(PyObject *form) {
  auto code =
      static_cast<char>(PyUnicode_READ_CHAR(PyTuple_GET_ITEM(form, 0), 0));
  auto field = [&](Py_ssize_t at) { return PyTuple_GET_ITEM(form, at); };
  switch (code) {
  case 'k':
    return Py_NewRef(field(1));
  case 'A':
    return Py_NewRef(&arguments.arrays[PyLong_AsSize_t(field(1))]->head);
  case 'a':
    return buildArray(field(1), static_cast<int>(PyLong_AsLong(field(2))));
  case 't':
    return buildItems(form);
  case 'l':
  case 'M': {
    Object items(code == 'l' ? buildItems(form) : build(field(1)));
    return items ? PySequence_List(items.get()) : nullptr;
  }
  case 'L': {
    Object array(build(field(1)));
    return array ? PyObject_CallMethod(array.get(), "tolist", nullptr)
                 : nullptr;
  }
  default:
    return buildNumber(code, field(1));
  }
}

PyObject *nu::buildResult(PyObject *form, const int64_t *words,
                          const Arguments &arguments, Call &call) {
  return ResultBuilder(words, arguments, call).build(form);
}
