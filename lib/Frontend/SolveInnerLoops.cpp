//===- SolveInnerLoops.cpp - Integer loops that LLVM can do without -------===//

#include "Reshape.h"

#include "ExpandBits.h"
#include "Raise.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace llvm::nu {

/// The instructions of a loop and of its solution. Long straight-line code is
/// slower in lanes than a loop, which gets several vectors to overlap.
constexpr size_t maxSize = 32;
/// Bounds the time spent on one function.
constexpr size_t maxTrials = 32;

/// Whether `inst` only branches, or computes with integers of the usual widths.
static bool isPlain(const Instruction &inst) {
  auto isWord = [](const Value *value) {
    return mlir::nu::raising::isPlainInteger(value->getType());
  };
  if (const auto *call = dyn_cast<CallBase>(&inst))
    return isWord(call) &&
           is_contained({Intrinsic::abs, Intrinsic::ctlz, Intrinsic::ctpop,
                         Intrinsic::cttz, Intrinsic::smax, Intrinsic::smin,
                         Intrinsic::umax, Intrinsic::umin},
                        call->getIntrinsicID());
  return isa<BranchInst>(inst) ||
         (isWord(&inst) && all_of(inst.operand_values(), isWord));
}

static bool isWorthTrying(const Loop &loop) {
  size_t size = 0;
  return loop.isInnermost() && !loop.isOutermost() &&
         all_of(loop.blocks(), [&](BasicBlock *block) {
           size += block->size();
           return size <= maxSize && all_of(*block, isPlain);
         });
}

/// Copies `loop` to a function of `inputs` that returns the phis of its exit.
static Function &copyLoop(const Loop &loop, ArrayRef<Value *> inputs) {
  Function &host = *loop.getHeader()->getParent();
  LLVMContext &context = host.getContext();
  BasicBlock *exit = loop.getUniqueExitBlock();
  auto *results = StructType::get(
      context, map_to_vector(exit->phis(), std::mem_fn(&Value::getType)));
  Function *copy = Function::Create(
      FunctionType::get(
          results, map_to_vector(inputs, std::mem_fn(&Value::getType)), false),
      GlobalValue::ExternalLinkage, "__nu_trial", host.getParent());
  for (Attribute attribute : host.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() ||
        attribute.hasAttribute(Attribute::MustProgress))
      copy->addFnAttr(attribute);

  ValueToValueMapTy mapping;
  for (auto [input, argument] : zip_equal(inputs, copy->args()))
    mapping[input] = &argument;
  IRBuilder<> builder(BasicBlock::Create(context, "", copy));
  mapping[loop.getLoopPreheader()] = builder.GetInsertBlock();
  for (BasicBlock *block : loop.blocks())
    mapping[block] = CloneBasicBlock(block, mapping, "", copy);
  builder.CreateBr(cast<BasicBlock>(mapping[loop.getHeader()]));

  builder.SetInsertPoint(BasicBlock::Create(context, "", copy));
  mapping[exit] = builder.GetInsertBlock();
  SmallVector<Value *> values;
  for (PHINode &phi : exit->phis())
    values.push_back(builder.Insert(phi.clone()));
  builder.CreateAggregateRet(values.data(), values.size());
  stripDebugInfo(*copy);
  remapInstructionsInBlocks(to_vector(make_pointer_range(*copy)), mapping);
  return *copy;
}

static SetVector<Value *> findInputs(const Loop &loop) {
  SetVector<Value *> inputs;
  auto addOperands = [&](Instruction &inst) {
    for (Value *operand : inst.operand_values())
      if (isa<Instruction, Argument>(operand) && loop.isLoopInvariant(operand))
        inputs.insert(operand);
  };
  for (BasicBlock *block : loop.blocks())
    for_each(*block, addOperands);
  for_each(loop.getUniqueExitBlock()->phis(), addOperands);
  return inputs;
}

