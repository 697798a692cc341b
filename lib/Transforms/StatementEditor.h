//===- StatementEditor.h - New statements from old ones -------------------===//
//
// Schedules share their statements, and the region stays as it is for the
// fallback. So a statement's operations are only ever changed in a copy, which
// the model owns.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_TRANSFORMS_STATEMENTEDITOR_H
#define NU_LIB_TRANSFORMS_STATEMENTEDITOR_H

#include "Nu/Analysis/Dependences.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::nu {

/// `statement` in the iterations of `domain` only.
Statement restrictTo(Statement statement, const isl::set &domain);

inline const Statement *addStatement(Model &model, const Statement &statement) {
  return &model.statements.emplace_back(statement);
}

/// A read of a new scalar with a copy for each iteration of `statement`.
Access addScalar(Model &model, const Statement &statement, StringRef name,
                 Value value);

/// Drops the operations and reads that no write needs.
void removeDeadCode(Statement &statement);

class StatementEditor {
public:
  /// Starts from `original` in the iterations of `domain`.
  StatementEditor(Model &model, const Statement &original,
                  const isl::set &domain);

  /// Computes the value of `read`, an access of the original, in its place.
  /// `expression` has the same iterations; its last access gives its value, and
  /// the others are reads.
  void replaceRead(const Access &read, const Statement &expression);
  void eraseWrite(const Access &write);
  /// Takes `read.value`, a value of the original, from memory instead.
  void addRead(const Access &read);
  /// Stores a value of the original at the end, or zero if it is not computed.
  void addWrite(const Access &write);
  /// Puts a zero in the place of a value of the original.
  void dropValue(Value value);
  /// Removes an operation of the original. Its results must have been replaced.
  void erase(Operation *op);

  /// Folds constants, drops dead code, and adds `offset` to the position. Null
  /// if no effect is left.
  const Statement *finish(int offset = 0);

private:
  SmallVector<Access> clone(const Statement &from, OpBuilder builder,
                            IRMapping &mapping);
  Value getZero(Type type);
  void passOutOfConditions(OpOperand &result);
  void foldConstants();
  void collectAccesses();

  Model &model;
  const Statement &original;
  Statement edited;
  Block &block;
  IRMapping copies;
  /// Uses the values of the writes that have no store, so that they are
  /// replaced like any other.
  Operation *results;
};

/// One case of a function from iterations to iterations.
struct Mapping {
  isl::set where;
  isl::multi_aff value;
};

/// The cases of `map`, which must be a function.
SmallVector<Mapping> casesOf(const isl::map &map);

/// Whether a step's `name`, which may be empty for all, selects `access`.
inline bool isNamed(const Access &access, StringRef name) {
  return name.empty() || access.array->name == name;
}

/// The outcome of a step that acts wherever it can.
class Progress {
public:
  /// `idle` is the refusal if nothing is even tried.
  explicit Progress(Remark idle) : idle(std::move(idle)) {}

  /// Notes how a try ended, and returns whether it worked.
  bool add(const Refusal &refusal) {
    if (!obstacle)
      obstacle = refusal;
    hasChanged |= !refusal;
    return !refusal;
  }
  /// The first obstacle, unless some try worked.
  Refusal getRefusal() const {
    return hasChanged ? Refusal() : obstacle.value_or(idle);
  }

private:
  Remark idle;
  Refusal obstacle;
  bool hasChanged = false;
};

/// Adds the values from outside that `op` and its regions use. Upstream's
/// function for this needs an operation that is part of a function.
void addUsedValues(Operation *op, SetVector<Value> &values);

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_STATEMENTEDITOR_H
