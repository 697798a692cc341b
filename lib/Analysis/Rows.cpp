//===- Rows.cpp - Lanes that each walk along a row ------------------------===//

#include "Nu/Analysis/Rows.h"

#include "Nu/Analysis/Strides.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::nu;

/// Neighbours that are further away are not worth the shuffles.
constexpr int64_t maxLaneShift = 2;
constexpr int64_t maxMargin = 8;

std::optional<Shift> nu::findShift(const Access &access, const Access &anchor,
                                   unsigned level) {
  std::optional<int64_t> lanes;
  for (auto [own, other] :
       llvm::zip_equal(*access.subscripts, *anchor.subscripts)) {
    std::optional<int64_t> gap = getGap(own, other);
    std::optional<int64_t> slope = slopeOf(other, level + 1);
    if (!gap || !slope)
      return std::nullopt;
    if (&own == &access.subscripts->back()) {
      int64_t direction = slopeOf(other, level).value_or(0);
      return Shift{(*gap - lanes.value_or(0) * *slope) * direction,
                   lanes.value_or(0)};
    }
    if (!lanes && slope != 0)
      lanes = *gap / *slope;
    if (*gap != lanes.value_or(0) * *slope)
      return std::nullopt;
  }
  return std::nullopt;
}

static bool walksAlongRows(const Access &use, unsigned level) {
  // Scratch has no layout before code is generated.
  if (!use.subscripts || use.array->dimensions.empty() ||
      use.value.getType() != use.array->elementType ||
      use.value.getType().isIndex() || use.value.getType().isInteger(1) ||
      (use.isConditional && use.op->getParentOfType<scf::WhileOp>()))
    return false;
  std::optional<int64_t> stride = getElementStride(use, level);
  return (stride == 1 || stride == -1) &&
         slopeOf(use.subscripts->back(), level) == stride &&
         llvm::any_of(llvm::drop_end(*use.subscripts),
                      [&](const isl::pw_aff &subscript) {
                        return slopeOf(subscript, level + 1).value_or(0) != 0;
                      });
}

/// Whether every way through `op` meets one of `stores`.
static bool alwaysRuns(Operation *op, const DenseSet<Operation *> &stores) {
  auto isMet = [&](Region &arm) {
    return llvm::any_of(arm.getOps(), [&](Operation &nested) {
      return alwaysRuns(&nested, stores);
    });
  };
  return stores.contains(op) ||
         (isa<scf::IfOp>(op) && llvm::all_of(op->getRegions(), isMet));
}

static bool alwaysWrites(const Statement &statement, const Array *array) {
  DenseSet<Operation *> stores;
  for (const Access &access : statement.accesses) {
    if (access.array != array || !access.isWrite)
      continue;
    if (!access.isConditional)
      return true;
    stores.insert(access.op);
  }
  return llvm::any_of(statement.ops,
                      [&](Operation *op) { return alwaysRuns(op, stores); });
}

/// The iterations that `uses` reach before and after their own, if blocks can
/// serve them all. Writes wait for the end of a block, so each use must be able
/// to see them there.
static std::optional<std::pair<int64_t, int64_t>>
findMargins(ArrayRef<const Access *> uses, const Access &write,
            unsigned level) {
  int64_t before = 0;
  int64_t after = 0;
  bool loadsOthersCells = false;
  for (const Access *use : uses) {

    std::optional<Shift> shift = findShift(*use, write, level);
    if (!shift || std::abs(shift->lanes) > maxLaneShift ||
        (use->isWrite && shift != Shift()))
      return std::nullopt;
    before = std::max(before, -shift->iterations);
    after = std::max(after, shift->iterations);
    loadsOthersCells |= shift->lanes != 0 || use->isConditional;
  }
  if (!loadsOthersCells)
    return std::pair(0, 0);
  if (std::max(before, after) > maxMargin)
    return std::nullopt;
  return std::pair(before, after);
}

RowUses::RowUses(ArrayRef<const Statement *> statements, unsigned level) {
  DenseMap<const Array *, SmallVector<const Access *>> uses;
  for (const Statement *statement : statements)
    for (const Access &access : statement->accesses)
      uses[access.array].push_back(&access);

  auto serve = [&](const Array *array, ArrayRef<const Access *> list) {
    if (!llvm::all_of(list, [&](const Access *use) {
          return walksAlongRows(*use, level);
        }))
      return false;
    const auto *write = llvm::find_if(list, std::mem_fn(&Access::isWrite));
    if (write == list.end())
      return llvm::none_of(list, std::mem_fn(&Access::isConditional)) &&
             anchors.try_emplace(array).second;
    auto margins = findMargins(list, **write, level);
    if (!margins || llvm::none_of(statements, [&](const Statement *statement) {
          return alwaysWrites(*statement, array);
        }))
      return false;
    before = std::max(before, margins->first);
    after = std::max(after, margins->second);
    anchors[array] = *write;
    return true;
  };
  for (auto &[array, list] : uses)
    if (!serve(array, list) && !array->dimensions.empty())
      gathers += llvm::count_if(list, [&](const Access *use) {
        return movesWith(*use, level) &&
               std::abs(getElementStride(*use, level + 1)
                            .value_or(maxInterleaving + 1)) >
                   (use->isWrite ? 1 : maxInterleaving);
      });
}
