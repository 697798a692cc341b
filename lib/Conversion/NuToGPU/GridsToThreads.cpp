//===- GridsToThreads.cpp - Kernels on the CPU target ---------------------===//

#include "Common/Builders.h"
#include "Nu/Conversion/Passes.h"
#include "NuToGPU/Grids.h"

namespace mlir::nu {
#define GEN_PASS_DEF_GRIDSTOTHREADSPASS
#include "Nu/Conversion/Passes.h.inc"
} // namespace mlir::nu

using namespace mlir;
using namespace mlir::nu;

void nu::runOnThreads(GridOp grid, Value begin, Value end) {
  grid.walk([](Operation *op) {
    if (isa<ReadsOp, WritesOp>(op))
      op->erase();
  });
  ImplicitLocOpBuilder builder(grid.getLoc(), grid);
  Value zero = createInteger(builder, builder.getIndexType(), 0);
  Value one = createInteger(builder, builder.getIndexType(), 1);
  Block *body = grid.getBody();
  if (!begin)
    std::tie(begin, end) = std::pair(zero, grid.getExtents()[0]);
  for (BlockArgument index : body->getArguments()) {
    unsigned position = index.getArgNumber();
    if (grid.getRanges()) {
      index.replaceAllUsesWith(position == 0 ? begin : end);
      continue;
    }
    auto loop =
        DoOp::create(builder, position == 0 ? begin : zero,
                     position == 0 ? end : grid.getExtents()[position], one,
                     StringRef("zyx")
                         .take_back(body->getNumArguments())
                         .substr(position, 1));
    if (position == 0) {
      loop.setParallel(true);
      loop.getWorkMutable().assign(grid.getWork());
    }
    index.replaceAllUsesWith(loop.getIndex());
    builder.setInsertionPointToStart(loop.getBody());
  }
  builder.getBlock()->getOperations().splice(builder.getInsertionPoint(),
                                             body->getOperations());
  grid.erase();
}

static void lower(Operation *op) {
  if (auto grid = dyn_cast<GridOp>(op))
    return runOnThreads(grid);
  if (auto test = dyn_cast<CanOffloadOp>(op)) {
    test.replaceAllUsesWith(test.getPays());
  } else if (auto estimate = dyn_cast<RepaysOp>(op)) {
    estimate.replaceAllUsesWith(estimate.getFills());
  } else if (isa<CanCopyOp>(op)) {
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    op->getResult(0).replaceAllUsesWith(
        arith::ConstantOp::create(builder, builder.getBoolAttr(true)));
  } else if (!isa<ReadsOp, WritesOp, WriteBackOp>(op)) {
    return;
  }
  op->erase();
}

namespace {
struct GridsToThreads : nu::impl::GridsToThreadsPassBase<GridsToThreads> {
  void runOnOperation() override { getOperation()->walk(lower); }
};
} // namespace
