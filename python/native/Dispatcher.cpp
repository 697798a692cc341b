//===- Dispatcher.cpp - Finds the code for a call, and runs it ------------===//
//
// This is all that a call of compiled code passes through. It knows nothing of
// the compiler: `_function.py` supplies a variant for each new key.
//
//===----------------------------------------------------------------------===//

#include "Results.h"

#include <structmember.h>

#include <algorithm>

using namespace nu;

namespace {

/// What a variant does not take for granted. They end its key.
enum Flag : uint8_t { MayOverlap = 1, Unusual = 2 };

/// The items of a variant's tuple.
enum Field : uint8_t {
  Entry,
  Written,
  ResultForm,
  ResultWords,
  Watches,
  MakeError,
  Captured
};

struct Dispatcher {
  PyObject head;
  /// Maps a key to a variant, and the objects that the key refers to.
  PyObject *variants;
  /// How many positional arguments need no binding.
  Py_ssize_t arity;
};

} // namespace

/// Stands for a watched name that is not defined.
static PyObject *missing;
/// `nu.Array`, which Python replaces with views.
static PyTypeObject *residentType;

/// An array may be given another shape or type in place.
static bool isStillLike(PyObject *object, PyObject *snapshot) {
  const auto &now = *reinterpret_cast<numpy::Array *>(object);
  const auto &then = *reinterpret_cast<numpy::Array *>(snapshot);
  return now.data == then.data && now.descriptor == then.descriptor &&
         now.rank == then.rank &&
         !((now.flags ^ then.flags) & numpy::Writeable) &&
         std::equal(now.shape, now.shape + now.rank, then.shape) &&
         std::equal(now.strides, now.strides + now.rank, then.strides);
}

/// Whether the names that a variant has compiled in still mean the same.
static bool isCurrent(PyObject *watches) {
  for (Py_ssize_t at = 0; at < PyTuple_GET_SIZE(watches); ++at) {
    PyObject *watch = PyTuple_GET_ITEM(watches, at);
    PyObject *holder = PyTuple_GET_ITEM(watch, 0);
    PyObject *name = PyTuple_GET_ITEM(watch, 1);
    if (PyObject_TypeCheck(holder, numpy::api->arrayType)) {
      if (!isStillLike(holder, PyTuple_GET_ITEM(watch, 2)))
        return false;
      continue;
    }
    PyObject *now = nullptr;
    Object attribute;
    if (PyDict_Check(holder))
      now = PyDict_GetItemWithError(holder, name);
    else if (PyCell_Check(holder))
      now = PyCell_GET(holder);
    else
      attribute.reset(now = PyObject_GetAttr(holder, name));
    if (!now)
      PyErr_Clear();
    if ((now ? now : missing) != PyTuple_GET_ITEM(watch, 2))
      return false;
  }
  return true;
}

static Object findVariant(Dispatcher &self, PyObject *values,
                          const Arguments &arguments) {
  Object key(PyBytes_FromStringAndSize(
      reinterpret_cast<const char *>(arguments.key.data()),
      static_cast<Py_ssize_t>(arguments.key.size() * sizeof(int64_t))));
  if (!key)
    return nullptr;
  if (PyObject *entry = PyDict_GetItemWithError(self.variants, key.get())) {
    Object variant(Py_NewRef(PyList_GET_ITEM(entry, 0)));
    if (isCurrent(PyTuple_GET_ITEM(variant.get(), Watches)))
      return variant;
  }
  Object variant(PyObject_CallMethod(&self.head, "_specialize", "Ol", values,
                                     arguments.key.back()));
  Object entry(variant ? Py_BuildValue("[O]", variant.get()) : nullptr);
  for (PyObject *object : arguments.identities)
    if (!entry || PyList_Append(entry.get(), object) < 0)
      return nullptr;
  if (!entry || PyDict_SetItem(self.variants, key.get(), entry.get()) < 0)
    return nullptr;
  return variant;
}