/// LLVM sums a series as `a * b / 2`, in a type that is at least one bit wider.
static void narrowHalvedProducts(Function &function) {
  using namespace PatternMatch;
  SmallVector<WeakTrackingVH> halves;
  for (Instruction &half : instructions(function)) {
    Value *a = nullptr, *b = nullptr;
    auto product = m_Mul(m_ZExt(m_Value(a)), m_ZExt(m_Value(b)));
    if (!match(&half, m_Trunc(m_LShr(product, m_One()))) ||
        a->getType() != half.getType() || b->getType() != half.getType())
      continue;
    IRBuilder<> builder(&half);
    Value *even = builder.CreateMul(builder.CreateLShr(a, 1), b);
    Value *isOdd = builder.CreateAnd(a, 1);
    half.replaceAllUsesWith(builder.CreateAdd(
        even, builder.CreateMul(isOdd, builder.CreateLShr(b, 1))));
    halves.emplace_back(&half);
  }
  RecursivelyDeleteTriviallyDeadInstructions(halves);
}

/// Leads past `loop`, with its results from a new call of `solution`.
static CallInst *bypass(const Loop &loop, Function &solution,
                        ArrayRef<Value *> inputs) {
  BasicBlock *before = loop.getLoopPreheader();
  BasicBlock *exit = loop.getUniqueExitBlock();
  IRBuilder<> builder(before->getTerminator());
  builder.SetCurrentDebugLocation(loop.getStartLoc());
  CallInst *call = builder.CreateCall(&solution, inputs);
  for (auto [number, phi] : enumerate(exit->phis()))
    phi.addIncoming(builder.CreateExtractValue(call, number), before);
  loop.getHeader()->removePredecessor(before, /*KeepOneInputPHIs=*/true);
  before->getTerminator()->setSuccessor(0, exit);
  return call;
}

/// Returns the call that stands for `loop` if LLVM leaves no loop of its copy.
static CallInst *solve(const Loop &loop, FunctionAnalysisManager &manager) {
  BasicBlock *exit = loop.getUniqueExitBlock();
  if (!loop.isLoopSimplifyForm() || !exit || exit->phis().empty())
    return nullptr;
  SetVector<Value *> inputs = findInputs(loop);
  Function &trial = copyLoop(loop, inputs.getArrayRef());
  PassBuilder()
      .buildFunctionSimplificationPipeline(OptimizationLevel::O3,
                                           ThinOrFullLTOPhase::None)
      .run(trial, manager);
  bool isShort = manager.getResult<LoopAnalysis>(trial).empty() &&
                 trial.getInstructionCount() <= maxSize;
  manager.clear(trial, trial.getName());
  expandBitOperations(trial);
  narrowHalvedProducts(trial);
  if (isShort && all_of(instructions(trial), [](const Instruction &inst) {
        return isPlain(inst) || isa<InsertValueInst, ReturnInst>(inst);
      }))
    return bypass(loop, trial, inputs.getArrayRef());
  trial.eraseFromParent();
  return nullptr;
}

bool solveInnerLoops(Function &function, FunctionAnalysisManager &manager) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  auto candidates =
      filter_to_vector(loops.getLoopsInPreorder(),
                       [](Loop *loop) { return isWorthTrying(*loop); });
  candidates.truncate(std::min(candidates.size(), maxTrials));
  for (Loop *loop : candidates) {
    simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr,
                 /*PreserveLCSSA=*/false);
    formLCSSA(*loop, dominators, &loops, nullptr);
  }
  SmallVector<CallInst *> calls;
  for (Loop *loop : candidates)
    if (CallInst *call = solve(*loop, manager))
      calls.push_back(call);
  for (CallInst *call : calls) {
    Function *solution = call->getCalledFunction();
    InlineFunctionInfo info;
    [[maybe_unused]] InlineResult result = InlineFunction(*call, info);
    assert(result.isSuccess() && "nothing in a solution hinders inlining");
    solution->eraseFromParent();
  }
  if (!calls.empty())
    removeUnreachableBlocks(function);
  manager.invalidate(function, PreservedAnalyses::none());
  return !calls.empty();
}

} // namespace llvm::nu
