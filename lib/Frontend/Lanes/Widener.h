//===- Widener.h - Writes the vector code of a loop's body ----------------===//
//
// The blocks are laid out in the preorder of their tree, each under a test of
// whether any lane has reached it. So a value still dominates its uses, and
// only phis and masks need slots. What does not vary stays scalar.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_LANES_WIDENER_H
#define NU_LIB_FRONTEND_LANES_WIDENER_H

#include "Bundles.h"
#include "Slices.h"

namespace llvm::nu::lanes {

/// Lane `l` accesses `pointer`, or its own lane of it, plus `l * stride`.
struct Place {
  Value *pointer, *stride;
  /// Whether all the lanes' cells exist, as those of copies do.
  bool isCopy = false;
};

struct WideningJob {
  const LaneModel &model;
  /// For the body as it is now.
  const Divergence &divergence;
  unsigned width;
  /// Stands for each lane's iteration. Its operand is the first lane's.
  Instruction *iteration;
  /// The last lane with an iteration of its own, or null if all have one.
  Value *lastLane;
  DenseMap<Instruction *, Place> places;
  ArrayRef<Bundle> bundles;
  Handovers handovers;
  const SmallPtrSetImpl<Instruction *> &undone;
};

class Widener {
public:
  Widener(Emitter &emitter, const WideningJob &job);

  /// Emits the body at the emitter's position. If it takes an exit, it undoes
  /// its stores, and has `leave` end the block.
  void run(function_ref<void()> leave);

private:
  // Widener.cpp
  void emitChild(BasicBlock *block, Value *parentMask);
  void emitTree(BasicBlock *block, Value *mask);
  void emitEdge(BasicBlock *from, BasicBlock *to, Value *condition,
                Value *mask);
  bool isHarmless(BasicBlock *block, unsigned &budget) const;
  void emit(Instruction &inst, Value *mask);
  Value *emitCall(CallInst &call, Value *mask);
  Value *emitForEachLane(CallInst &call, Value *mask);
  void define(Instruction &inst, Value *value);
  Value *get(Value *value) const { return values.lookup_or(value, value); }
  Value *getVector(Value *value);
  Type *widen(Type *type) const { return FixedVectorType::get(type, width); }
  Value *getBits(Value *mask) {
    return emitter.CreateBitCast(mask, emitter.getIntNTy(width));
  }
  Value *isAny(Value *lanes) {
    return lanes->getType()->isVectorTy()
               ? emitter.CreateIsNotNull(getBits(lanes))
               : lanes;
  }

  // WidenMemory.cpp
  void emitAccess(Instruction &inst, Value *mask);
  bool isContiguous(Instruction &inst, const Place &place) const;
  void emitContiguous(Instruction &inst, const Place &place, Value *mask);
  void emitByLane(ArrayRef<Instruction *> bundle, Value *mask);
  Value *getLane(Value *value, unsigned lane);

  Value *getAddress(const Place &place, unsigned lane);
  void remember(Instruction &store, Value *mask);
  void emitUndoing();

  Emitter &emitter;
  const WideningJob &job;
  const Divergence &divergence;
  unsigned width;
  DenseMap<Value *, Value *> values;
  /// For a phi its value, and for a block the lanes that have reached it, or
  /// whether all have.
  DenseMap<Value *, AllocaInst *> slots;
  DenseMap<Instruction *, const Bundle *> bundles;
  /// Where lanes that are off may load and store.
  AllocaInst *dump;
  /// How many iterations each lane is ahead of the first.
  SmallVector<Value *, 16> steps;
  Value *allSteps;
  BasicBlock *undoing = nullptr;
  /// Whether the current tree was entered without a test of its mask.
  bool mayHaveNoLane = false;
  bool setsErrno = false;
  struct Undo {
    AllocaInst *addresses, *values, *mask;
  };
  SmallVector<Undo> undos;
};

} // namespace llvm::nu::lanes

#endif // NU_LIB_FRONTEND_LANES_WIDENER_H
