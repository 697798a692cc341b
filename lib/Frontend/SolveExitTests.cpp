//===- SolveExitTests.cpp - Loops that test a multiple of their index -----===//

#include "Reshape.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

namespace llvm::nu {

using namespace PatternMatch;

static bool solveExitTest(Loop &loop) {
  CmpPredicate predicate;
  Value *position = nullptr, *bound = nullptr;
  Instruction *exit = loop.getHeader()->getTerminator();

  if (!loop.getLoopPreheader() ||
      !match(exit, m_Br(m_ICmp(predicate, m_Value(position), m_Value(bound)),
                        m_BasicBlock(), m_BasicBlock())) ||
      !is_contained({CmpInst::ICMP_SLT, CmpInst::ICMP_SLE},
                    CmpInst::Predicate(predicate)) ||
      !bound->getType()->isIntegerTy(32))
    return false;

  Value *offset = ConstantInt::get(bound->getType(), 0);
  Value *index = nullptr;
  const APInt *factor = nullptr;
  auto product = m_CombineOr(m_NSWMul(m_Value(index), m_APInt(factor)),
                             m_NSWMul(m_APInt(factor), m_Value(index)));
  bool isChanged = false;
  if (!(match(position, product) ||
        match(position, m_c_NSWAdd(product, m_Value(offset)))) ||
      factor->slt(2) || !isa<PHINode>(index) || loop.isLoopInvariant(index) ||
      !loop.makeLoopInvariant(bound, isChanged) ||
      !loop.makeLoopInvariant(offset, isChanged))
    return false;

  // In 64 bits nothing overflows, and the quotient fits in 32 again.
  IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  auto widen = [&](Value *value) {
    return builder.CreateSExt(value, builder.getInt64Ty());
  };
  Value *room =
      builder.CreateNSWSub(builder.CreateNSWSub(widen(bound), widen(offset)),
                           builder.getInt64(predicate == CmpInst::ICMP_SLT));
  Value *divisor = builder.getInt64(factor->getSExtValue());
  Value *isRoundedUp = builder.CreateICmpSLT(builder.CreateSRem(room, divisor),
                                             builder.getInt64(0));
  Value *last = builder.CreateTrunc(
      builder.CreateNSWSub(builder.CreateSDiv(room, divisor),
                           builder.CreateZExt(isRoundedUp, room->getType())),
      index->getType());
  builder.SetInsertPoint(exit);
  cast<BranchInst>(exit)->setCondition(builder.CreateICmpSLE(index, last));
  return true;
}

bool solveExitTests(Function &function, FunctionAnalysisManager &manager) {
  bool isChanged = false;
  for (Loop *loop :
       manager.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    isChanged |= solveExitTest(*loop);
  manager.invalidate(function, PreservedAnalyses::none());
  return isChanged;
}

} // namespace llvm::nu
