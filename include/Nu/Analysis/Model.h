//===- Model.h - A region as statements, domains and accesses -------------===//
//
// The model is exact for every run that passes its guard. All its isl objects
// have the same parameters in the same order, and unnamed tuples.
//
//===----------------------------------------------------------------------===//

#ifndef NU_ANALYSIS_MODEL_H
#define NU_ANALYSIS_MODEL_H

#include "Nu/Analysis/Isl.h"
#include "Nu/Analysis/Polynomial.h"
#include "Nu/Analysis/Remark.h"
#include "Nu/Dialect/NuOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <deque>

namespace mlir::nu {

/// The guard keeps parameters within this magnitude, so that generated indices
/// cannot overflow 64 bits.
constexpr int64_t maxParameter = int64_t{1} << 40;

/// `scale` times one of `values`, which is a set with one dimension.
struct Term {
  Polynomial scale;
  isl::set values;

  bool isBounded() const;
};

/// The bytes that a value of `type` takes in an array.
inline int64_t getBytes(Type type) {
  return type.isIndex() ? 8 : (type.getIntOrFloatBitWidth() + 7) / 8;
}

/// Cells of one size, no two of which overlap. Each field of an array of
/// records is an array of its own.
struct Array {
  std::string name;
  Type elementType;
  /// Null for scratch: storage that Nu provides and that dies with the region.
  Value base;
  /// Bytes from the base to the cell whose subscripts are all zero.
  int64_t offset = 0;
  /// For each subscript, its stride in bytes and the values that it takes.
  /// Scratch has no layout until code is generated.
  SmallVector<Term> dimensions;
  bool isWritten = false;
  /// Whether this is a scalar with one copy for each iteration.
  bool isScalar = false;
  /// The constant strides that the source subscripts it with, longest first.
  /// `dimensions` follow the loops instead, and mean nothing to the user.
  SmallVector<int64_t> writtenStrides;
  /// For expanded copies, the array that the last subscripts are for.
  const Array *original = nullptr;
  /// For a local array, how many of the last subscripts are its own.
  unsigned localRank = 0;
  /// Whether cells of this scratch that are never live together share storage.
  bool isContracted = false;

  bool isScratch() const { return !base; }
};

struct Access {
  const Array *array;
  bool isWrite;
  /// Whether an iteration may skip it.
  bool isConditional = false;
  /// The load or store. Without one, a read precedes the statement's operations
  /// and a write follows them.
  Operation *op = nullptr;
  /// What is read or written.
  Value value;
  /// The cell as a function of the iteration, unless that depends on data.
  std::optional<SmallVector<isl::pw_aff>> subscripts;
  /// From each iteration to the cells that it may touch.
  isl::map cells;
  /// Set on the read and the write of an update that the user lets change
  /// places with others of its kind.
  std::optional<arith::AtomicRMWKind> reduction;
  /// For `a[index[i]]` with distinct indices. Two accesses with keys of one
  /// `pattern` touch one cell only if their keys are loaded from one cell.
  struct Key {
    Operation *load;
    ptrdiff_t pattern;
  };
  std::optional<Key> key;
};

/// A loop with affine bounds. Its dimension in a domain counts upwards by one.
struct SourceLoop {
  StringRef label;
  /// Null for the loops that one flat loop over several rows is modelled as.
  Value index;
  Location loc;
};

/// Operations that run together, once for each point of the domain.
struct Statement {
  Location loc;
  /// Increases along the source text. Those of the source are multiples of
  /// `spacing`, and statements that are added to one lie just around it.
  int position = 0;
  static constexpr int spacing = 4;
  SmallVector<const SourceLoop *> loops;
  isl::set domain;
  /// The value of each loop's index.
  SmallVector<isl::pw_aff> indices;
  /// In order. What is not affine stays nested inside them.
  SmallVector<Operation *> ops;
  /// In the order in which they happen.
  SmallVector<Access> accesses;
  /// The loop indices in expressions that were taken from other statements.
  SmallVector<std::pair<Value, isl::pw_aff>, 0> borrowedIndices;

  /// The operations, nested ones too, that are still needed once the affine
  /// subscripts come from the model.
  DenseSet<Operation *> findLiveOps() const;
};

/// The sum of the terms must lie in `[min, max]`.
struct RangeCheck {
  SmallVector<Term> terms;
  int64_t min;
  int64_t max;
};

/// What must hold at run time, apart from the shapes of written arrays, which
/// follow from their dimensions.
struct Guard {
  /// Values of the parameters that the domains take for granted.
  isl::set assumed;
  /// Values under which an index would wrap or a `nu.require` would fail.
  SmallVector<isl::set> forbidden;
  SmallVector<RangeCheck> ranges;
  /// Pairs of bases whose arrays must not overlap.
  SmallVector<std::pair<Value, Value>> disjoint;
};

/// A directive on one of the model's loops.
struct LoopDirective {
  DirectiveOp op;
  const SourceLoop *loop;
  /// Its operand as a function of the loops around that one, if it is affine.
  isl::pw_aff value;
};

struct Model {
  /// About three seconds of isl's operations, for all the work on one region.
  static constexpr uint64_t defaultBudget = 8'000'000;

  explicit Model(RegionOp region, uint64_t budget = defaultBudget)
      : isl(budget), region(region) {}

  Remark getBudgetRefusal() const {
    return {region->getLoc(), "its analysis ran out of budget"};
  }

  /// First, so that it is destroyed last.
  IslContext isl;
  RegionOp region;

  /// The value of each symbol that is left in a polynomial, taken as signed.
  /// Each can be computed before the region.
  DenseMap<Symbol, Value> invariants;
  /// What each of isl's parameters stands for.
  SmallVector<Polynomial> parameters;
  Guard guard;
  /// Set before building: whether the guard may leave unlikely sizes to the
  /// fallback in order to remove dependences.
  bool favorsLikelySizes = false;
  /// Set before building: integers that depend on data, each with the least and
  /// the greatest value that it takes in this run.
  SmallVector<std::array<Value, 3>> inspected;

  /// The statements as written, in order.
  SmallVector<const Statement *> source;
  /// In order. Those on loops that are not affine stay in their statements.
  SmallVector<LoopDirective> directives;

  /// These own their elements, also those that transformations add.
  std::deque<SourceLoop> loops;
  std::deque<Array> arrays;
  std::deque<Statement> statements;
  /// The operations of rewritten statements, outside the IR.
  Region rewrittenOps;
};

/// Fills a new model from its region, which is not changed.
Refusal buildModel(Model &model);

} // namespace mlir::nu

#endif // NU_ANALYSIS_MODEL_H
