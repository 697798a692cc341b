//===- MakeKernels.cpp - From 'nuwork' to steps ---------------------------===//

#include "Directives.h"

#include "Nu/Analysis/Kernels.h"

using namespace mlir;
using namespace mlir::nu;

bool Director::makeKernels(LoopId root, ArrayRef<int64_t> groupSizes) {
  size_t rank = groupSizes.size();
  // A part with fewer loops keeps the sizes that run fastest.
  auto makeKernel = [&](LoopId loop) {
    SmallVector<LoopId> band = schedule.getSpine(loop);
    band.resize(std::min(band.size(), rank));
    return apply(Primitive::Nuwork, band, groupSizes.take_back(band.size()));
  };
  // Code between the loops gets a kernel of its own.
  auto makeKernelsOfParts = [&] {
    Node node = getNode(root);
    return apply(Primitive::Distribute, root) &&
           llvm::all_of(
               getLoops({node.begin, node.end, focus.level}), [&](LoopId part) {
                 size_t depth = std::min(getHeight(getNode(part)), rank);
                 return alignLoops(*this, part, depth) && makeKernel(part);
               });
  };
  bool isPerfect = schedule.getSpine(root).size() >= rank;
  if (!(isPerfect ? makeKernel(root) : makeKernelsOfParts()))
    return false;
  if (machine->hasDevice && !machine->hasDeviceLibrary)
    refusal = checkOnlyExactMath(schedule);
  return !refusal;
}
