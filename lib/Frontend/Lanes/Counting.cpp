//===- Counting.cpp - A loop's variables as functions of its iteration ----===//

#include "Counting.h"

#include "../Effects.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

namespace llvm::nu::lanes {

/// A copy in the preheader of what the header computes as `value` every time,
/// or null.
static Value *copyBound(Value *value, Loop &loop, AAResults &aliases) {
  if (loop.isLoopInvariant(value))
    return value;
  auto *inst = cast<Instruction>(value);
  auto *load = dyn_cast<LoadInst>(inst);
  auto isCall = [](Instruction *clobber) { return isOpaqueCall(*clobber); };
  if (inst->getParent() != loop.getHeader() ||
      !(load
            ? load->isSimple() &&
                  all_of(findClobbers(*load, loop.getBlocks(), aliases), isCall)
            : isa<BinaryOperator, CastInst, CmpInst, SelectInst,
                  GetElementPtrInst>(inst)))
    return nullptr;
  auto operands = map_to_vector(inst->operand_values(), [&](Value *operand) {
    return copyBound(operand, loop, aliases);
  });
  if (is_contained(operands, nullptr))
    return nullptr;
  Instruction *copy = inst->clone();
  for (auto [use, operand] : zip_equal(copy->operands(), operands))
    use.set(operand);
  copy->insertBefore(loop.getLoopPreheader()->getTerminator()->getIterator());
  return copy;
}

const SCEV *protectDivisions(const SCEV *expression,
                             ScalarEvolution &evolution) {
  struct Protector : SCEVRewriteVisitor<Protector> {
    using SCEVRewriteVisitor::SCEVRewriteVisitor;
    const SCEV *visitUDivExpr(const SCEVUDivExpr *quotient) {
      return SE.getUDivExpr(visit(quotient->getLHS()),
                            SE.getUMaxExpr(visit(quotient->getRHS()),
                                           SE.getOne(quotient->getType())));
    }
  };
  return Protector(evolution).visit(expression);
}

static Value *expand(const SCEV *expression, Loop &loop,
                     SCEVExpander &expander) {
  Instruction *end = loop.getLoopPreheader()->getTerminator();
  expression = protectDivisions(expression, *expander.getSE());
  return expander.isSafeToExpandAt(expression, end)
             ? expander.expandCodeFor(expression, nullptr, end)
             : nullptr;
}

Value *emitTripCount(Loop &loop, SCEVExpander &expander, AAResults &aliases) {
  ScalarEvolution &evolution = *expander.getSE();
  BasicBlock *header = loop.getHeader();
  auto *branch = dyn_cast<BranchInst>(header->getTerminator());
  if (!branch || !loop.isLoopExiting(header) ||
      any_of(*header, std::mem_fn(&Instruction::mayHaveSideEffects)))
    return nullptr;
  auto *test = dyn_cast<ICmpInst>(branch->getCondition());
  if (!test || !loop.contains(test))
    return nullptr;

  SmallVector<Value *, 2> operands(test->operand_values());
  CmpInst::Predicate predicate = test->getPredicate();
  scope_exit restore([&] {
    test->setPredicate(predicate);
    for (auto [use, operand] : zip_equal(test->operands(), operands))
      use.set(operand);
  });
  for (Use &use : test->operands())
    if (Value *bound = copyBound(use, loop, aliases))
      use.set(bound);
  // There is no wider type for one past the last. If that wraps, the count is
  // zero, and the loop as written would not have ended.
  if (Value *last = test->getOperand(1);
      ICmpInst::isLE(predicate) && last->getType()->isIntegerTy(64) &&
      loop.isLoopInvariant(last) && loop.contains(branch->getSuccessor(0))) {
    IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
    test->setOperand(1, builder.CreateAdd(last, builder.getInt64(1)));
    test->setPredicate(test->getStrictPredicate());
  }
  evolution.forgetLoop(&loop);
  const SCEV *count = evolution.getExitCount(&loop, header);
  Type *wide = Type::getInt64Ty(header->getContext());
  if (isa<SCEVCouldNotCompute>(count) ||
      evolution.getTypeSizeInBits(count->getType()) > 64)
    return nullptr;
  return expand(evolution.getNoopOrZeroExtend(count, wide), loop, expander);
}

Value *Induction::emit(IRBuilder<> &builder, Value *start, Value *step,
                       Value *iteration) const {
  Value *distance = builder.CreateMul(iteration, step);
  if (value->getType()->isPointerTy())
    return builder.CreatePtrAdd(start, distance);
  return builder.CreateTrunc(builder.CreateAdd(start, distance),
                             value->getType(), "", isPositive, fitsSigned);
}

bool reachesAddress(Value &value) {
  SmallSetVector<Value *, 16> reached;
  reached.insert(&value);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (User *user : reached[next]->users()) {
      unsigned opcode = cast<Instruction>(user)->getOpcode();
      if (opcode == Instruction::GetElementPtr)
        return true;
      if (is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul,
                        Instruction::Shl},
                       opcode) ||
          isa<SExtInst, ZExtInst, TruncInst, PHINode, SelectInst>(user))
        reached.insert(user);
    }
  }
  return false;
}