static bool checkWritable(const Arguments &arguments, PyObject *written) {
  for (Py_ssize_t at = 0; at < PyTuple_GET_SIZE(written); ++at) {
    size_t number = PyLong_AsSize_t(PyTuple_GET_ITEM(written, at));
    if (!(arguments.arrays[number]->flags & numpy::Writeable)) {
      PyErr_Format(PyExc_ValueError,
                   "assignment destination is read-only: the function writes "
                   "to array %zu among its arguments",
                   number + 1);
      return false;
    }
  }
  return true;
}

static PyObject *raise(PyObject *makeError, const Call &call) {
  if (Object error{PyObject_CallFunction(makeError, "lll", call.error,
                                         call.details[0], call.details[1])})
    PyErr_SetObject(PyExceptionInstance_Class(error.get()), error.get());
  return nullptr;
}

static bool addAll(Arguments &arguments, PyObject *tuple) {
  for (Py_ssize_t at = 0; at < PyTuple_GET_SIZE(tuple); ++at)
    if (!arguments.add(PyTuple_GET_ITEM(tuple, at)))
      return false;
  return true;
}

static PyObject *dispatch(Dispatcher &self, PyObject *values) {
  for (int64_t flags = 0;;) {
    Arguments arguments;
    if (!addAll(arguments, values))
      return nullptr;
    for (PyObject *object : arguments.identities)
      if (!PyType_Check(object) && residentType &&
          PyObject_TypeCheck(object, residentType))
        return PyObject_CallMethod(&self.head, "_call_on_resident", "(O)",
                                   values);
    arguments.key.push_back(flags);
    Object variant = findVariant(self, values, arguments);
    auto get = [&](Field field) {
      return PyTuple_GET_ITEM(variant.get(), field);
    };
    if (!variant || !addAll(arguments, get(Captured)))
      return nullptr;
    if (!checkWritable(arguments, get(Written)))
      return nullptr;
    if (!(flags & MayOverlap) && arguments.mayOverlap(get(Written))) {
      flags |= MayOverlap;
      continue;
    }
    auto entry = reinterpret_cast<Call::Entry>(PyLong_AsVoidPtr(get(Entry)));
    std::pmr::vector<int64_t> results(PyLong_AsSize_t(get(ResultWords)),
                                      arguments.words.get_allocator());
    Call call;
    PyThreadState *thread = PyEval_SaveThread();
    Call::Outcome outcome =
        call.run(entry, results.data(), arguments.words.data());
    PyEval_RestoreThread(thread);
    if (outcome == Call::Outcome::Done)
      return buildResult(get(ResultForm), results.data(), arguments, call);
    if (outcome == Call::Outcome::Raised)
      return raise(get(MakeError), call);
    if (outcome == Call::Outcome::OutOfMemory)
      return PyErr_NoMemory();
    if (flags & Unusual)
      return PyErr_Format(PyExc_SystemError, "Nu's code has declined to run");
    flags |= Unusual;
  }
}

static PyObject *callBound(PyObject *object, PyObject *values) {
  auto &self = *reinterpret_cast<Dispatcher *>(object);
  if (!self.variants || !PyDict_CheckExact(self.variants) ||
      !PyTuple_Check(values))
    return PyErr_Format(PyExc_TypeError, "the dispatcher is not initialised");
  return dispatch(self, values);
}

static PyObject *callDispatcher(PyObject *object, PyObject *positional,
                                PyObject *keywords) {
  if (!keywords && PyTuple_GET_SIZE(positional) ==
                       reinterpret_cast<Dispatcher *>(object)->arity)
    return callBound(object, positional);
  static PyObject *bindName = PyUnicode_InternFromString("_bind");
  Object bind(PyObject_GetAttr(object, bindName));
  Object values(bind ? PyObject_Call(bind.get(), positional, keywords)
                     : nullptr);
  return values ? callBound(object, values.get()) : nullptr;
}

