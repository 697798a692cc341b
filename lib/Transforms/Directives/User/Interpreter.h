//===- Interpreter.h - What strategies mean, whatever they act on ---------===//

#ifndef NU_LIB_TRANSFORMS_DIRECTIVES_USER_INTERPRETER_H
#define NU_LIB_TRANSFORMS_DIRECTIVES_USER_INTERPRETER_H

#include "Nu/Transforms/UserDirectives.h"

namespace mlir::nu {

/// A subclass holds the subject: an expression, or a place in a nest.
class Interpreter {
public:
  explicit Interpreter(MLIRContext *context)
      : context(context), library(getLibrary(context)) {}
  virtual ~Interpreter() = default;

  /// A strategy that fails leaves the subject as it was.
  bool run(const extension::Strategy &strategy);

  /// An error that no strategy passes over. Returns false.
  bool stop(const extension::Place &place, const Twine &text);
  Refusal fault;

protected:
  virtual bool call(const extension::Strategy &call) = 0;
  /// Runs `action`, which carries out `strategy`, and undoes it if it fails.
  virtual bool attempt(const extension::Strategy &strategy,
                       function_ref<bool()> action) = 0;
  /// Makes each child the subject in turn, and calls `visit`, for as long as
  /// that returns true.
  virtual void visitChildren(function_ref<bool()> visit) = 0;

  MLIRContext *context;
  const extension::Library &library;
  /// What was applied last, to name in the error for a strategy without an end.
  std::string lastApplied;

private:
  bool combine(const extension::Strategy &strategy);
  bool runOnAll(const extension::Strategy &strategy);
  bool stopEndless(const extension::Strategy &strategy, const Twine &symptom);

  unsigned depth = 0, runs = 0;
};

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_DIRECTIVES_USER_INTERPRETER_H
