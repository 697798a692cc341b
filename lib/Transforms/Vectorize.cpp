//===- Vectorize.cpp - Runs iterations of a loop in vector lanes ----------===//

#include "Editing.h"

#include "Nu/Dialect/Atomics.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::nu;

static bool hasVectorForm(Operation *op) {
  auto fitsLane = [](Type type) {
    return type.isIndex() ||
           (type.isIntOrFloat() && type.getIntOrFloatBitWidth() <= 64);
  };
  if (isa<LoadOp, StoreOp, scf::YieldOp, scf::ConditionOp>(op) ||
      op->hasTrait<OpTrait::ConstantLike>())
    return !getAtomicKind(op);
  return (isa<LibmOp, scf::IfOp, scf::WhileOp, LLVM::FreezeOp, LLVM::FshlOp,
              LLVM::FshrOp, LLVM::ByteSwapOp, LLVM::BitReverseOp>(op) ||
          op->hasTrait<OpTrait::Vectorizable>()) &&
         llvm::all_of(op->getOperandTypes(), fitsLane) &&
         llvm::all_of(op->getResultTypes(), fitsLane);
}

Refusal nu::checkVectorForm(const Statement &statement) {
  // Lanes wait for the slowest, which does not pay if each walks its own way.
  for (const Access &access : statement.accesses)
    if (access.op && !access.subscripts)
      if (auto loop = access.op->getParentOfType<scf::WhileOp>();
          loop && llvm::any_of(statement.ops, [&](Operation *op) {
            return op->isAncestor(loop);
          }))
        return Remark{loop.getLoc(),
                      "the body holds a loop that is not affine"};
  DenseSet<Operation *> live = statement.findLiveOps();
  Refusal refusal;
  for (Operation *outer : statement.ops) {
    outer->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (refusal || !live.contains(op) || hasVectorForm(op))
        return;
      refusal = Remark{
          op->getLoc(),
          getAtomicKind(op) ? "an atomic update has no vector form"
          : isa<DoOp, LocalOp>(op)
              ? "the body holds a loop that is not affine"
              : llvm::formatv("'{0}' has no vector form", op->getName()).str()};
    });
  }
  return refusal;
}

Refusal nu::vectorize(Schedule &schedule, LoopId loop, int64_t width) {
  for (const Leaf &leaf : schedule.getLeaves(schedule.getNode(loop))) {
    if (const Lane *lane = leaf.getVectorLane())
      return Remark{schedule[loop].loc,
                    llvm::formatv("loop '{0}' is already vectorised",
                                  schedule[lane->loop].label)};
    if (Refusal refusal = checkVectorForm(*leaf.statement))
      return refusal;
  }
  return addLanes(schedule, loop, width, /*isVector=*/true);
}
