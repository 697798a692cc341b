//===- Preamble.cpp - What is computed before a raised nest is called -----===//

#include "Preamble.h"

#include "Effects.h"
#include "Facts.h"
#include "SourceNames.h"

#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::nu {

using namespace PatternMatch;

constexpr unsigned maxHoistedLoads = 400;

/// The loads of integers and pointers that addresses, branches or directives
/// depend on.
static SmallVector<LoadInst *> findShapeLoads(Candidate &candidate) {
  SetVector<Value *> slice;
  for (Instruction &inst : candidate.getInstructions()) {
    if (Value *pointer = getLoadStorePointerOperand(&inst))
      slice.insert(pointer);
    else if (inst.isTerminator() || isa<MemIntrinsic>(inst) || isMarker(inst))
      slice.insert(&inst);
  }
  slice.insert_range(candidate.moved);
  for (BasicBlock *block : candidate.getBlocks())
    if (const auto *bailout = candidate.function.bailouts.find(block))
      slice.insert(bailout->condition);
  for (unsigned i = 0; i < slice.size(); ++i)
    if (candidate.defines(slice[i]) &&
        (!slice[i]->getType()->isFloatingPointTy() ||
         candidate.moved.contains(cast<Instruction>(slice[i]))))
      slice.insert_range(cast<Instruction>(slice[i])->operand_values());

  SmallVector<LoadInst *> loads;
  for (Instruction &inst : candidate.getInstructions())
    if (auto *load = dyn_cast<LoadInst>(&inst))
      if (load->isSimple() && load->getType()->isIntOrPtrTy() &&
          slice.contains(load) && !candidate.moved.contains(load))
        loads.push_back(load);
  return loads;
}

Preamble::Preamble(Candidate &candidate)
    : builder(candidate.getEntry()->getContext()), candidate(candidate) {
  startBlock();
  SmallVector<LoadInst *> wanted = findShapeLoads(candidate);
  wanted.truncate(std::min<size_t>(wanted.size(), maxHoistedLoads));
  for (LoadInst *load : wanted)
    if (!hoisted.contains(load))
      hoist(*load, wanted);
}

Preamble::~Preamble() {
  for (Step &step : steps)
    step.block->dropAllReferences();
  for (Step &step : steps)
    step.block->eraseFromParent();
}

void Preamble::startBlock() {
  BasicBlock *block =
      BasicBlock::Create(builder.getContext(), "nu.preamble",
                         &candidate.function.copy, candidate.getEntry());
  builder.SetInsertPoint(new UnreachableInst(builder.getContext(), block));
  builder.SetCurrentDebugLocation(candidate.nests.front()->getStartLoc());
  steps.push_back({block, builder.getTrue()});
}

void Preamble::require(Value *condition, const Twine &reason) {
  if (match(condition, m_One()))
    return;
  steps.back().condition = builder.CreateFreeze(condition);
  steps.back().reason = reason.str();
  startBlock();
}

/// A block that tells the runtime `reason` on the way to `fallback`.
BasicBlock *Preamble::explain(StringRef reason, BasicBlock *fallback) {
  Function &function = candidate.function.copy;
  BasicBlock *block = BasicBlock::Create(function.getContext(), "nu.explain",
                                         &function, fallback);
  IRBuilder<> cold(BranchInst::Create(fallback, block));
  const DILocation *start =
      findUserLocation(candidate.nests.front()->getStartLoc());
  std::string place =
      start ? formatv("{0}:{1}:{2}", sys::path::filename(start->getFilename()),
                      start->getLine(), start->getColumn())
            : std::string("nu");
  cold.CreateCall(function.getParent()->getOrInsertFunction(
                      "__nu_explain_fallback", cold.getVoidTy(),
                      cold.getPtrTy(), cold.getInt32Ty(), cold.getInt32Ty()),
                  {cold.CreateGlobalString(place + '\0' + reason.str()),
                   cold.getInt32(1), cold.getInt32(0)})
      ->setDoesNotThrow();
  return block;
}

