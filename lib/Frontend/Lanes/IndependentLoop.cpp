//===- IndependentLoop.cpp - Threads and lanes without the model ----------===//

#include "IndependentLoop.h"

#include "../Effects.h"
#include "../OpenMP/OpenMP.h"
#include "../SourceNames.h"
#include "Clean.h"
#include "LaneCost.h"
#include "Widen.h"

#include "Nu/Target/VectorMath.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::nu {

using namespace lanes;

/// In instructions. LLVM's vectoriser or the model does well by smaller bodies.
constexpr size_t minBody = 16, maxBody = 40'000;
constexpr uint64_t minCount = 8;
constexpr double usualRow = 64;
/// The share of the best other time that lanes must get below.
constexpr double maxTimeShare = 0.7;

static cl::opt<bool>
    forcesLanes("nu-force-lanes", cl::Hidden,
                cl::desc("Use lanes whatever they cost, for testing"));

bool areLanesForced() { return forcesLanes; }

static Obstacle explainNoGain() {
  return {{},
          "the host compiler's code for it is as good as any that Nu found"};
}

static Obstacle explainConflict() {
  return {{},
          "its iterations may depend on each other",
          nullptr,
          "ask for 'parallel': its error names the iterations in the way"};
}

static bool livesInside(AllocaInst &variable, const Loop &loop) {
  return variable.isStaticAlloca() && any_of(variable.users(), [&](User *user) {
           auto *marker = dyn_cast<IntrinsicInst>(user);
           return marker &&
                  marker->getIntrinsicID() == Intrinsic::lifetime_start &&
                  loop.contains(marker);
         });
}

/// What in the variables and the common blocks of `loop` a piece cannot take.
static std::optional<Obstacle>
findUnfitData(Loop &loop, const SmallPtrSetImpl<BasicBlock *> &rare) {
  // A piece has them on the stack beside the function's own.
  constexpr uint64_t maxLocalBytes = 256 << 10;
  const DataLayout &layout = loop.getHeader()->getDataLayout();
  for (PHINode &phi : loop.getHeader()->phis())
    if (phi.getType()->isVectorTy() || phi.getType()->isAggregateType() ||
        layout.getTypeSizeInBits(phi.getType()) > 64)
      return Obstacle{{}, "it has an operation or a type that vectors lack"};
  uint64_t localBytes = 0;
  for (Instruction &inst : loop.getHeader()->getParent()->getEntryBlock())
    if (auto *variable = dyn_cast<AllocaInst>(&inst);
        variable && livesInside(*variable, loop))
      localBytes += variable->getAllocationSize(layout)->getFixedValue();
  if (localBytes > maxLocalBytes)
    return Obstacle{{}, "its local arrays are too large to copy"};
  for (BasicBlock *block : loop.blocks())
    for (Instruction &inst : *block)
      if (Value *pointer = getLoadStorePointerOperand(&inst);
          pointer && isErrno(pointer) && !rare.contains(block))
        return Obstacle{inst.getDebugLoc(), "it uses 'errno'"};
  return std::nullopt;
}

/// Whether each iteration reaches a `rare` block, unless an inner loop is
/// empty.
static bool isAlwaysLeft(Loop &loop, const SmallPtrSetImpl<BasicBlock *> &rare,
                         DominatorTree &dominators) {
  BasicBlock *latch = loop.getLoopLatch();
  return rare.contains(loop.getHeader()) || rare.contains(latch) ||
         any_of(loop, [&](Loop *inner) {
           return inner->getLoopLatch() &&
                  dominators.dominates(inner->getHeader(), latch) &&
                  isAlwaysLeft(*inner, rare, dominators);
         });
}

/// What can be seen in a moment. This keeps time loops from being copied and
/// simplified in vain.
static std::optional<Obstacle>
findPlainObstacle(Loop &loop, const SmallPtrSetImpl<BasicBlock *> &rare,
                  DominatorTree &dominators) {
  if (!loop.isLoopSimplifyForm())
    return Obstacle{{}, "it has a computed jump"};
  if (isAlwaysLeft(loop, rare, dominators)) {
    if (CallBase *call = findOpaqueCall(loop))
      return Obstacle{call->getDebugLoc(), describeCall(*call)};
    return Obstacle{{}, "it has a volatile or atomic access, or allocates"};
  }
  size_t size = 0;
  for (BasicBlock *block : loop.blocks())
    size += rare.contains(block) ? 0 : block->size();
  if (size < minBody)
    return explainNoGain();
  if (size > maxBody)
    return Obstacle{{}, "it is too large"};
  // Only a way out that ends in a call is rare. After `break`, there may be no
  // more data.
  SmallVector<Loop::Edge> exits;
  loop.getExitEdges(exits);
  if (any_of(exits, [&](Loop::Edge edge) {
        return edge.first != loop.getHeader() && !rare.contains(edge.first) &&
               !isDoomed(edge.second);
      }))
    return explainUnknownCount(loop);

  SetVector<Value *> moving(from_range,
                            make_pointer_range(loop.getHeader()->phis()));
  for (size_t next = 0; next < moving.size(); ++next)
    for (User *user : moving[next]->users())
      if (loop.contains(cast<Instruction>(user)))
        moving.insert(user);
  auto isSpread = [&](Value *value) {
    auto *store = dyn_cast<StoreInst>(value);
    return isa<AtomicRMWInst>(value) ||
           (store && moving.contains(store->getPointerOperand()));
  };
  if (!loop.isInnermost() && none_of(moving, isSpread))
    return explainConflict();
  return findUnfitData(loop, rare);
}

