//===- Widen.cpp - One iteration in each lane of a vector -----------------===//

#include "Widen.h"

#include "Widener.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace llvm::nu::lanes {

namespace {
/// Finds the places of a loop's accesses, and computes them in its body.
class Placer {
public:
  /// `passed` is the number of iterations before the first lane's.
  Placer(Loop &loop, Analyses &analyses, const Divergence &divergence,
         Value *passed)
      : loop(loop), evolution(analyses.evolution), divergence(divergence),
        passed(evolution.getUnknown(passed)), expander(evolution, "") {
    expander.disableCanonicalMode();
  }

  Place placeShared(Instruction &inst) {
    Access access(inst, evolution);
    access.analyze(loop, evolution, divergence);
    IRBuilder<> builder(&inst);
    Place irregular{access.getPointer(), builder.getInt64(0)};
    if (!access.stride || access.isStill())
      return irregular;
    auto [start, offset] = splitOffset(access.address, evolution);
    LoopToScevMapT iterations{{&loop, passed}};
    start = SCEVLoopAddRecRewriter::rewrite(start, iterations, evolution);
    auto expand = [&](const SCEV *expression) {
      return expander.expandCodeFor(protectDivisions(expression, evolution),
                                    nullptr, &inst);
    };
    Value *pointer = expand(start), *stride = expand(access.stride);
    return {builder.CreatePtrAdd(pointer, builder.getInt64(offset)), stride};
  }

  /// The copies of a cell lie side by side.
  static Place placeCopy(const Access &access, Relocation relocation,
                         unsigned width) {
    Emitter emitter(access.inst);
    Value *offset = emitter.CreateMul(
        emitter.getDistance(access.getPointer(), relocation.from),
        emitter.getInt64(width));
    return {emitter.CreatePtrAdd(relocation.to, offset),
            emitter.getInt64(access.getBytes()), /*isCopy=*/true};
  }

private:
  Loop &loop;
  ScalarEvolution &evolution;
  const Divergence &divergence;
  const SCEV *passed;
  SCEVExpander expander;
};
} // namespace

static DenseMap<Instruction *, Place>
placeAccesses(const LanePlan &plan, Loop &loop, Analyses &analyses,
              Value *passed, const DenseMap<Value *, Relocation> &relocations) {
  Divergence divergence(loop, analyses);
  divergence.add(&loop.getHeader()->front());
  divergence.add(plan.model.getCopiedLoads());
  Placer placer(loop, analyses, divergence, passed);
  DenseMap<Instruction *, Place> places;
  for (const auto &[base, array] : plan.model.arrays)
    for (const Access &access : array.accesses)
      if (array.role != Array::Ordered)
        places[access.inst] =
            array.isCopied()
                ? Placer::placeCopy(access, relocations.at(base), plan.width)
                : placer.placeShared(*access.inst);
  return places;
}

/// A long body takes each array in a burst, and the core cannot see as far as
/// the next. So this asks for the lines of the following vector.
static void prefetchStreams(const LanePlan &plan,
                            const DenseMap<Instruction *, Place> &places) {
  constexpr int64_t lineBytes = 64, maxStride = 256;
  constexpr size_t minBody = 200;
  size_t size = 0;
  for (BasicBlock *block : plan.model.loop.blocks())
    size += block->size();
  for (const Footprint &footprint : plan.conflicts.footprints) {
    const Access &access = *footprint.model;
    int64_t stride = access.getConstantStride().value_or(0);
    auto place = places.find(access.inst);
    if (size < minBody || !access.sweep || !access.sweep->loops.empty() ||
        stride <= access.getBytes() || stride > maxStride ||
        place == places.end() || place->second.pointer == access.getPointer())
      continue;
    IRBuilder<> builder(access.inst);
    for (int64_t at = 0; at < plan.width * stride; at += lineBytes)
      builder.CreateIntrinsic(
          Intrinsic::prefetch, builder.getPtrTy(),
          {builder.CreatePtrAdd(place->second.pointer,
                                builder.getInt64(plan.width * stride + at)),
           builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
  }
}

void widen(Piece &piece, const LanePlan &plan, ArrayRef<Bundle> bundles,
           const DenseMap<Value *, Relocation> &relocations,
           TargetLibraryInfo &library) {
  const LaneModel &model = plan.model;
  BasicBlock *header = model.loop.getHeader(),
             *latch = model.loop.getLoopLatch();
  BasicBlock *body = header->getSingleSuccessor();
  auto *index = cast<PHINode>(&header->front());
  auto *next = cast<Instruction>(index->getIncomingValueForBlock(latch));

  // The guard has changed the function around the loop.
  EliminateUnreachableBlocks(*piece.function);
  Analyses analyses(*piece.function, library);
  Loop &loop = *analyses.loops.getLoopFor(header);
  Emitter emitter(&body->front());
  Value *passed = emitter.CreateFreeze(PoisonValue::get(index->getType()));
  auto places = placeAccesses(plan, loop, analyses, passed, relocations);
  prefetchStreams(plan, places);
  emitter.SetInsertPoint(&body->front());
  auto *iteration = cast<Instruction>(emitter.CreateFreeze(index));
  index->replaceUsesWithIf(iteration, [&](Use &use) {
    return use.getUser() != iteration && use.getUser() != next;
  });
  cast<Instruction>(passed)->setOperand(
      0, emitter.CreateSub(index, piece.get(Piece::Begin)));
  Divergence divergence(loop, analyses);
  divergence.add(iteration);
  divergence.add(model.getCopiedLoads());

  emitter.SetInsertPoint(header->getTerminator());
  Value *lastLane =
      plan.repeatsLast
          ? emitter.CreateSub(emitter.CreateSub(piece.get(Piece::End), index),
                              emitter.getInt64(1))
          : nullptr;
  WideningJob job{model,     divergence, plan.width,
                  iteration, lastLane,   places,
                  bundles,   {},         plan.conflicts.undone};
  BasicBlock *start = emitter.addBlock(), *end = emitter.addBlock();
  emitter.SetInsertPoint(end);
  if (!model.ordered.empty())
    job.handovers = emitOrderedPart(emitter, model, plan.width);
  emitter.CreateBr(latch);

  BasicBlock *exit = loop.getExitBlock();
  PHINode *done = PHINode::Create(index->getType(), 2, "", exit->begin());
  done->addIncoming(piece.get(Piece::End), latch);
  exit->getTerminator()->setOperand(0, done);
  emitter.SetInsertPoint(start);
  Widener(emitter, job).run([&] {
    done->addIncoming(index, emitter.GetInsertBlock());
    emitter.CreateBr(exit);
  });
  emitter.CreateBr(end);
  header->getTerminator()->setSuccessor(0, start);
  next->setOperand(1, emitter.getInt64(plan.width));
  Emitter::keepShape(*cast<BranchInst>(latch->getTerminator()));
  EliminateUnreachableBlocks(*piece.function);
}

} // namespace llvm::nu::lanes
