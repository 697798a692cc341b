//===- Kernels.cpp - What can run on a device -----------------------------===//

#include "Nu/Analysis/Kernels.h"

#include "Nu/Analysis/Reductions.h"
#include "Nu/Dialect/DeviceOps.h"

using namespace mlir;
using namespace mlir::nu;

bool nu::isInKernel(const Schedule &schedule, const Leaf &leaf) {
  return llvm::any_of(leaf.levels, [&](const Level &level) {
    return schedule[level.loop].groupSize > 0;
  });
}

bool nu::hasKernels(const Schedule &schedule) {
  return llvm::any_of(schedule.leaves, [&](const Leaf &leaf) {
    return isInKernel(schedule, leaf);
  });
}

/// The first refusal that `check` gives for an operation of `statement`.
static Refusal checkOperations(const Statement &statement,
                               function_ref<Refusal(Operation *)> check) {
  Refusal refusal;
  for (Operation *root : statement.ops)
    root->walk([&](Operation *op) {
      if (!refusal)
        refusal = check(op);
    });
  return refusal;
}

static bool isDeviceType(Type type) {
  return isa<Float32Type, Float64Type, IndexType, ViewType>(type) ||
         type.isInteger(1) ||
         (type.isInteger() && ViewType::isValidElementType(type));
}

static Refusal checkOperation(Operation *op) {
  if (auto call = dyn_cast<LibmOp>(op); call && !findMathFunction(op))
    return Remark{op->getLoc(), llvm::formatv("a kernel cannot call '{0}'",
                                              call.getCallee())};
  if (auto directive = dyn_cast<DirectiveOp>(op))
    return Remark{op->getLoc(),
                  llvm::formatv("in a kernel, '{0}' needs a loop whose bounds "
                                "are affine",
                                directive.getName())};
  // The bases of views become the device's pointers.
  if (isa<ViewOp>(op))
    return std::nullopt;
  SmallVector<Type> types(op->getResultTypes());
  llvm::append_range(types, op->getOperandTypes());
  for (Type type : types)
    if (!isDeviceType(type))
      return Remark{
          op->getLoc(),
          llvm::formatv("a kernel cannot compute with the type {0}", type)};
  return std::nullopt;
}

/// Whether it is known which part of its array `access` needs on the device.
static bool hasKnownReach(const Access &access) {
  // The range of a 32-bit index says nothing about the size of an array.
  constexpr int64_t maxTableSize = 1 << 24;
  return access.subscripts ||
         llvm::all_of(access.array->dimensions, [](const Term &term) {
           isl::aff subscript = dimension(term.values.space(), 0);
           return term.isBounded() &&
                  minimumOf(subscript, term.values).value_or(0) >
                      -maxTableSize &&
                  maximumOf(subscript, term.values).value_or(0) < maxTableSize;
         });
}

static Refusal checkStatement(const Statement &statement) {
  for (const Access &access : statement.accesses)
    if (!hasKnownReach(access))
      return Remark{access.op ? access.op->getLoc() : statement.loc,
                    llvm::formatv("this subscript of '{0}' has no known "
                                  "bounds, so it is not known what to copy",
                                  access.array->name)};
  return checkOperations(statement, checkOperation);
}

/// Ranks do not wait for each other within a kernel. That is legal if the loop
/// that they share could run in parallel around all of it.
static Refusal checkSpread(const Schedule &schedule, LoopId root, LoopId loop) {
  Location loc = schedule[loop].loc;
  if (!llvm::is_contained(schedule.getSpine(root), loop))
    return Remark{loc,
                  llvm::formatv("loop '{0}' does not hold all of loop '{1}'",
                                schedule[loop].label, schedule[root].label)};
  Node node = schedule.getNode(root);
  unsigned level = schedule.getNode(loop).getLevel();
  Schedule trial = schedule;
  LoopId outer = trial.addLoop(schedule[loop].name, loc);
  trial[outer].isParallel = true;
  for (Leaf &leaf : trial.getLeaves(node))
    leaf.levels.insert(leaf.levels.begin() + node.getLevel(),
                       {outer, leaf.levels[level].time});
  if (Refusal refusal = findViolation(trial, trial.getNode(outer)))
    return refusal;
  // Only then are there partial results for the host to combine.
  if (loop == root && schedule[loop].isParallel)
    return std::nullopt;
  for (const Leaf &leaf : trial.getLeaves(node))
    if (carriesReduction(trial, leaf, node.getLevel()))
      return Remark{loc, "ranks share a reduction only along the kernel's own "
                         "loop, and only if that is parallel"};
  return std::nullopt;
}

