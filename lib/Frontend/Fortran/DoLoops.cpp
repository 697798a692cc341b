//===- DoLoops.cpp - flang's loops, in the form of C's --------------------===//

#include "Fortran.h"

#include "../SourceNames.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

namespace llvm::nu {

using namespace PatternMatch;

constexpr StringLiteral elementCounterKind = "nu.element";

namespace {
/// A sum in 64 bits, in which a loop's first value cancels out.
class Sum {
public:
  void add(Value *value, int64_t factor, unsigned depth = 0) {
    constexpr unsigned maxDepth = 4;
    Value *left = nullptr, *right = nullptr;
    if (auto *number = dyn_cast<ConstantInt>(value)) {
      constant += static_cast<uint64_t>(number->getSExtValue()) * factor;
    } else if (match(value, m_SExt(m_Value(left)))) {
      add(left, factor, depth);
    } else if (match(value, m_SDiv(m_Value(left), m_AllOnes()))) {
      add(left, -factor, depth);
    } else if (depth < maxDepth &&
               (match(value, m_Add(m_Value(left), m_Value(right))) ||
                match(value, m_Sub(m_Value(left), m_Value(right))))) {
      add(left, factor, depth + 1);
      add(right, isa<SubOperator>(value) ? -factor : factor, depth + 1);
    } else {
      terms[value] += factor;
    }
  }

  /// Fortran requires that a loop's bounds fit their type.
  Value *build(IRBuilder<> &builder) const {
    Value *sum = builder.getInt64(constant);
    for (auto [value, factor] : terms) {
      if (factor == 0)
        continue;
      Value *term = builder.CreateSExt(value, builder.getInt64Ty());
      if (factor != 1)
        term = builder.CreateNSWMul(term, builder.getInt64(factor));
      sum = match(sum, m_Zero()) ? term : builder.CreateNSWAdd(term, sum);
    }
    return sum;
  }

