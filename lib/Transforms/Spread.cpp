//===- Spread.cpp - Shares a nest among ranks -----------------------------===//

#include "Editing.h"

#include "Nu/Analysis/Kernels.h"

using namespace mlir;
using namespace mlir::nu;

Refusal nu::spread(Schedule &schedule, LoopId root, LoopId loop) {
  Node node = schedule.getNode(root);
  if (llvm::any_of(schedule.getLeaves(node), [&](const Leaf &leaf) {
        return isInKernel(schedule, leaf);
      }))
    return Remark{schedule[root].loc, "the loop is or holds a kernel already"};
  schedule[root].groupSize = 1;
  schedule[root].spread = loop;
  return checkKernels(schedule, node);
}
