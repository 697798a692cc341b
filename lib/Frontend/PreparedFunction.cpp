//===- PreparedFunction.cpp - A function's copy, made ready to raise ------===//

#include "PreparedFunction.h"

#include "Complex.h"
#include "Effects.h"
#include "Facts.h"
#include "Fortran/Fortran.h"
#include "LoopInliner.h"
#include "OpenMP/OpenMP.h"
#include "OpenMP/Regions.h"
#include "OpenMP/WholeLoops.h"
#include "Probes.h"
#include "Reshape.h"
#include "Tidy.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LowerExpectIntrinsic.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace llvm::nu {

/// Copies `original` but shares its metadata, since only one body is kept.
static Function &copyFunction(Function &original) {
  Function *copy = Function::Create(
      original.getFunctionType(), GlobalValue::ExternalLinkage,
      original.getAddressSpace(), "nu.copy", original.getParent());
  copy->copyAttributesFrom(&original);
  copy->setSubprogram(original.getSubprogram());
  ValueToValueMapTy mapping;
  for (auto [from, to] : zip_equal(original.args(), copy->args()))
    mapping[&from] = &to;
  SmallVector<ReturnInst *> returns;
  CloneFunctionBodyInto(*copy, original, mapping, RF_NoModuleLevelChanges,
                        returns);
  // Passes follow these identifiers to debug records, in whichever function.
  DenseMap<DIAssignID *, DIAssignID *> assignments;
  for (Instruction &inst : instructions(copy))
    at::remapAssignID(assignments, inst);
  return *copy;
}

static void simplify(Function &function, FunctionAnalysisManager &manager) {
  // Generous enough to join the tests of `i > 0 && j + 1 < n - 1`.
  auto joinTests =
      SimplifyCFGOptions().bonusInstThreshold(8).convertSwitchRangeToICmp(true);
  manager.invalidate(function, PreservedAnalyses::none());
  FunctionPassManager passes;
  passes.addPass(LowerExpectIntrinsicPass());
  passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  // Before blocks merge, so that `a[i] < b ? a[i] : b` can become a select.
  passes.addPass(EarlyCSEPass());
  passes.addPass(SimplifyCFGPass(joinTests));
  passes.addPass(EarlyCSEPass());
  passes.addPass(SimplifyCFGPass(joinTests));
  passes.addPass(ADCEPass());
  // Passes skip an `optnone` function, whose directives hold all the same.
  AttributeList attributes = function.getAttributes();
  function.removeFnAttr(Attribute::OptimizeNone);
  passes.run(function, manager);
  function.setAttributes(attributes);
}

/// The switch with which a front end leaves a scope has an unreachable default,
/// which would count as a way out of every loop around it.
static void removeUnreachableDefaults(Function &function) {
  for (BasicBlock &block : function) {
    auto *cases = dyn_cast<SwitchInst>(block.getTerminator());
    if (!cases || !cases->defaultDestUnreachable() || !cases->getNumCases())
      continue;
    cases->getDefaultDest()->removePredecessor(&block);
    SwitchInstProfUpdateWrapper weights(*cases);
    weights->setDefaultDest(cases->case_begin()->getCaseSuccessor());
    weights.removeCase(cases->case_begin());
  }
  removeUnreachableBlocks(function);
}

/// Turns `sum` into a multiply-add if it and a product that only it uses allow
/// contraction. Like the back end, prefers the product on the left.
static void contract(Instruction &sum) {
  auto *operand = find_if(sum.operands(), [](Value *value) {
    auto *product = dyn_cast<Instruction>(value);
    return product && product->getOpcode() == Instruction::FMul &&
           product->hasAllowContract() && product->hasOneUse();
  });
  if (operand == sum.op_end())
    return;
  IRBuilder<> builder(&sum);
  auto *product = cast<Instruction>(operand->get());
  Value *factor = product->getOperand(0);
  Value *addend = sum.getOperand(1 - operand->getOperandNo());
  if (sum.getOpcode() == Instruction::FSub) {
    Value *&subtracted = operand->getOperandNo() == 0 ? addend : factor;
    subtracted = builder.CreateFNeg(subtracted);
  }
  sum.replaceAllUsesWith(
      builder.CreateIntrinsic(Intrinsic::fmuladd, sum.getType(),
                              {factor, product->getOperand(1), addend}, &sum));
  sum.eraseFromParent();
  product->eraseFromParent();
}

/// Decides here what is fused, so that a nest and its fallback agree.
static void settleContractions(Loop &nest) {
  for (BasicBlock *block : nest.blocks())
    for (Instruction &inst : make_early_inc_range(*block))
      if (is_contained({Instruction::FAdd, Instruction::FSub},
                       inst.getOpcode()) &&
          inst.hasAllowContract() && !inst.hasAllowReassoc())
        contract(inst);
}

