//===- Strides.cpp - How accesses move with the loops of a schedule -------===//

#include "Nu/Analysis/Strides.h"

#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::nu;

Statement nu::getPlacedStatement(const Leaf &leaf) {
  isl::multi_aff iteration = leaf.getIterationOfPoint();
  Statement placed = *leaf.statement;
  placed.domain = leaf.getPoints();
  auto place = [&](isl::pw_aff &function) {
    function = function.pullback(iteration);
  };
  llvm::for_each(placed.indices, place);
  llvm::for_each(llvm::make_second_range(placed.borrowedIndices), place);
  for (Access &access : placed.accesses) {
    // Dependences are a question for the statement as written.
    access.cells = {};
    if (access.subscripts)
      llvm::for_each(*access.subscripts, place);
  }
  return placed;
}

bool nu::movesWith(const Access &access, unsigned first, unsigned count) {
  return !access.subscripts ||
         llvm::any_of(*access.subscripts, [&](const isl::pw_aff &subscript) {
           return involves(subscript, first, count);
         });
}

bool nu::writesNear(const Statement &statement, const Access &access) {
  return llvm::any_of(statement.accesses, [&](const Access &other) {
    return other.isWrite &&
           (other.array == access.array ||
            (other.array->base && other.array->base == access.array->base));
  });
}

std::optional<int64_t> nu::getElementStride(const Access &access,
                                            unsigned position) {
  if (!access.subscripts)
    return std::nullopt;
  Polynomial bytes;
  for (auto [subscript, term] :
       llvm::zip_equal(*access.subscripts, access.array->dimensions)) {
    std::optional<int64_t> slope = slopeOf(subscript, position);
    if (!slope)
      return std::nullopt;
    bytes = bytes + term.scale * *slope;
  }
  auto [elements, rest] = bytes.divide(getBytes(access.array->elementType));
  return rest == 0 ? elements.getConstant() : std::nullopt;
}

namespace {

/// How the values of a statement grow with each step along a dimension.
class Slopes {
public:
  Slopes(const Statement &statement, unsigned position);

  std::optional<int64_t> get(Value value) const {
    auto found = slopes.find(value);
    return found == slopes.end() ? 0 : found->second;
  }

private:
  std::optional<int64_t> derive(Operation *op) const;

  /// What is not here comes from outside the statement.
  DenseMap<Value, std::optional<int64_t>> slopes;
};

} // namespace

Slopes::Slopes(const Statement &statement, unsigned position) {
  for (auto [loop, index] : llvm::zip(statement.loops, statement.indices))
    if (loop->index)
      slopes[loop->index] = slopeOf(index, position);
  for (const auto &[value, index] : statement.borrowedIndices)
    slopes[value] = slopeOf(index, position);
  for (const Access &access : statement.accesses)
    if (!access.isWrite && access.subscripts)
      slopes[access.value] =
          movesWith(access, position) ? std::nullopt : std::optional(0);
  for (Operation *outer : statement.ops) {
    outer->walk<WalkOrder::PreOrder>([&](Operation *op) {
      for (Region &region : op->getRegions())
        for (Value argument : region.getArguments())
          slopes[argument] = std::nullopt;
      for (Value result : op->getResults())
        slopes.try_emplace(result, derive(op));
    });
  }
}

std::optional<int64_t> Slopes::derive(Operation *op) const {
  SmallVector<int64_t> parts;
  for (Value operand : op->getOperands()) {
    std::optional<int64_t> slope = get(operand);
    if (!slope)
      return std::nullopt;
    parts.push_back(*slope);
  }
  if (op->getNumRegions() > 0 || isa<LocalOp>(op))
    return std::nullopt;
  if (llvm::count(parts, 0) == std::ssize(parts))
    return 0;
  if (isa<arith::ExtSIOp>(op))
    return parts[0];
  // A narrow sum that may wrap need not keep its lanes together.
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  if (!flags ||
      (!flags.hasNoSignedWrap() && getBytes(op->getResult(0).getType()) < 8))
    return std::nullopt;
  if (isa<arith::AddIOp>(op))
    return llvm::checkedAdd(parts[0], parts[1]);
  if (isa<arith::SubIOp>(op))
    return llvm::checkedSub(parts[0], parts[1]);
  return std::nullopt;
}

std::optional<int64_t> nu::getIndirectStride(const Statement &statement,
                                             Operation *access,
                                             unsigned position) {
  auto load = dyn_cast<LoadOp>(access);
  auto store = dyn_cast<StoreOp>(access);
  auto view = (load ? load.getView() : store.getView()).getDefiningOp<ViewOp>();
  if (!view)
    return std::nullopt;
  Slopes slopes(statement, position);
  int64_t elements = 0;
  for (auto [subscript, stride] :
       llvm::zip_equal(load ? load.getSubscripts() : store.getSubscripts(),
                       view.getStaticStrides())) {
    std::optional<int64_t> slope = slopes.get(subscript);
    if (!slope || (slope != 0 && (elements != 0 ||
                                  stride != view.getType().getElementBytes())))
      return std::nullopt;
    elements += *slope;
  }
  return elements;
}

std::optional<int64_t> nu::getGap(const isl::pw_aff &a, const isl::pw_aff &b) {
  SmallVector<Piece> gap = piecesOf(a.sub(b));
  return gap.size() == 1 ? toInteger(gap[0].value) : std::nullopt;
}
