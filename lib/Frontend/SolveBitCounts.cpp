//===- SolveBitCounts.cpp - Loops that count the bits of a word -----------===//

#include "Reshape.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

namespace llvm::nu {

using namespace PatternMatch;

/// The value that `phi` takes in the next iteration of `loop`.
static Value *getNext(const PHINode &phi, const Loop &loop) {
  return phi.getIncomingValueForBlock(loop.getLoopLatch());
}

/// What `count` gains until `word` is used up: `ctpop` for its ones, `ctlz` for
/// its length, or nothing of either kind. A word that `isPositive` has no sign
/// to shift in.
static Intrinsic::ID classify(PHINode &word, PHINode &count, const Loop &loop,
                              bool isPositive) {
  auto same = m_Specific(&word);
  Value *rest = getNext(word, loop), *gain = nullptr;
  if (!match(getNext(count, loop), m_c_Add(m_Specific(&count), m_Value(gain))))
    return Intrinsic::not_intrinsic;
  auto less = m_CombineOr(m_Add(same, m_AllOnes()), m_Sub(same, m_One()));
  if (match(rest, m_c_And(same, less)) && match(gain, m_One()))
    return Intrinsic::ctpop;
  auto two = m_SpecificInt(2);
  if (!match(rest, m_CombineOr(m_LShr(same, m_One()), m_UDiv(same, two))) &&
      !(isPositive &&
        match(rest, m_CombineOr(m_AShr(same, m_One()), m_SDiv(same, two)))))
    return Intrinsic::not_intrinsic;
  if (match(gain, m_One()))
    return Intrinsic::ctlz;
  return match(gain, m_ZExtOrSelf(m_c_And(same, m_One())))
             ? Intrinsic::ctpop
             : Intrinsic::not_intrinsic;
}

/// Whether `loop` leaves nothing behind but its two variables.
static bool isBare(const Loop &loop) {
  BasicBlock *header = loop.getHeader();
  return loop.isInnermost() && loop.getLoopPreheader() && loop.getLoopLatch() &&
         loop.getExitingBlock() == header && header->hasNPredecessors(2) &&
         hasNItems(header->phis(), 2) &&
         all_of(loop.blocks(), [&](BasicBlock *block) {
           return none_of(*block, [&](Instruction &inst) {
             return inst.mayHaveSideEffects() ||
                    (!isa<PHINode>(inst) &&
                     any_of(inst.users(), [&](User *user) {
                       return !loop.contains(cast<Instruction>(user));
                     }));
           });
         });
}

static bool solveBitCount(Loop &loop) {
  BasicBlock *header = loop.getHeader(), *body = nullptr;
  CmpPredicate predicate;
  Value *tested = nullptr;
  if (!match(header->getTerminator(),
             m_Br(m_ICmp(predicate, m_Value(tested), m_ZeroInt()),
                  m_BasicBlock(body), m_BasicBlock())) ||
      !loop.contains(body) || !isBare(loop))
    return false;
  bool isPositive = predicate == CmpInst::ICMP_SGT;
  PHINode *word = &*header->phis().begin(),
          *count = cast<PHINode>(word->getNextNode());
  if (tested == count)
    std::swap(word, count);
  if (tested != word || !count->getType()->isIntegerTy() ||
      !(isPositive || predicate == CmpInst::ICMP_NE ||
        predicate == CmpInst::ICMP_UGT))
    return false;
  Intrinsic::ID kind = classify(*word, *count, loop, isPositive);
  if (kind == Intrinsic::not_intrinsic)
    return false;

  // The loop starts with its last values, and so ends at once.
  BasicBlock *before = loop.getLoopPreheader();
  IRBuilder<> builder(before->getTerminator());
  Value *bits = word->getIncomingValueForBlock(before);
  Value *zero = Constant::getNullValue(word->getType()), *rest = zero;
  if (isPositive) {
    rest = builder.CreateBinaryIntrinsic(Intrinsic::smin, bits, zero);
    bits = builder.CreateBinaryIntrinsic(Intrinsic::smax, bits, zero);
  }
  Value *gain =
      kind == Intrinsic::ctpop
          ? builder.CreateUnaryIntrinsic(kind, bits)
          : builder.CreateSub(
                ConstantInt::get(word->getType(),
                                 word->getType()->getIntegerBitWidth()),
                builder.CreateBinaryIntrinsic(kind, bits, builder.getFalse()));
  word->setIncomingValueForBlock(before, rest);
  count->setIncomingValueForBlock(
      before,
      builder.CreateAdd(count->getIncomingValueForBlock(before),
                        builder.CreateZExtOrTrunc(gain, count->getType())));
  cast<BranchInst>(header->getTerminator())->setCondition(builder.getFalse());
  return true;
}

bool solveBitCounts(Function &function, FunctionAnalysisManager &manager) {
  bool isChanged = false;
  for (Loop *loop :
       manager.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    isChanged |= solveBitCount(*loop);
  manager.invalidate(function, PreservedAnalyses::none());
  return isChanged;
}

} // namespace llvm::nu
