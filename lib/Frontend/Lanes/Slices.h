//===- Slices.h - Scalar copies of a part of an iteration -----------------===//

#ifndef NU_LIB_FRONTEND_LANES_SLICES_H
#define NU_LIB_FRONTEND_LANES_SLICES_H

#include "Emitter.h"
#include "LaneModel.h"

namespace llvm::nu::lanes {

/// The slots, each with room for a vector, from which the ordered part takes
/// its operands.
using Handovers = MapVector<Instruction *, AllocaInst *>;

/// Runs the ordered instructions of `model` for one lane after another.
Handovers emitOrderedPart(Emitter &emitter, const LaneModel &model,
                          unsigned width);

/// Where a scratch array lies, and where its copy does.
struct Relocation {
  Value *from, *to;
};

/// Goes through the accesses of one iteration to its scratch arrays, using
/// their zeroed copies as marks. Gives whether each read follows a write. All
/// iterations make the same accesses, so one speaks for the others.
Value *emitScratchTrial(Emitter &emitter, const LaneModel &model,
                        const DenseMap<Value *, Relocation> &relocations);

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_SLICES_H