PreparedFunction::PreparedFunction(Function &original,
                                   FunctionAnalysisManager &manager,
                                   bool dropsProbes, Reshaping reshaping)
    : original(original), copy(copyFunction(original)),
      aliases(manager.getResult<TargetLibraryAnalysis>(original)),
      manager(manager), assumptions(copy),
      basicAliases(copy.getDataLayout(), copy,
                   manager.getResult<TargetLibraryAnalysis>(original),
                   assumptions) {
  TimeTraceScope timer("NuPrepare", original.getName());
  aliases.addAAResult(basicAliases);
  aliases.addAAResult(typeAliases);
  bool isOnTeam = runsOnTeam(original);
  if (isOnTeam)
    exposeShares(copy, original);
  inlineIntoLoops(copy, manager);
  if (dropsProbes)
    removeProbes(copy);
  markPureCalls(copy);
  if (isFortran(*copy.getParent())) {
    weakenInlinedTags(copy, getEnclosingName(original));
    rewriteDoLoops(copy);
    expandLibraryCalls(copy);
  }
  splitComplexNumbers(copy);
  simplify(copy, manager);
  if (exposeTemporaries(copy))
    simplify(copy, manager);
  if (isOnTeam && markShares(copy, manager))
    simplify(copy, manager);
  if (unrollSmallVectors(copy, manager))
    simplify(copy, manager);
  eraseIdleStorage(copy);
  if (selectLoadedValues(copy))
    simplify(copy, manager);
  promoteCounters(copy, aliases);
  reuseFields(copy, aliases);
  simplify(copy, manager);
  removeUnreachableDefaults(copy);
  bool isWhole = original.getName().contains(wholeSuffix);
  if (isWhole && reuseBounds(copy, aliases))
    simplify(copy, manager);
  if (isWhole && requireWork(copy, aliases))
    simplify(copy, manager);
  if (reshaping != Reshaping::None) {
    manager.invalidate(copy, PreservedAnalyses::none());
    bool isChanged = unrollShortLoops(copy, manager);
    isChanged |= solveExitTests(copy, manager);
    if (reshaping == Reshaping::ForHost) {
      isChanged |= solveBitCounts(copy, manager);
      isChanged |= solveInnerLoops(copy, manager);
      isChanged |= unswapPointers(copy, manager);
    }
    if (isChanged)
      simplify(copy, manager);
  }
  normalizeLoops();
  if (isOnTeam || isWhole)
    nameCounters(loops);
  recomputeDominance();
  markTemporaries(loops, dominators);
  directed.analyze(copy, loops, dominators);
}

PreparedFunction::~PreparedFunction() {
  manager.clear(copy, copy.getName());
  copy.eraseFromParent();
}

void PreparedFunction::normalizeLoops() {
  dominators.recalculate(copy);
  loops.analyze(dominators);
  for (Loop *nest : to_vector(loops))
    simplifyLoop(nest, &dominators, &loops, nullptr, &assumptions, nullptr,
                 /*PreserveLCSSA=*/false);
  SmallVector<Loop *> preorder = loops.getLoopsInPreorder();
  for (Loop *loop : reverse(preorder))
    hoistFromHeader(*loop);
  for (Loop *nest : loops) {
    settleContractions(*nest);
    formLCSSARecursively(*nest, dominators, &loops, nullptr);
  }
  bailouts.cut(loops);
  auto exits = map_to_vector(preorder, std::mem_fn(&Loop::getUniqueExitBlock));
  // A bailout belongs to the block with its branch, which splitting changes.
  bailouts.restore();
  dominators.recalculate(copy);
  // A candidate ends with the phis of its last loop's exit.
  for (BasicBlock *exit : exits)
    if (exit && !exit->isEHPad())
      SplitBlock(exit, exit->getFirstNonPHIIt(), &dominators, &loops);
  bailouts.cut(loops);
  dominators.recalculate(copy);
}

/// Moves a loop's bound, such as `rows[i + 1]`, in front of it. The header runs
/// at least once, so nothing is speculated.
void PreparedFunction::hoistFromHeader(Loop &loop) {
  BasicBlock *preheader = loop.getLoopPreheader();
  if (!preheader || loop.getExitingBlock() == loop.getLoopLatch())
    return;
  auto isMovable = [&](Instruction &inst) {
    // An outermost loop leaves its loads to the preamble, which sees that the
    // loops inside it load the same values.
    if (auto *load = dyn_cast<LoadInst>(&inst))
      return load->isSimple() && !loop.isOutermost() &&
             findClobbers(*load, loop.getBlocks(), aliases).empty();
    return isa<BinaryOperator, CastInst, CmpInst, SelectInst,
               GetElementPtrInst>(inst);
  };
  for (Instruction &inst : make_early_inc_range(*loop.getHeader())) {
    if (inst.mayHaveSideEffects())
      return;
    if (loop.hasLoopInvariantOperands(&inst) && isMovable(inst))
      inst.moveBefore(preheader->getTerminator()->getIterator());
  }
}

void PreparedFunction::recomputeDominance() {
  bailouts.cut(loops);
  dominators.recalculate(copy);
}

void PreparedFunction::replaceOriginal() {
  manager.clear(original, original.getName());
  for (BasicBlock &block : original)
    block.dropAllReferences();
  original.erase(original.begin(), original.end());
  original.splice(original.end(), &copy);
  for (auto [from, to] : zip_equal(copy.args(), original.args()))
    from.replaceAllUsesWith(&to);
  // Inlining may have added to these.
  original.copyAttributesFrom(&copy);
}

bool hasFusedMultiplyAdd(const Function &function) {
  if (!function.getParent()->getTargetTriple().isX86())
    return true;
  auto features =
      split(function.getFnAttribute("target-features").getValueAsString(), ',');
  return is_contained(features, "+fma") || is_contained(features, "+fma4");
}

} // namespace llvm::nu
