//===- Nuwork.cpp - Makes nested loops the grid of a kernel ---------------===//

#include "Editing.h"

#include "Nu/Analysis/Kernels.h"
#include "Nu/Dialect/DeviceOps.h"

using namespace mlir;
using namespace mlir::nu;

Refusal nu::nuwork(Schedule &schedule, ArrayRef<LoopId> loops,
                   ArrayRef<int64_t> groupSizes) {
  Location loc = schedule[loops[0]].loc;
  if (std::optional<std::string> fault = checkGroupSizes(groupSizes))
    return Remark{loc, *fault};
  if (ArrayRef<LoopId>(schedule.getSpine(loops[0])).take_front(loops.size()) !=
      loops)
    return Remark{loc, "the loops do not lie directly one inside another"};
  Node node = schedule.getNode(loops[0]);
  for (const Leaf &leaf : schedule.getLeaves(node))
    for (const Level &level : leaf.levels)
      if (const Loop &loop = schedule[level.loop];
          loop.isParallel || loop.spread)
        return Remark{loop.loc, llvm::formatv("loop '{0}' is already parallel",
                                              loop.label)};

  for (auto [loop, size] : llvm::zip_equal(loops, groupSizes)) {
    schedule[loop].isParallel = true;
    schedule[loop].groupSize = size;
  }
  if (Refusal refusal = findViolation(schedule, node))
    return refusal;
  return checkKernels(schedule, node);
}
