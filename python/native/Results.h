//===- Results.h - From the words of a result to objects ------------------===//

#ifndef NU_PYTHON_NATIVE_RESULTS_H
#define NU_PYTHON_NATIVE_RESULTS_H

#include "Arguments.h"
#include "Call.h"

#include <memory>

namespace nu {

struct Release {
  void operator()(PyObject *object) const { Py_DECREF(object); }
};
/// An owned reference.
using Object = std::unique_ptr<PyObject, Release>;

/// `form` is the tuple that `_front/entry.py` has made. Returns null after
/// setting an exception.
PyObject *buildResult(PyObject *form, const int64_t *words,
                      const Arguments &arguments, Call &call);

} // namespace nu

#endif // NU_PYTHON_NATIVE_RESULTS_H