/// What was settled must stay so, in the piece and in the loop that ends it.
static void forbidContraction(Loop &loop) {
  for (BasicBlock *block : loop.blocks())
    for (Instruction &inst : *block)
      if (isa<FPMathOperator>(inst) && !inst.hasAllowReassoc())
        inst.setHasAllowContract(false);
}

static Promise findPromise(PreparedFunction &function, const Loop &loop,
                           const Piece &piece) {
  Promise promise;
  if (loop.isAnnotatedParallel())
    promise.kind = Promise::Simd;
  else if (isWorksharing(loop))
    promise.kind = Promise::Team;
  else
    return promise;
  SmallVector<const Value *> sources{piece.get(Piece::State)};
  DenseSet<const Value *> own;
  if (promise.kind == Promise::Team)
    own = findThreadValues(loop, function.loops, function.original);
  // The host makes one variable for all the lanes of a `private` clause.
  for (auto [position, input] : enumerate(piece.inputs))
    if (own.contains(input) || isa<AllocaInst>(getUnderlyingObject(input)))
      sources.push_back(piece.function->getArg(Piece::FirstInput + position));
  promise.threadValues = findThreadValues(*piece.function, sources);
  return promise;
}

static std::string describe(const Loop &loop, const LanePlan &plan) {
  std::string name;
  for (PHINode &phi : loop.getHeader()->phis())
    if (name.empty() && phi.getType()->isIntegerTy() && reachesAddress(phi))
      name = getSourceName(&phi);
  name = name.empty() ? "it" : "'" + name + "'";
  SmallVector<std::string> parts;
  if (plan.width > 1)
    parts.push_back(
        formatv("{0} iterations of {1} side by side", plan.width, name));
  if (plan.model.has(Array::Scratch))
    parts.push_back("private scratch");
  if (!plan.model.ordered.empty())
    parts.push_back("updates in order");
  if (plan.hasThreads)
    parts.push_back("threads on " + name);
  return join(parts, "; ");
}

/// Lanes across lines have no contiguous access to lose, and few iterations.
static bool canRepeatLast(const LaneModel &model) {
  return !model.loop.isInnermost() &&
         all_of(make_second_range(model.arrays),
                [](const Array &array) {
                  return array.isCopied() ||
                         (array.role == Array::Shared &&
                          none_of(array.accesses,
                                  std::mem_fn(&Access::isContiguous)));
                }) &&
         model.ordered.empty();
}

static std::optional<LanePlan>
choose(const LaneModel &model, const Conflicts &conflicts, const LaneCost &cost,
       bool isInner, bool isForced, const mlir::nu::Machine &machine) {
  // An inner loop is often short, and has its tests and its scalar end each
  // time.
  double overhead = 0;
  if (isInner && !conflicts.tests.empty() && !conflicts.probesMemory)
    overhead = (conflicts.getEffort() + 8 * cost.scalar) / usualRow;
  bool hasLanes =
      isForced || cost.inLanes + overhead < maxTimeShare * cost.withInnerLanes;
  bool hasThreads = machine.hasThreads && !conflicts.usesPromise &&
                    model.ordered.empty() && model.exits.empty() &&
                    conflicts.fenced.empty() &&
                    (hasLanes || !model.has(Array::Scratch));
  if (!hasThreads && (!hasLanes || (cost.isPlain && !isForced)))
    return std::nullopt;
  return LanePlan{model,
                  conflicts,
                  hasLanes ? model.getWidth(machine.vectorBytes) : 1,
                  hasThreads,
                  cost.scalar / (hasLanes ? cost.inLanes : cost.withInnerLanes),
                  hasLanes && !hasThreads && canRepeatLast(model)};
}

/// Completes `piece`, which then does nothing for an empty range.
static void finish(Piece &piece, StringRef name, int64_t vectorBytes) {
  Function &function = *piece.function;
  BasicBlock &entry = function.getEntryBlock();
  IRBuilder<> builder(entry.getTerminator());
  Instruction *unreachable = SplitBlockAndInsertIfThen(
      builder.CreateICmpSGE(piece.get(Piece::Begin), piece.get(Piece::End)),
      entry.getTerminator()->getIterator(), /*Unreachable=*/true);
  ReplaceInstWithInst(unreachable, ReturnInst::Create(function.getContext(),
                                                      piece.get(Piece::Begin)));
  function.setName(name + ".nu");
  stripDebugInfo(function);
  std::string bits = std::to_string(vectorBytes * 8);
  function.addFnAttr("min-legal-vector-width", bits);
  function.addFnAttr("prefer-vector-width", bits);
  mlir::nu::useVectorMath(function, vectorBytes);
}

