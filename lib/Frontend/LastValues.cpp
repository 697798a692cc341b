//===- LastValues.cpp - Variables that a loop sets but never reads --------===//

#include "OpenLoop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;

namespace {
/// The operations that give a carried value its next one.
struct Slice {
  bool add(Value value);

  OpenLoop &loop;
  BlockArgument carried;
  function_ref<bool(unsigned)> hasStep;
  /// Operands first.
  llvm::SetVector<Operation *> ops;
  bool usesIndex = false;
};
} // namespace

bool Slice::add(Value value) {
  constexpr size_t maxOps = 64;
  if (!llvm::is_contained({&loop.test, &loop.body}, value.getParentBlock()) ||
      value == carried)
    return true;
  if (auto other = dyn_cast<BlockArgument>(value))
    return usesIndex = hasStep(other.getArgNumber());
  Operation *op = value.getDefiningOp();
  if (ops.contains(op))
    return true;
  if (op->getNumRegions() || !isPure(op) || ops.size() == maxOps ||
      !llvm::all_of(op->getOperands(),
                    [&](Value operand) { return add(operand); }))
    return false;
  return ops.insert(op);
}

/// Whether the next value is either the present one or an invariant.
static bool isIdempotent(const Slice &slice, Value next) {
  Value value = slice.carried;
  while (value != next) {
    auto choice = value.hasOneUse()
                      ? dyn_cast<arith::SelectOp>(*value.user_begin())
                      : nullptr;
    if (!choice || choice.getCondition() == value ||
        !slice.ops.contains(choice) ||
        llvm::is_contained(slice.loop.nexts, value))
      return false;
    value = choice;
  }
  return !slice.usesIndex && next.use_empty() &&
         llvm::count(slice.loop.nexts, next) == 1;
}

std::optional<SmallVector<Operation *>>
raising::findLastValue(OpenLoop &loop, unsigned carried,
                       function_ref<bool(unsigned)> hasStep) {
  Slice slice{loop, loop.test.getArgument(carried), hasStep};
  Value next = loop.nexts[carried];
  bool isUnread = slice.carried.use_empty() &&
                  !llvm::is_contained(loop.nexts, slice.carried);
  if (!next.getType().isInteger() || !slice.add(next) ||
      !(isUnread || isIdempotent(slice, next)))
    return std::nullopt;
  return slice.ops.takeVector();
}