void Preamble::attach(BasicBlock *success) {
  LoopInfo &loops = candidate.function.loops;
  BasicBlock *preheader = candidate.getPreheader();
  BasicBlock *fallback =
      SplitBlock(preheader, preheader->getTerminator()->getIterator(),
                 static_cast<DominatorTree *>(nullptr), &loops);
  BasicBlock *next = success;
  auto place = [&](BasicBlock *block) {
    if (Loop *parent = loops.getLoopFor(preheader))
      parent->addBasicBlockToLoop(block, loops);
    return block;
  };
  for (auto &[block, condition, reason] : reverse(steps)) {
    BasicBlock *failure =
        reason.empty() ? fallback : place(explain(reason, fallback));
    ReplaceInstWithInst(block->getTerminator(),
                        BranchInst::Create(next, failure, condition));
    next = place(block);
  }
  preheader->getTerminator()->setSuccessor(0, next);
  steps.clear();
}

Value *Preamble::getOriginal(Value *value) const {
  for (auto [original, load] : hoisted)
    if (load == value)
      return original;
  return value;
}

Value *Preamble::findHoisted(Value *value) const {
  for (auto [original, load] : hoisted)
    if (isSameExpression(load, value))
      return load;
  return value;
}

Value *Preamble::evaluate(Value *value, Mode mode) {
  if (!candidate.defines(value))
    return value;
  if (isa<LoadInst>(value))
    return hoisted.lookup(value);
  if (Constant *outcome = candidate.foldNullTest(value))
    return outcome;
  if (auto known = evaluated.find({value, mode}); known != evaluated.end())
    return known->second;
  Value *result = nullptr;
  if (auto *phi = dyn_cast<PHINode>(value)) {
    if (phi->getNumIncomingValues() == 1)
      result = getInvariant(phi->getIncomingValue(0));
    else if (mode != Mode::Invariant)
      result = probeIndex(*phi, mode);
  } else {
    result = evaluateOperation(*cast<Instruction>(value), mode);
  }
  return evaluated[{value, mode}] = result;
}

Value *Preamble::evaluateOperation(Instruction &inst, Mode mode) {
  if (inst.mayReadFromMemory() || !isSafeToSpeculativelyExecute(&inst))
    return nullptr;
  SmallVector<Value *> operands;
  for (Value *operand : inst.operand_values())
    if (!operands.emplace_back(evaluate(operand, mode)))
      return nullptr;
  // Equal addresses must be one value, so that each is loaded once.
  for (Instruction *earlier : operations)
    if (equal(earlier->operand_values(), operands) &&
        earlier->isSameOperationAs(&inst) &&
        earlier->hasSameSubclassOptionalData(&inst))
      return earlier;
  Instruction *copy = builder.Insert(inst.clone());
  copy->dropUBImplyingAttrsAndMetadata();
  for (auto [use, operand] : zip_equal(copy->operands(), operands))
    use.set(operand);
  return operations.emplace_back(copy);
}

/// The test of a loop that moves an index by one towards a bound, or null.
static ICmpInst *findUnitStepTest(Loop &loop, bool &isUpward) {
  auto *branch = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
  if (!branch || loop.getExitingBlock() != loop.getHeader() ||
      !loop.contains(branch->getSuccessor(0)))
    return nullptr;
  auto *test = dyn_cast<ICmpInst>(branch->getCondition());
  auto *index = test ? dyn_cast<PHINode>(test->getOperand(0)) : nullptr;
  if (!index || index->getParent() != loop.getHeader())
    return nullptr;
  CmpInst::Predicate strict = test->getStrictPredicate();
  Value *next = index->getIncomingValueForBlock(loop.getLoopLatch());
  isUpward = ICmpInst::isLT(strict);
  if (isUpward)
    return match(next, m_Add(m_Specific(index), m_One())) ? test : nullptr;
  return ICmpInst::isGT(strict) &&
                 match(next, m_Add(m_Specific(index), m_AllOnes()))
             ? test
             : nullptr;
}