std::optional<Obstacle>
optimizeIndependentLoop(PreparedFunction &function, Loop &loop,
                        const mlir::nu::Machine &machine, LaneRequest request,
                        function_ref<void(const LaneChoice &)> announce) {
  SmallPtrSet<BasicBlock *, 8> rare = findRareBlocks(loop);
  function.bailouts.restore();
  scope_exit recut([&] { function.recomputeDominance(); });
  function.dominators.recalculate(function.copy);
  if (std::optional<Obstacle> obstacle =
          findPlainObstacle(loop, rare, function.dominators))
    return obstacle;
  TargetLibraryInfo &library =
      function.manager.getResult<TargetLibraryAnalysis>(function.original);
  std::optional<CountingDraft> draft(std::in_place, loop, function.loops,
                                     function.dominators, library);
  std::optional<Counting> counting = draft->emit(function.aliases);
  if (!counting)
    return explainUnknownCount(loop);
  if (counting->limit < minCount)
    return Obstacle{{}, "it has too few iterations to gain"};

  forbidContraction(loop);
  Piece piece(loop, *counting, rare, [&](AllocaInst &variable) {
    return livesInside(variable, loop);
  });
  if (!cleanIteration(*piece.function, function.manager))
    return Obstacle{{}, "it jumps into a loop, or has one without an end"};
  piece.addLoop();
  {
    Analyses analyses(*piece.function, library);
    hoistInvariants(**analyses.loops.begin(), analyses);
  }
  Analyses analyses(*piece.function, library);
  Promise promise = findPromise(function, loop, piece);
  LaneModel model(**analyses.loops.begin(), analyses, promise);
  if (model.obstacle)
    return model.obstacle;
  SmallVector<Bundle, 0> bundles =
      bundleAccesses(model, model.getWidth(machine.vectorBytes));
  std::optional<Conflicts> conflicts = findConflicts(model);
  LaneCost cost = estimateCost(model, bundles, machine);
  if (!conflicts)
    return explainConflict();
  bool isInner = !loop.isOutermost() && !isWorksharing(loop);
  mlir::nu::Machine usable = machine;
  usable.hasThreads &= counting->carried.empty() &&
                       none_of(instructions(piece.function), usesThreadLocal);
  std::optional<LanePlan> plan =
      choose(model, *conflicts, cost, isInner, forcesLanes, usable);
  if (!plan && request == LaneRequest::Given)
    plan.emplace(
        *choose(model, *conflicts, cost, isInner, /*isForced=*/true, usable));
  if (!plan || (request == LaneRequest::GainInLanes && plan->width == 1))
    return explainNoGain();

  draft->keep();
  draft.reset();
  if (const DILocation *start = findUserLocation(loop.getStartLoc()))
    plan->place = formatv("{0}:{1}:{2}", start->getFilename(), start->getLine(),
                          start->getColumn());
  bool hasScratch = model.has(Array::Scratch);
  function.recomputeDominance();
  keepCounting(loop, *counting, [&] {
    announce({describe(loop, *plan),
              plan->width == 1 || (hasScratch && machine.hasThreads)});
  });
  function.bailouts.restore();
  for (Instruction *store : reverse(conflicts->deferred))
    store->moveBefore(model.loop.getLoopLatch()
                          ->getSinglePredecessor()
                          ->getTerminator()
                          ->getIterator());
  auto relocations = emitGuard(piece, *plan);
  std::optional<Piece> plain;
  if (plan->width > 1) {
    widen(piece, *plan, bundles, relocations, library);
  } else {
    // The threads run the loop as it is now, with what its inner loops gained.
    rare.clear();
    plain.emplace(loop, *counting, rare, [&](AllocaInst &variable) {
      return !piece.inputs.contains(&variable);
    });
    plain->addLoop();
  }
  StringRef name =
      GlobalValue::dropLLVMManglingEscape(function.original.getName());
  finish(piece, name, machine.vectorBytes);
  seal(*piece.function, function.manager);
  if (plain)
    finish(*plain, name, machine.vectorBytes);

  // The last iteration leaves variables and scratch as they should be.
  IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  Value *count = builder.CreateBinaryIntrinsic(
      Intrinsic::usub_sat, builder.CreateFreeze(counting->count),
      builder.getInt64(counting->hasLastValues || hasScratch));
  std::pair<Value *, Value *> task;
  if (plan->hasThreads)
    task = (plain ? *plain : piece).emitTask(builder, plan->width);
  Value *whole = builder.CreateAnd(count, -int64_t(plan->width));
  if (plan->repeatsLast)
    whole = builder.CreateSelect(
        builder.CreateICmpUGT(builder.CreateSub(count, whole),
                              builder.getInt64(plan->width / plan->speedUp)),
        count, whole);
  piece.call(whole, task);
  return std::nullopt;
}

} // namespace llvm::nu
