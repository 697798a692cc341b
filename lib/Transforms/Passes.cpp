//===- Passes.cpp - Passes over nu regions --------------------------------===//

#include "Nu/Transforms/Passes.h"

#include "Nu/Dialect/Utils.h"
#include "Nu/Transforms/Replay.h"

namespace mlir::nu {
#define GEN_PASS_DEF_OPTIMIZEPASS
#include "Nu/Transforms/Passes.h.inc"
} // namespace mlir::nu

using namespace mlir;
using namespace mlir::nu;

SmallVector<RegionOp> nu::findRegions(Operation *root) {
  SmallVector<RegionOp> regions;
  root->walk<WalkOrder::PreOrder>([&](RegionOp region) {
    regions.push_back(region);
    return WalkResult::skip();
  });
  return regions;
}

LogicalResult nu::emitRefusal(const Remark &error) {
  InFlightDiagnostic diagnostic = emitError(error.loc, error.text);
  for (const Remark &note : error.notes)
    diagnostic.attachNote(note.loc) << Twine(note.text);
  return diagnostic;
}

LogicalResult nu::optimizeRegions(Operation *root,
                                  const OptimizePassOptions &options) {
  Machine machine{.vectorBytes = options.vectorBytes,
                  .vectorRegisters = options.vectorRegisters,
                  .hasMaskedAccess = options.hasMaskedAccess,
                  .l1Bytes = options.l1Bytes,
                  .l2Bytes = options.l2Bytes,
                  .hasDevice = options.hasDevice,
                  .hasDeviceLibrary = options.hasDeviceLibrary,
                  .hasRanks = options.hasRanks,
                  .isForSource = options.isForSource};
  if (failed(verifyMachine(machine, root->getLoc())))
    return failure();
  auto isRefused = [](const Refusal &refusal) {
    return refusal && failed(emitRefusal(*refusal));
  };
  auto file = root->getLoc()->findInstanceOf<FileLineColLoc>();
  Replay replay(file ? file.getFilename() : StringRef(), root->getContext());
  if (!options.schedule.empty() && isRefused(replay.read(options.schedule)))
    return failure();

  bool hasFailed = false;
  for (RegionOp region : findRegions(root)) {
    auto function = region->getParentOfType<FunctionOpInterface>();
    Outcome outcome = replay.optimize(
        region, {function ? function.getName() : "module", region.getLoc()}, 1,
        {machine, options.isAutomatic});
    hasFailed |= isRefused(outcome.error);
    if (options.report)
      for (const Remark &remark : outcome.remarks)
        emitRemark(remark.loc, remark.text);
  }
  return failure(hasFailed || failed(checkNoDirectivesLeft(root)) ||
                 isRefused(replay.checkAllUsed()) ||
                 (!options.writeSchedule.empty() &&
                  isRefused(replay.write(options.writeSchedule))));
}

LogicalResult nu::verifyMachine(const Machine &machine, Location loc) {
  if (!llvm::is_contained({16, 32, 64, 128, 256}, machine.vectorBytes))
    return emitError(loc, "a vector has 16, 32, 64, 128 or 256 bytes");
  if (machine.vectorRegisters < 8 || machine.vectorRegisters > 256)
    return emitError(loc, "a machine has between 8 and 256 vector registers");
  for (int64_t bytes : {machine.l1Bytes, machine.l2Bytes})
    if (bytes < (1 << 10) || bytes > (1 << 30))
      return emitError(loc, "a cache has between 1 KiB and 1 GiB");
  return success();
}

namespace {

struct Optimize : nu::impl::OptimizePassBase<Optimize> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(optimizeRegions(getOperation(),
                               {vectorBytes, vectorRegisters, hasMaskedAccess,
                                l1Bytes, l2Bytes, isAutomatic, report, schedule,
                                writeSchedule, hasDevice, hasDeviceLibrary,
                                hasRanks, isForSource})))
      signalPassFailure();
  }
};

} // namespace