/// The value of `phi` in the middle iteration of a plainly counted loop, which
/// triangular nests and tests for boundaries let through, or else in the first.
Value *Preamble::probeIndex(PHINode &phi, Mode mode) {
  Loop *loop = candidate.function.loops.getLoopFor(phi.getParent());
  if (!loop || loop->getHeader() != phi.getParent())
    return nullptr;
  Value *first =
      evaluate(phi.getIncomingValueForBlock(loop->getLoopPreheader()), mode);
  bool isUpward = false;
  ICmpInst *test = findUnitStepTest(*loop, isUpward);
  if (!first || !test || mode == Mode::First)
    return first;
  if (test->getOperand(0) != &phi)
    return nullptr;
  // A bound that depends on the index finds this entry.
  evaluated[{&phi, mode}] = nullptr;
  Value *bound = evaluate(test->getOperand(1), mode);
  if (!bound)
    return nullptr;
  Value *low = isUpward ? first : bound, *high = isUpward ? bound : first;
  Value *half = builder.CreateLShr(builder.CreateSub(high, low), 1);
  Value *middle = isUpward ? builder.CreateAdd(first, half)
                           : builder.CreateSub(first, half);
  return builder.CreateSelect(
      builder.CreateICmp(test->getPredicate(), first, bound), middle, first);
}

/// Whether the probed iteration reaches `block`, or null if that is not known.
Value *Preamble::probeBlock(BasicBlock *block, Mode mode) {
  PreparedFunction &function = candidate.function;
  if (block == candidate.getEntry())
    return builder.getTrue();
  BasicBlock *dominator = function.dominators[block]->getIDom()->getBlock();
  if (Loop *loop = function.loops.getLoopFor(dominator)) {
    // Past an exit in mid-loop, control may come in some later iteration only.
    if (!loop->isLoopExiting(loop->getHeader()) &&
        loop->getExitingBlock() != loop->getLoopLatch() &&
        candidate.defines(loop->getHeader()->getTerminator()))
      return nullptr;
  }
  Value *reached = probeBlock(dominator, mode);
  if (const auto *bailout = function.bailouts.find(dominator);
      bailout && reached) {
    Value *value = evaluate(bailout->condition, mode);
    if (!value)
      return nullptr;
    reached = builder.CreateLogicalAnd(
        reached, bailout->goesOnIf ? value : builder.CreateNot(value));
  }
  if (!reached || alwaysReaches(dominator, block, function.loops))
    return reached;
  auto *branch = dyn_cast<BranchInst>(dominator->getTerminator());
  if (!branch || !block->getSinglePredecessor())
    return nullptr;
  Value *taken = evaluate(branch->getCondition(), mode);
  if (!taken)
    return nullptr;
  if (branch->getSuccessor(0) != block)
    taken = builder.CreateNot(taken);
  return builder.CreateLogicalAnd(reached, taken);
}

/// A moved call counts as one, since it may turn out to have no summary.
bool Preamble::hasBailouts() const {
  return !candidate.moved.empty() ||
         any_of(candidate.getBlocks(), [&](BasicBlock *block) {
           return candidate.function.bailouts.find(block);
         });
}

/// Whether probing the first iteration tests each bailout that can come before
/// `block` in it. One in an inner loop or under a condition is not tested.
bool Preamble::seesBailoutsBefore(BasicBlock *block) const {
  PreparedFunction &function = candidate.function;
  ArrayRef<BasicBlock *> order = candidate.getBlocks();
  // Only the first nest is sure to come before all moved calls.

  if (!candidate.moved.empty() && !candidate.nests.front()->contains(block))
    return false;
  auto isAhead = [&](BasicBlock *other) {
    // The order may put a loop's exit ahead of its body.
    Loop *loop = function.loops.getLoopFor(other);
    while (loop->getParentLoop() && !loop->contains(block) &&
           !loop->getParentLoop()->contains(block))
      loop = loop->getParentLoop();
    return find(order, loop->contains(block) ? other : loop->getHeader()) <
           find(order, block);
  };
  return all_of(candidate.getBlocks(), [&](BasicBlock *other) {
    return !function.bailouts.find(other) || !isAhead(other) ||
           (function.dominators.dominates(other, block) &&
            function.loops.getLoopFor(other)->contains(block));
  });
}