  uint64_t constant = 0;

private:
  MapVector<Value *, int64_t> terms;
};
} // namespace

/// Where the body keeps the variable that `index` is the value of.
static Value *findHome(PHINode &index, const Loop &loop) {
  for (User *user : index.users()) {
    if (isa<TruncInst>(user) && user->hasOneUser())
      user = user->user_back();
    if (auto *store = dyn_cast<StoreInst>(user);
        store && loop.contains(store) &&
        (store->getValueOperand() == &index ||
         isa<TruncInst>(store->getValueOperand())) &&

        !isa<GetElementPtrInst>(store->getPointerOperand()))
      return store->getPointerOperand();
  }
  return nullptr;
}

/// The sum that gives `index` its next value, or null.
static Instruction *findIncrement(PHINode &index, Value *home,
                                  const Loop &loop) {
  Value *next = index.getIncomingValueForBlock(loop.getLoopLatch());
  Value *old = nullptr, *step = nullptr;
  if (!match(next, m_Add(m_Value(old), m_Value(step))) ||
      (old != &index && !(home && match(old, m_Load(m_Specific(home))))))
    return nullptr;
  return cast<Instruction>(next);
}

static unsigned getHeight(const Loop &loop) {
  unsigned below = 0;
  for (const Loop *inner : loop)
    below = std::max(below, getHeight(*inner));
  return below + 1;
}

/// `x` if `trips` is `max(x, 0)`, which makes no difference to a loop.
static Value *dropClamp(Value *trips) {
  Value *inner = nullptr;
  while (match(trips, m_SMax(m_Value(inner), m_Zero())))
    trips = inner;
  return trips;
}

static Value *widen(IRBuilder<> &builder, Value *value) {
  Value *narrow = nullptr;
  if (match(value, m_Trunc(m_SExt(m_Value(narrow)))) &&
      narrow->getType() == value->getType())
    return cast<TruncInst>(value)->getOperand(0);
  return builder.CreateSExt(value, builder.getInt64Ty());
}

/// Gives `loop` a counter that goes from `first` by `step` for `trips`
/// iterations. Its 64 bits keep it from wrapping after the last.
static PHINode *addCounter(Loop &loop, ICmpInst &test, Value *first,
                           int64_t step, Value *trips) {
  IRBuilder<> builder(loop.getLoopPredecessor()->getTerminator());
  Sum last;
  Value *span = nullptr;
  ConstantInt *divisor = nullptr;
  if (match(trips,
            m_SExtOrSelf(m_SDiv(m_Value(span), m_ConstantInt(divisor)))) &&
      divisor->getSExtValue() == step)
    last.add(span, 1);
  else
    last.add(trips, step);
  last.add(first, 1);
  last.constant -= step;
  Value *bound = last.build(builder);

  builder.SetInsertPoint(&loop.getHeader()->front());
  PHINode *counter = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.SetInsertPoint(loop.getLoopLatch()->getTerminator());
  counter->addIncoming(first, loop.getLoopPredecessor());
  counter->addIncoming(builder.CreateNSWAdd(counter, builder.getInt64(step)),
                       loop.getLoopLatch());
  test.setPredicate(step > 0 ? CmpInst::ICMP_SLE : CmpInst::ICMP_SGE);
  test.setOperand(0, counter);
  test.setOperand(1, bound);
  return counter;
}

/// The last store of `block` to `pointer`, or anywhere if that is null.
static StoreInst *findLastStore(BasicBlock &block, Value *pointer) {
  for (Instruction &inst : reverse(block))
    if (auto *store = dyn_cast<StoreInst>(&inst);
        store && (!pointer || store->getPointerOperand() == pointer))
      return store;
  return nullptr;
}

/// A loop that has a `stop` or the like keeps its variable and its count in
/// memory. This gives it the phis that others have.
static void addPhis(Loop &loop, ICmpInst &test, BasicBlock *body,
                    BasicBlock *exit) {
  BasicBlock *before = loop.getLoopPredecessor(), *latch = loop.getLoopLatch();
  Value *count = getLoadStorePointerOperand(test.getOperand(0));
  StoreInst *next = findLastStore(*latch, nullptr);
  if (!isa_and_present<AllocaInst>(count) || !next ||
      !body->getSinglePredecessor() || !exit->getSinglePredecessor())
    return;
  Value *home = next->getPointerOperand();
  StoreInst *first = findLastStore(*before, home);
  StoreInst *trips = findLastStore(*before, count);
  StoreInst *fewer = findLastStore(*latch, count);
  // The user's own variables have names, and more uses.
  DISubprogram *procedure = latch->getParent()->getSubprogram();
  if (!procedure ||
      procedure->getUnit()->getEmissionKind() != DICompileUnit::FullDebug ||
      !first || !trips || !fewer || !count->hasNUses(4) ||
      !getSourceName(count).empty() ||
      getLoadStoreType(trips)->getScalarSizeInBits() > 64 ||
      !match(fewer->getValueOperand(),
             m_Sub(m_Load(m_Specific(count)), m_One())) ||
      !match(next->getValueOperand(),
             m_Add(m_Load(m_Specific(home)), m_Value())))
    return;

  IRBuilder<> builder(&loop.getHeader()->front());
  PHINode *index = builder.CreatePHI(getLoadStoreType(next), 2);
  PHINode *left = builder.CreatePHI(builder.getInt64Ty(), 2);
  index->addIncoming(first->getValueOperand(), before);
  index->addIncoming(next->getValueOperand(), latch);
  builder.SetInsertPoint(trips);
  left->addIncoming(
      builder.CreateSExt(trips->getValueOperand(), left->getType()), before);
  builder.SetInsertPoint(fewer);
  left->addIncoming(builder.CreateSub(left, builder.getInt64(1)), latch);
  test.setOperand(0, left);
  test.setOperand(1, builder.getInt64(0));
  next->setOperand(0, index);
  next->clone()->insertBefore(exit->getFirstInsertionPt());
  next->moveBefore(body->getFirstInsertionPt());
  fewer->eraseFromParent();
}

/// In `a(k + 1:n, j) = ...`, the `k + 1` that an outer loop computes, or null.
/// Counting from there makes the nest the one that loops would be.
static Value *findSectionStart(Loop &loop, PHINode &index) {
  Loop *outer = loop.getParentLoop();
  StoreInst *store = findLastStore(*loop.getLoopLatch(), nullptr);
  auto *element =
      store ? dyn_cast<GetElementPtrInst>(store->getPointerOperand()) : nullptr;
  if (!outer || !loop.isInnermost() || isArrayExpression(*outer) || !element)
    return nullptr;
  SetVector<Value *> parts(from_range, drop_begin(element->operand_values()));
  for (unsigned i = 0; i < parts.size(); ++i) {
    Instruction *start = nullptr;
    Value *moving = nullptr;
    if (match(parts[i], m_Add(m_Mul(m_Sub(m_Value(moving), m_Value()), m_One()),
                              m_Sub(m_Instruction(start), m_Value()))) &&
        (moving == &index ||
         match(moving, m_Sub(m_Add(m_Specific(&index), m_Value()), m_One()))) &&
        outer->contains(start) && !loop.contains(start))
      return start;
    if (auto *op = dyn_cast<BinaryOperator>(parts[i]); op && loop.contains(op))
      parts.insert_range(op->operand_values());
  }
  return nullptr;
}

static void rewrite(Loop &loop) {
  constexpr unsigned maxStepBits = 20;
  BasicBlock *header = loop.getHeader(), *before = loop.getLoopPredecessor();
  auto *branch = dyn_cast<BranchInst>(header->getTerminator());

  if (!before || !loop.getLoopLatch() || !branch || !branch->isConditional() ||
      !match(branch->getCondition(),
             m_OneUse(m_SpecificICmp(CmpInst::ICMP_SGT, m_Value(), m_Zero()))))
    return;
  auto &test = cast<ICmpInst>(*branch->getCondition());
  addPhis(loop, test, branch->getSuccessor(0), branch->getSuccessor(1));
  auto *left = dyn_cast<PHINode>(test.getOperand(0));
  if (!left || left->getParent() != header ||
      !left->getType()->isIntegerTy(64) ||
      !match(left->getIncomingValueForBlock(loop.getLoopLatch()),
             m_Sub(m_Specific(left), m_One())))
    return;

  auto &index = cast<PHINode>(header->front());
  Value *trips = dropClamp(left->getIncomingValueForBlock(before));
  Value *home = findHome(index, loop);
  std::string name = home ? getVariableName(home, *header->getParent()) : "";
  Instruction *increment = findIncrement(index, home, loop);
  auto *step =
      increment ? dyn_cast<ConstantInt>(increment->getOperand(1)) : nullptr;
  IRBuilder<> builder(before->getTerminator());
  if (!step || step->isZero() || step->getBitWidth() > 64 ||
      !step->getValue().isSignedIntN(maxStepBits)) {
    // Fortran forbids changing the variable in the loop.
    if (increment)
      increment->setOperand(0, &index);
    setSourceName(*addCounter(loop, test, builder.getInt64(1), 1, trips),
                  name.empty() ? "trip" : name + "_trip");
    return;
  }

  Value *first = widen(builder, index.getIncomingValueForBlock(before));
  Value *start =
      home || !step->isOne() ? nullptr : findSectionStart(loop, index);
  PHINode *counter = addCounter(loop, test, start ? start : first,
                                step->getSExtValue(), trips);
  // The loops of an array expression go by its dimensions.
  setSourceName(*counter,
                name.empty() ? "dim" + std::to_string(getHeight(loop)) : name);
  if (!home)
    counter->setMetadata(elementCounterKind,
                         MDNode::get(header->getContext(), {}));
  builder.SetInsertPoint(&*header->getFirstInsertionPt());
  Value *wide =
      start ? builder.CreateNSWAdd(builder.CreateNSWSub(counter, start), first)
            : counter;
  index.replaceAllUsesWith(builder.CreateTrunc(wide, index.getType(), "", false,
                                               increment->hasNoSignedWrap()));
  index.eraseFromParent();
}

void rewriteDoLoops(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder())
    rewrite(*loop);
}

