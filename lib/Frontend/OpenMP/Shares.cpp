//===- Shares.cpp - The loops over a thread's share -----------------------===//

#include "OpenMP.h"
#include "Regions.h"

#include "../Fortran/Fortran.h"

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace llvm::nu {

using namespace PatternMatch;

/// On the load of the last iteration of a share.
constexpr StringLiteral boundTag = "nu.share.bound";
constexpr StringLiteral worksharingHint = "nu.loop.worksharing";

bool dealsShares(const Instruction &inst) {
  return calls(&inst, "__kmpc_for_static_init_") ||
         calls(&inst, "__kmpc_dispatch_next_");
}

bool runsOnTeam(const Function &function) {
  return isRegion(function) || any_of(instructions(function), dealsShares);
}

StringRef getEnclosingName(const Function &function) {
  return function.getName().split("..omp_par").first.split(wholeSuffix).first;
}

static bool isDivision(const User *user) {
  return cast<Instruction>(user)->isIntDivRem();
}

/// Follows the arithmetic from the `counter` of a loop to the user's variables,
/// and tags its divisions. flang leaves off that the rest cannot overflow.
static void markCounter(Value &counter, bool cannotOverflow) {
  auto isDivided = [](User *user) { return any_of(user->users(), isDivision); };
  bool isCollapsed = any_of(counter.users(), isDivided);
  for (User *user : counter.users()) {
    auto *inst = dyn_cast<BinaryOperator>(user);
    // Larger steps may span more than half of the type.
    if (!inst ||
        (cannotOverflow && !isCollapsed &&
         inst->getOpcode() == Instruction::Mul &&
         !match(inst, m_c_Mul(m_Value(), m_CombineOr(m_One(), m_AllOnes())))))
      continue;
    if (isDivision(inst))
      inst->setMetadata(collapseTag, MDNode::get(inst->getContext(), {}));
    else if (cannotOverflow && !isCollapsed &&
             isa<OverflowingBinaryOperator>(inst))
      inst->setHasNoSignedWrap(true);
    markCounter(*inst, cannotOverflow);
  }
}

static void markCounterIn(Value &variable) {
  for (User *user : variable.users()) {
    markCounter(*user, /*cannotOverflow=*/false);
    // Otherwise `counter <= bound` might never fail.
    if (Instruction *next = nullptr;
        match(user, m_Store(m_Instruction(next), m_Specific(&variable))) &&
        match(next, m_Add(m_Value(), m_One())))
      next->setHasNoUnsignedWrap(true);
  }
}

/// clang copies a share's `lowerBound` into a variable that counts.
static void markCounterFrom(AllocaInst &lowerBound) {
  for (User *load : lowerBound.users())
    if (isa<LoadInst>(load) && load->hasOneUse() &&
        isa<StoreInst>(load->user_back()))
      markCounterIn(*load->user_back()->getOperand(1));
}

/// Lends the runtime variables of its own for the four that `call` fills in.
static void detachBounds(CallInst &call, ConstantInt *chunk) {
  constexpr unsigned lowerBound = 1, upperBound = 2;
  bool isStatic = calls(&call, "__kmpc_for_static_init_");
  auto *kind = dyn_cast<ConstantInt>(call.getArgOperand(2));
  // Of other schedules, a program may rely on the order within a chunk.
  StringRef hint;
  if (isStatic && kind && kind->equalsInt(staticBlocks))
    hint = worksharingHint;
  else if (chunk && chunk->getZExtValue() < 16)
    hint = smallChunkHint;

  LLVMContext &context = call.getContext();
  IRBuilder<> atEntry(&call.getFunction()->getEntryBlock().front());
  IRBuilder<> before(&call), after(call.getNextNode());
  for (unsigned position = 0; position < 4; ++position) {
    Use &use = call.getArgOperandUse(position + (isStatic ? 3 : 2));
    auto *variable = dyn_cast<AllocaInst>(use);
    if (!variable)
      continue;
    if (position == lowerBound)
      markCounterFrom(*variable);
    Type *type = variable->getAllocatedType();
    use.set(atEntry.CreateAlloca(type));
    call.addParamAttr(use.getOperandNo(), Attribute::getWithCaptureInfo(
                                              context, CaptureInfo::none()));
    before.CreateStore(before.CreateLoad(type, variable), use);
    LoadInst *result = after.CreateLoad(type, use);
    result->setMetadata(shareTag, MDNode::get(context, {}));
    if (position == upperBound && !hint.empty())
      result->setMetadata(boundTag,
                          MDNode::get(context, MDString::get(context, hint)));
    after.CreateStore(result, variable);
  }
}

void tidyFortran(Function &function) {
  for (Instruction &inst : make_early_inc_range(instructions(function))) {
    // Each `simd` loop has such variables.
    if (auto *variable = dyn_cast<AllocaInst>(&inst);
        variable && isa<Constant>(variable->getArraySize()) &&
        !variable->isStaticAlloca() && isAllocaPromotable(variable))
      variable->moveBefore(function.getEntryBlock().begin());
    auto isIncrement = [&](Value *next) {
      return match(next, m_NUWAdd(m_Specific(&inst), m_One()));
    };
    if (isa<PHINode>(inst) && any_of(inst.operand_values(), isIncrement) &&
        any_of(inst.users(), [&](User *user) {
          return match(user, m_SpecificICmp(ICmpInst::ICMP_ULT,
                                            m_Specific(&inst), m_Value()));
        }))
      markCounter(inst, /*cannotOverflow=*/true);
  }
}

void exposeShares(Function &copy, const Function &original) {
  if (isFortran(*copy.getParent()))
    tidyFortran(copy);
  else if (isRegion(original))
    copyCaptures(copy, original);
  ConstantInt *chunk = nullptr;
  for (Instruction &inst : instructions(copy)) {
    // Both end with the size of a chunk, and come before their loop.
    if (auto *call = dyn_cast<CallInst>(&inst);
        calls(&inst, "__kmpc_for_static_init_") ||
        calls(&inst, "__kmpc_dispatch_init_"))
      chunk = dyn_cast<ConstantInt>(call->getArgOperand(call->arg_size() - 1));
    if (dealsShares(inst))
      detachBounds(cast<CallInst>(inst), chunk);
  }
}

/// The innermost loop whose header compares its counter with `bound`.
static Loop *findShare(Instruction &bound, LoopInfo &loops) {
  Loop *share = nullptr;
  SetVector<Instruction *> derived;
  derived.insert(&bound);
  for (size_t next = 0; next < derived.size(); ++next) {
    Instruction *inst = derived[next];
    Loop *loop = loops.getLoopFor(inst->getParent());
    if (!isa<BranchInst>(inst)) {
      for (User *user : inst->users())
        if (isa<BinaryOperator, CastInst, ICmpInst, SelectInst, PHINode,
                BranchInst>(user))
          derived.insert(cast<Instruction>(user));
    } else if (loop && loop->getHeader() == inst->getParent() &&
               loop->isLoopExiting(loop->getHeader()) &&
               (!share || share->contains(loop))) {
      share = loop;
    }
  }
  return share;
}

bool markShares(Function &function, FunctionAnalysisManager &manager) {
  manager.invalidate(function, PreservedAnalyses::none());
  auto &loops = manager.getResult<LoopAnalysis>(function);
  for (Loop *nest : to_vector(loops))
    simplifyLoop(nest, &manager.getResult<DominatorTreeAnalysis>(function),
                 &loops, nullptr, nullptr, nullptr, /*PreserveLCSSA=*/false);
  for (Instruction &inst : instructions(function))
    if (MDNode *tag = inst.getMetadata(boundTag))
      if (Loop *share = findShare(inst, loops))
        addStringMetadataToLoop(
            share,
            cast<MDString>(tag->getOperand(0))->getString().str().c_str(), 1);

  bool isChanged = false;
  auto split = [&](Loop *loop) {
    return isWorksharing(*loop) && uncollapse(*loop, manager);
  };
  do
    manager.invalidate(function, PreservedAnalyses::none());
  while (any_of(manager.getResult<LoopAnalysis>(function).getLoopsInPreorder(),
                split) &&
         (isChanged = true));
  return isChanged;
}

bool isWorksharing(const Loop &loop) {
  return getBooleanLoopAttribute(&loop, worksharingHint);
}

bool isSmallChunk(const Loop &loop) {
  return getBooleanLoopAttribute(&loop, smallChunkHint);
}

} // namespace llvm::nu