/// Whether the probed iteration comes to one of `sites`; null if not known.
Value *Preamble::probeSites(ArrayRef<LoadInst *> sites, Mode mode) {
  Value *reached = nullptr;
  for (BasicBlock *block :
       map_range(sites, [](LoadInst *site) { return site->getParent(); }))
    if (mode == Mode::Middle || seesBailoutsBefore(block))
      if (Value *here = probeBlock(block, mode))
        reached = reached ? builder.CreateLogicalOr(reached, here) : here;
  return reached;
}

void Preamble::requireReadable(LoadInst &load, Value *pointer,
                               ArrayRef<LoadInst *> sites) {
  Value *isCertain =
      probeSites(sites, hasBailouts() ? Mode::First : Mode::Middle);
  if (isCertain && match(isCertain, m_One()))
    return;
  Type *i64 = builder.getInt64Ty();
  CallInst *isReadable = builder.CreateCall(
      load.getModule()->getOrInsertFunction("__nu_may_load", i64, i64,
                                            builder.getPtrTy(), i64),
      {builder.CreateZExt(isCertain ? builder.CreateFreeze(isCertain)
                                    : builder.getFalse(),
                          i64),
       builder.CreateFreeze(pointer),
       builder.getInt64(
           load.getDataLayout().getTypeStoreSize(load.getType()))});
  isReadable->setDoesNotThrow();
  markHarmless(*isReadable);
  require(builder.CreateIsNotNull(isReadable));
}

Value *Preamble::getIsReached(BasicBlock *block) {
  auto [entry, isNew] = isReached.try_emplace(block);
  if (Value *reached = isNew ? probeBlock(block, Mode::Middle) : nullptr)
    entry->second = builder.CreateFreeze(reached);
  return entry->second;
}

/// Hoists `load`, with all of `wanted` that read the same place, if it can.
void Preamble::hoist(LoadInst &load, ArrayRef<LoadInst *> wanted) {
  Value *pointer = getInvariant(load.getPointerOperand());
  // A watched pointer is valid this early unless the nest itself makes it so,
  // by storing numbers over it. Only directives, which must hold without types
  // too, are worth that risk.
  bool isDirected =
      candidate.function.directed.isDirected(*candidate.nests.front());
  if (!pointer ||
      (!isDirected && is_contained(watched, getUnderlyingObject(pointer))))
    return;
  auto sites = to_vector(make_filter_range(wanted, [&](LoadInst *other) {
    return other->getType() == load.getType() &&
           getInvariant(other->getPointerOperand()) == pointer;
  }));

  SmallVector<Instruction *> clobbers;
  for (LoadInst *site : sites)
    append_range(clobbers, findClobbers(*site, candidate.getBlocks(),
                                        candidate.function.aliases));
  // The guard can tell two pointers apart, but not one from itself.
  if (any_of(clobbers, [&](Instruction *clobber) {
        if (candidate.moved.contains(clobber))
          return false;
        Value *target = getLoadStorePointerOperand(clobber);
        if (auto *fill = dyn_cast<MemIntrinsic>(clobber))
          target = fill->getRawDest();
        return !target || getInvariant(getUnderlyingObject(target)) ==
                              getUnderlyingObject(pointer);
      }))
    return;

  if (!isDereferenceableAndAlignedPointer(
          pointer, load.getType(), load.getAlign(), load.getDataLayout())) {
    Value *reached = probeSites(sites, Mode::Middle);
    if (!reached)
      return;
    require(reached);
    if (hasBailouts())
      requireReadable(load, pointer, sites);
  }

  LoadInst *copy =
      builder.CreateAlignedLoad(load.getType(), pointer, load.getAlign());
  for (LoadInst *site : sites)
    hoisted[site] = copy;
  if (!clobbers.empty())
    watched.push_back(copy);
  // What waited for this load can now be evaluated.
  for (auto entry = evaluated.begin(); entry != evaluated.end(); ++entry)
    if (!entry->second)
      evaluated.erase(entry);
}

} // namespace llvm::nu