bool countsElements(const Value &counter) {
  const auto *phi = dyn_cast<PHINode>(&counter);
  return phi && phi->hasMetadata(elementCounterKind);
}

static bool testsStrides(Value *condition) {
  Value *left = nullptr, *right = nullptr;
  if (match(condition, m_And(m_Value(left), m_Value(right))))
    return testsStrides(left) && testsStrides(right);
  return match(condition, m_SpecificICmp(CmpInst::ICMP_EQ, m_Value(left),
                                         m_ConstantInt())) &&
         left->getType()->isIntegerTy(64);
}

/// The loop whose preheader is `block`.
static const Loop *findLoopAfter(const BasicBlock *block,
                                 const LoopInfo &loops) {
  const BasicBlock *next = block->getSingleSuccessor();
  return next && loops.isLoopHeader(next) ? loops.getLoopFor(next) : nullptr;
}

bool choosesByStride(const BranchInst &branch, const LoopInfo &loops) {
  if (!branch.isConditional() || !isFortran(*branch.getModule()) ||
      !testsStrides(branch.getCondition()))
    return false;
  const Loop *fast = findLoopAfter(branch.getSuccessor(0), loops);
  const Loop *slow = findLoopAfter(branch.getSuccessor(1), loops);
  auto locate = [](const Loop *loop) {
    return loop->getHeader()->getTerminator()->getDebugLoc();
  };
  return fast && slow && locate(fast) && locate(fast) == locate(slow);
}

bool isStridedCopy(const Loop &loop, const LoopInfo &loops) {
  const BasicBlock *preheader = loop.getLoopPreheader();
  const BasicBlock *before =
      preheader ? preheader->getSinglePredecessor() : nullptr;
  const auto *branch =
      before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
  return branch && choosesByStride(*branch, loops) &&
         branch->getSuccessor(1) == preheader;
}

} // namespace llvm::nu