static Refusal checkLoops(const Schedule &schedule, const Leaf &leaf) {
  bool isFirst = true;
  for (auto [position, level] : llvm::enumerate(leaf.levels)) {
    const Loop &loop = schedule[level.loop];
    auto refuse = [&](StringRef reason) {
      return Remark{loop.loc,
                    llvm::formatv("loop '{0}' {1}", loop.label, reason)};
    };
    // Within its kernel, a rank is a CPU like any other.
    if (loop.spread && isFirst)
      return &leaf == &schedule.leaves[schedule.getNode(level.loop).begin]
                 ? checkSpread(schedule, level.loop, *loop.spread)
                 : std::nullopt;
    if (loop.spread || (!loop.groupSize && loop.isParallel))
      return refuse(loop.spread ? "is spread over ranks"
                                : "is shared among threads");
    if (!loop.groupSize)
      continue;
    if (loop.unrollFactor > 1 || loop.chunks > 1)
      return refuse("is unrolled or cut into chunks");
    if (!std::exchange(isFirst, false) &&
        carriesReduction(schedule, leaf, position))
      return refuse("carries a reduction, which only the first loop of a "
                    "grid may");
  }
  if (const Lane *lane = leaf.getVectorLane())
    return Remark{schedule[lane->loop].loc,
                  "a kernel has no vector lanes; 'dmine' gives a work-item "
                  "several iterations"};
  return std::nullopt;
}

Refusal nu::checkKernels(const Schedule &schedule, const Node &node) {
  for (const Leaf &leaf : schedule.getLeaves(node)) {
    if (!isInKernel(schedule, leaf))
      continue;
    if (Refusal refusal = checkLoops(schedule, leaf))
      return refusal;
    if (Refusal refusal = checkStatement(*leaf.statement))
      return refusal;
  }
  return std::nullopt;
}

Refusal nu::checkOnlyExactMath(const Schedule &schedule) {
  auto check = [](Operation *op) -> Refusal {
    std::optional<MathFunction> function = findMathFunction(op);
    if (!function || function->isExact)
      return std::nullopt;
    return Remark{op->getLoc(),
                  llvm::formatv("'{0}' needs the device's math library, which "
                                "Nu has not found",
                                function->name)};
  };
  for (const Leaf &leaf : schedule.leaves)
    if (isInKernel(schedule, leaf))
      if (Refusal refusal = checkOperations(*leaf.statement, check))
        return refusal;
  return std::nullopt;
}

static bool isSureToExist(const Schedule &schedule, const Access &access) {
  isl::set cells = access.cells.range();
  isl::set certain = isl::set::empty(cells.space());
  for (const Statement *statement : schedule.getModel().source)
    for (const Access &other : statement->accesses)
      if (other.array == access.array && !isApproximate(other))
        certain = certain.unite(other.cells.range()).coalesce();
  return cells.is_subset(certain).is_true();
}

SmallVector<const Access *>
nu::findUncertainAccesses(const Schedule &schedule) {
  SetVector<const Access *, SmallVector<const Access *>> uncertain;
  for (const Leaf &leaf : schedule.leaves)
    if (isInKernel(schedule, leaf))
      for (const Access &access : leaf.statement->accesses)
        if (isApproximate(access) && !access.array->isScratch() &&
            !isSureToExist(schedule, access))
          uncertain.insert(&access);
  return uncertain.takeVector();
}
