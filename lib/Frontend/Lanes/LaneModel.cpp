//===- LaneModel.cpp - What running a loop in lanes would take ------------===//

#include "LaneModel.h"

#include "../Effects.h"
#include "Piece.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"

namespace llvm::nu::lanes {

LaneModel::LaneModel(Loop &loop, Analyses &analyses, const Promise &promise)
    : loop(loop), analyses(analyses), promise(promise),
      divergence(loop, analyses) {
  if (!findArrays())
    return;
  divergence.add(to_vector_of<Instruction *>(
      make_pointer_range(loop.getHeader()->phis())));
  analyzeAccesses();
  for (Array &array : make_second_range(arrays))
    if (array.role == Array::Shared && array.isWritten())
      array.role = chooseRole(array);
  if (has(Array::Scratch))
    analyzeAccesses();
  if (!findOrdered())
    return;
  for (const auto &[base, array] : arrays)
    if (array.isCopied() && !canCopy(base, array))
      refuse(
          *array.accesses.front().inst,
          "its scratch is accessed in several widths, or its address is kept");
  for (BasicBlock *block : loop.blocks())
    for (Instruction &inst : *block)
      if (!canWiden(inst))
        refuse(inst, "it has an operation or a type that vectors lack");
}

bool LaneModel::refuse(const Instruction &where, StringRef reason) {
  obstacle = Obstacle{where.getDebugLoc(), reason.str()};
  return false;
}

/// Whether each iteration of `loop` has its own `variable`.
static bool isPrivate(const Value *variable, const Loop &loop) {
  return isa<AllocaInst>(variable) &&
         (loop.isOutermost() ||
          any_of(variable->users(), [&](const User *user) {
            return isa<LifetimeIntrinsic>(user) &&
                   loop.contains(cast<Instruction>(user));
          }));
}

bool LaneModel::findArrays() {
  for (BasicBlock *block : divergence.getPreorder()) {
    for (Instruction &inst : *block) {
      if (Piece::isExit(inst))
        exits.push_back(&inst);
      if (!isAccess(inst))
        continue;
      Access access(inst, analyses.evolution);
      const auto *start = dyn_cast<SCEVUnknown>(
          analyses.evolution.getPointerBase(access.address));
      SmallVector<const Value *> objects;
      getUnderlyingObjects(access.getPointer(), objects, nullptr,
                           /*MaxLookup=*/0);
      bool isOwn = any_of(objects, [&](const Value *object) {
        return isPrivate(object, loop);
      });
      if (!start || (isOwn && objects.size() > 1))
        return refuse(inst, "a pointer chooses among its local arrays");
      Array &array =
          arrays[isOwn ? const_cast<Value *>(objects[0]) : start->getValue()];
      array.role = isOwn ? Array::Private : Array::Shared;
      array.accesses.push_back(access);
    }
  }
  return true;
}

SmallVector<Instruction *> LaneModel::getCopiedLoads() const {
  SmallVector<Instruction *> loads;
  for (const Array &array : make_second_range(arrays))
    for (const Access &access : array.accesses)
      if (array.isCopied() && !access.isWrite())
        loads.push_back(access.inst);
  return loads;
}

void LaneModel::analyzeAccesses() {
  divergence.add(getCopiedLoads());
  for (Array &array : make_second_range(arrays))
    for (Access &access : array.accesses)
      access.analyze(loop, analyses.evolution, divergence);
}

/// Whether two iterations are sure to meet in `array`, as in `a[i] = a[i - 1]`.
static bool hasRecurrence(const Array &array) {
  using Key = std::tuple<const SCEV *, int64_t, int64_t>;
  DenseMap<Key, bool> isWritten;
  for (const Access &access : array.accesses) {
    int64_t stride = std::abs(access.getConstantStride().value_or(0));
    if (!stride || !access.sweep)
      continue;
    // Rows that lie further apart than this are taken for another dimension.
    constexpr int64_t maxDistance = 4;
    int64_t offset = access.sweep->offset;
    for (int64_t distance = -maxDistance; distance <= maxDistance; ++distance)
      if (auto other = isWritten.find(
              {access.sweep->start, stride, offset + distance * stride});
          distance && other != isWritten.end() &&
          (access.isWrite() || other->second))
        return true;
    isWritten[{access.sweep->start, stride, offset}] |= access.isWrite();
  }
  return false;
}

Array::Role LaneModel::chooseRole(const Array &array) const {
  ArrayRef<Access> accesses = array.accesses;
  if (any_of(accesses,
             [](const Access &access) { return access.inst->isAtomic(); }))
    return Array::Ordered;
  bool isPromised =
      all_of(accesses, std::bind_front(&Promise::covers, &promise));
  bool isRegular = all_of(
      accesses, [](const Access &access) { return access.sweep.has_value(); });
  if (none_of(accesses, [](const Access &access) {
        return access.isWrite() && access.isStill();
      }))
    return (isPromised || isRegular) && !hasRecurrence(array) ? Array::Shared
                                                              : Array::Ordered;
  if (isPromised && all_of(accesses, std::mem_fn(&Access::isWrite)))
    return Array::Shared;
  return accesses.front().isWrite() && canCopy(nullptr, array) ? Array::Scratch
                                                               : Array::Ordered;
}

bool LaneModel::findOrdered() {
  ScalarEvolution &evolution = analyses.evolution;
  for (PHINode &phi : loop.getHeader()->phis())
    if (!evolution.isSCEVable(phi.getType()) ||
        !isa<SCEVAddRecExpr>(evolution.getSCEV(&phi)))
      ordered.insert(&phi);
  auto addAll = [&](Array &array) {
    array.role = Array::Ordered;
    ordered.insert_range(map_range(array.accesses, std::mem_fn(&Access::inst)));
  };
  DenseMap<Instruction *, Array *> owners;
  for (Array &array : make_second_range(arrays)) {
    for (const Access &access : array.accesses)
      owners[access.inst] = &array;
    if (array.role == Array::Ordered)
      addAll(array);
  }

  for (size_t next = 0; next < ordered.size(); ++next) {
    Instruction *inst = ordered[next];
    Array *array = owners.lookup(inst);
    if (analyses.loops.getLoopFor(inst->getParent()) != &loop ||
        (array && array->role == Array::Private))
      return refuse(*inst, "its iterations may depend on each other");
    if (inst->isTerminator() || Piece::isExit(*inst))
      return refuse(*inst, "a branch may depend on an earlier iteration");
    if (array && array->role != Array::Ordered)
      addAll(*array);
    for (User *user : inst->users())
      if (loop.contains(cast<Instruction>(user)))
        ordered.insert(cast<Instruction>(user));
  }
  // The ordered part steps over the inner loops.
  return ordered.empty() ||
         all_of(loop, std::mem_fn(&Loop::getUniqueExitBlock)) ||
         refuse(*ordered.front(),
                "it has both ordered updates and a jump out of an inner loop");
}

/// Whether the lanes' copies of `array` can be interleaved, cell by cell.
bool LaneModel::canCopy(Value *base, const Array &array) const {
  int64_t bytes = array.accesses.front().getBytes();
  bool isOwn = array.role == Array::Private;
  if (isOwn ? PointerMayBeCaptured(base, /*ReturnCaptures=*/true,
                                   /*MaxUsesToExplore=*/UINT_MAX)
            : !exits.empty())
    return false;
  return all_of(array.accesses, [&](const Access &access) {
    return access.getBytes() == bytes && !access.inst->isAtomic() &&
           getLoadStoreAlignment(access.inst) >= uint64_t(bytes) &&
           (isOwn || (access.sweep && !divergence.varies(access.getPointer()) &&
                      divergence.isFull(access.inst->getParent())));
  });
}

static bool fitsLane(Type *type) {
  return type->isFloatTy() || type->isDoubleTy() || type->isPointerTy() ||
         type->isIntegerTy(1) ||
         (type->isIntegerTy() &&
          is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

bool LaneModel::canWiden(Instruction &inst) const {
  if (isHint(inst) || Piece::isExit(inst) || isa<BranchInst>(inst))
    return true;
  if (isAccess(inst)) {
    Type *type = Access(inst, analyses.evolution).getType();
    return fitsLane(type) && !type->isIntegerTy(1);
  }
  if (isOpaqueCall(inst) || isa<MemIntrinsic>(inst) ||
      !isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
           GetElementPtrInst, FreezeInst, PHINode, CallInst>(inst))
    return false;
  if (isa<IntrinsicInst>(inst) && inst.mayReadFromMemory())
    return false;
  return fitsLane(inst.getType()) ||
         (inst.getType()->isIntegerTy() && ordered.empty());
}

unsigned LaneModel::getWidth(int64_t vectorBytes) const {
  unsigned narrow = 0, wide = 0;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &inst : *block)
      if (divergence.varies(&inst) &&
          (inst.getType()->isFloatingPointTy() || isa<LoadInst>(inst)))
        ++(inst.getType()->getScalarSizeInBits() <= 32 &&
                   !inst.getType()->isPointerTy()
               ? narrow
               : wide);
  return vectorBytes / (narrow > 4 * wide ? 4 : 8);
}

} // namespace llvm::nu::lanes