static std::optional<Induction> findInduction(Instruction &inst, Loop &loop,
                                              SCEVExpander &expander) {
  ScalarEvolution &evolution = *expander.getSE();
  if (!evolution.isSCEVable(inst.getType()) ||
      evolution.getTypeSizeInBits(inst.getType()) > 64)
    return std::nullopt;
  const auto *recurrence = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&inst));
  if (!recurrence || recurrence->getLoop() != &loop || !recurrence->isAffine())
    return std::nullopt;
  auto expandWide = [&](const SCEV *term) {
    if (term->getType()->isIntegerTy())
      term = evolution.getNoopOrSignExtend(term,
                                           Type::getInt64Ty(inst.getContext()));
    return expand(term, loop, expander);
  };
  Induction induction{&inst, expandWide(recurrence->getStart()),
                      expandWide(recurrence->getStepRecurrence(evolution))};
  if (!induction.start || !induction.step)
    return std::nullopt;
  return induction;
}

/// Makes the count zero unless `induction` gets through the loop in its width.
static void requireNoWrap(Induction &induction, Counting &counting,
                          IRBuilder<> &builder) {
  unsigned bits = induction.value->getType()->getIntegerBitWidth();
  induction.fitsSigned = true;
  induction.isPositive = any_of(induction.value->users(), IsaPred<ZExtInst>);
  Value *count = builder.CreateBinaryIntrinsic(Intrinsic::umin, counting.count,
                                               builder.getInt64(INT32_MAX));
  Value *start = builder.CreateFreeze(induction.start);
  Value *last = builder.CreateAdd(
      start, builder.CreateMul(builder.CreateSub(count, builder.getInt64(1)),
                               builder.CreateFreeze(induction.step)));
  Value *lowest = builder.getInt64(induction.isPositive ? 0 : minIntN(bits));
  Value *fits = builder.CreateAnd(
      {builder.CreateICmpSGE(start, lowest),
       builder.CreateICmpSGE(last, lowest),
       builder.CreateICmpSLE(last, builder.getInt64(maxIntN(bits)))});
  counting.count = builder.CreateSelect(fits, count, builder.getInt64(0));
}

CountingDraft::CountingDraft(Loop &loop, LoopInfo &loops,
                             DominatorTree &dominators,
                             TargetLibraryInfo &library)
    : loop(loop), assumptions(*loop.getHeader()->getParent()),
      evolution(*loop.getHeader()->getParent(), library, assumptions,
                dominators, loops),
      expander(evolution, ""),
      lastOld(loop.getLoopPreheader()->getTerminator()->getPrevNode()) {}

CountingDraft::~CountingDraft() {
  if (isKept)
    return;
  SCEVExpanderCleaner(expander).cleanup();
  Instruction *end = loop.getLoopPreheader()->getTerminator();
  while (end->getPrevNode() != lastOld)
    end->getPrevNode()->eraseFromParent();
}

std::optional<Counting> CountingDraft::emit(AAResults &aliases) {
  Counting counting{emitTripCount(loop, expander, aliases)};
  if (!counting.count)
    return std::nullopt;
  if (auto *known = dyn_cast<ConstantInt>(counting.count))
    counting.limit = known->getZExtValue();
  IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  for (BasicBlock *block : loop.blocks()) {
    for (Instruction &inst : *block) {
      bool isVariable = isa<PHINode>(inst) && block == loop.getHeader();
      bool isNarrow = inst.getType()->isIntegerTy() &&
                      inst.getType()->getIntegerBitWidth() <= 32;
      // Without `nsw`, only a test can show that a subscript is linear.
      bool isSubscript =
          isNarrow &&
          (isVariable || (isa<OverflowingBinaryOperator, TruncInst>(inst) &&
                          (!inst.hasNoSignedWrap() ||
                           any_of(inst.users(), IsaPred<ZExtInst>)))) &&
          reachesAddress(inst);
      if (!isVariable && !isSubscript)
        continue;
      if (auto induction = findInduction(inst, loop, expander)) {
        if (isSubscript)
          requireNoWrap(*induction, counting, builder);
        counting.inductions.push_back(*induction);
      } else if (isVariable && any_of(inst.users(), [&](User *user) {
                   // An early exit sees what the iteration before has left.
                   return loop.contains(cast<Instruction>(user)) ||
                          !loop.getExitingBlock();
                 })) {
        counting.carried.push_back(cast<PHINode>(&inst));
      } else {
        counting.hasLastValues |= isVariable;
      }
    }
  }
  return counting;
}

void keepCounting(Loop &loop, Counting &counting, function_ref<void()> change) {
  SmallPtrSet<PHINode *, 8> known(from_range,
                                  make_pointer_range(loop.getHeader()->phis()));
  change();
  // `SCEVExpander` adds only those that go from zero in steps of one.
  IRBuilder<> builder(loop.getHeader()->getContext());
  for (PHINode &phi : loop.getHeader()->phis())
    if (!known.contains(&phi))
      counting.inductions.push_back(
          {&phi, builder.getInt64(0), builder.getInt64(1)});
}

} // namespace llvm::nu::lanes