static int traverse(PyObject *self, visitproc visit, void *arg) {
  Py_VISIT(reinterpret_cast<Dispatcher *>(self)->variants);
  Py_VISIT(Py_TYPE(self));
  return 0;
}

static void destroy(PyObject *self) {
  PyTypeObject *type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  Py_XDECREF(reinterpret_cast<Dispatcher *>(self)->variants);
  type->tp_free(self);
  Py_DECREF(type);
}

static PyObject *createDispatcherType() {
  static PyMemberDef members[] = {
      {"_variants", T_OBJECT_EX, offsetof(Dispatcher, variants)},
      {"_arity", T_PYSSIZET, offsetof(Dispatcher, arity)},
      {}};
  static PyMethodDef methods[] = {{"_call_bound", callBound, METH_O}, {}};
  static PyType_Slot slots[] = {
      {Py_tp_call, reinterpret_cast<void *>(callDispatcher)},
      {Py_tp_traverse, reinterpret_cast<void *>(traverse)},
      {Py_tp_dealloc, reinterpret_cast<void *>(destroy)},
      {Py_tp_members, members},
      {Py_tp_methods, methods},
      {}};
  static PyType_Spec spec{
      "nu._dispatch.Dispatcher", sizeof(Dispatcher), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots};
  return PyType_FromSpec(&spec);
}

/// The order and the fixed extents of an array.
static PyObject *describeLayout(PyObject *, PyObject *object) {
  if (!PyObject_TypeCheck(object, numpy::api->arrayType))
    return PyErr_Format(PyExc_TypeError, "not an array");
  const auto &array = *reinterpret_cast<numpy::Array *>(object);
  Object extents(PyTuple_New(array.rank));
  if (!extents)
    return nullptr;
  for (int axis = 0; axis < array.rank; ++axis)
    PyTuple_SET_ITEM(extents.get(), axis,
                     PyLong_FromLong(Layout::getFixedExtent(array, axis)));
  return Py_BuildValue("CO", Layout(array).order, extents.get());
}

static PyObject *setResidentType(PyObject *, PyObject *type) {
  residentType = reinterpret_cast<PyTypeObject *>(Py_NewRef(type));
  Py_RETURN_NONE;
}

static bool importNumPy() {
  Object numpy(PyImport_ImportModule("numpy"));
  // The module that holds the table has moved between versions.
  Object function(numpy ? PyObject_GetAttrString(numpy.get(), "empty")
                        : nullptr);
  Object home(function ? PyObject_GetAttrString(function.get(), "__self__")
                       : nullptr);
  Object table(home ? PyObject_GetAttrString(home.get(), "_ARRAY_API")
                    : nullptr);
  numpy::api = static_cast<const numpy::Api *>(
      table ? PyCapsule_GetPointer(table.get(), nullptr) : nullptr);
  return numpy::api;
}

// NOLINTNEXTLINE(readability-identifier-naming)
PyMODINIT_FUNC PyInit__dispatch() {
  static PyMethodDef functions[] = {
      {"describe_layout", describeLayout, METH_O},
      {"set_resident_type", setResidentType, METH_O},
      {}};
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, "nu._dispatch", nullptr,
                                -1, functions};
  Object module(importNumPy() ? PyModule_Create(&definition) : nullptr);
  if (!module)
    return nullptr;
  Object type(createDispatcherType());
  missing = PyList_New(0);
  if (PyModule_AddObjectRef(module.get(), "Dispatcher", type.get()) ||
      PyModule_AddObjectRef(module.get(), "MISSING", missing) ||
      PyModule_AddStringConstant(module.get(), "VERSION", NU_VERSION) ||
      PyModule_AddIntConstant(module.get(), "MAY_OVERLAP", MayOverlap) ||
      PyModule_AddIntConstant(module.get(), "UNUSUAL", Unusual))
    return nullptr;
  return module.release();
}
