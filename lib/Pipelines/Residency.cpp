//===- Residency.cpp - Host code that may meet resident buffers -----------===//

#include "Residency.h"

#include "Nu/Dialect/DeviceOps.h"
#include "Nu/Dialect/KernelOps.h"
#include "Nu/Dialect/Utils.h"

using namespace mlir;
using namespace mlir::nu;

static bool mayBeResident(Value memory) {
  if (auto view = memory.getDefiningOp<ViewOp>())
    return !view.getBase().getDefiningOp<LLVM::AllocaOp>();
  return isa<BaseMemRefType>(memory.getType());
}

static bool mayAccessResident(Operation *root) {
  WalkResult result = root->walk([](Operation *op) {
    return !isMemoryEffectFree(op) &&
                   llvm::any_of(op->getOperands(), mayBeResident)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return result.wasInterrupted();
}

namespace {
/// The operations from a write-back up to `end` stand for one region.
struct Span {
  WriteBackOp start;
  Operation *end;
};
} // namespace

static void protect(Block &block, SmallVectorImpl<Span> &regions) {
  bool isOnHost = false;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    auto writeBack = [&] {
      OpBuilder builder(&op);
      return WriteBackOp::create(builder, op.getLoc(), /*resident=*/true);
    };
    if (isa<RegionOp>(op)) {
      WriteBackOp start = writeBack();
      OpBuilder after(&block, std::next(op.getIterator()));
      regions.push_back({start, after.clone(*start)});
      isOnHost = false;
    } else if (isa<CallOp, TeamOp>(op)) {
      isOnHost = false;
    } else if (op.getNumRegions() &&
               contains<RegionOp, func::CallOp, CallOp, TeamOp>(&op)) {
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          protect(inner, regions);
      isOnHost = false;
    } else {
      if (!isOnHost && mayAccessResident(&op))
        isOnHost = writeBack();
      // A callee may offload.
      isOnHost &= !isa<func::CallOp>(op);
    }
  }
}

LogicalResult nu::protectHostAccesses(ModuleOp module,
                                      function_ref<LogicalResult()> schedule) {
  SmallVector<Span> regions;
  for (auto function : module.getOps<FunctionOpInterface>())
    for (Block &block : function.getFunctionBody())
      protect(block, regions);
  if (failed(schedule()))
    return failure();
  for (auto [start, end] : regions) {
    if (std::any_of(start->getIterator(), end->getIterator(),
                    [](Operation &op) { return contains<GridOp>(&op); }))
      start.erase();
    end->erase();
  }
  return success();
}
