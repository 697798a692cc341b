//===- LoopInliner.cpp - Inlines what loops call --------------------------===//

#include "LoopInliner.h"

#include "Bailouts.h"
#include "Complex.h"
#include "Effects.h"
#include "Facts.h"
#include "Fortran/Fortran.h"
#include "OpenMP/OpenMP.h"
#include "Probes.h"

#include "Nu/Dialect/Limits.h"
#include "Nu/Dialect/Markers.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace llvm::nu {

/// Instructions, as the front end wrote them, that one call and that all the
/// calls of a function may add.
constexpr unsigned maxInlinedCall = 8000;
constexpr unsigned maxInlinedTotal = 40000;
constexpr unsigned maxCallDepth = 256;

/// Whether `loop` has a directive, or may be fused with one that has.
static bool mayBeDirected(Loop &loop, LoopInfo &loops,
                          const DirectedLoops &directed) {
  Loop *parent = loop.getParentLoop();
  return directed.isDirected(loop) ||
         any_of(parent ? parent->getSubLoops() : loops.getTopLevelLoops(),
                [&](Loop *other) { return directed.countFused(*other) > 1; });
}

/// Whether `block` runs only to end the program, or to pass on an exception.
static bool isFailure(BasicBlock &block) {
  return !block.isEntryBlock() && (block.isEHPad() || isDoomed(&block));
}

/// Whether `call` will not be part of a loop once that is prepared.
static bool vanishes(CallBase &call) {
  return isComplexArithmetic(call) || isRemainder(call) ||
         isSmallAssignment(call) ||
         is_contained({Intrinsic::stacksave, Intrinsic::stackrestore},
                      call.getIntrinsicID()) ||
         isFailure(*call.getParent()) || isAllocatorCall(call);
}

static bool callsLoop(const CallBase *call) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(*call->getCalledFunction(), backEdges);
  return !backEdges.empty();
}

static void describeLibraryFunction(Function &function,
                                    const TargetLibraryInfo &library) {
  inferNonMandatoryLibFuncAttrs(function, library);
  // flang says nothing of the math functions that it calls, and Fortran has no
  // `errno`.
  LibFunc known;
  if (isFortran(*function.getParent()) && library.getLibFunc(function, known) &&
      all_of(function.getFunctionType()->subtypes(),
             std::mem_fn(&Type::isFloatingPointTy))) {
    function.setDoesNotAccessMemory();
    function.setDoesNotThrow();
    function.setWillReturn();
  }
}

namespace {
/// Serves either the directed loops or the others.
class LoopInliner {
public:
  LoopInliner(FunctionAnalysisManager &manager, bool isDirected)
      : manager(manager), isDirected(isDirected) {}

  void run(Function &function) {
    SmallVector<CallBase *> calls = selectCalls(function);
    while (!calls.empty()) {
      CallBase *call = calls.pop_back_val();
      InlineFunctionInfo info;
      if (call->getCalledFunction() && getInlinedSize(*call) != 0 &&
          InlineFunction(*call, info, /*MergeAttributes=*/true).isSuccess())
        append_range(calls, info.InlinedCallSites);
    }
  }

private:
  SmallVector<CallBase *> selectCalls(Function &function) {
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    DirectedLoops directed;
    directed.analyze(function, loops, dominators);
    pure = findPureFunctions(loops, directed);
    SetVector<CallBase *> selected;
    unsigned total = 0;
    for (Loop *loop : loops.getLoopsInPreorder()) {
      if (isDirected
              ? !mayBeDirected(*loop, loops, directed)
              : directed.isDirected(*loop) || directed.enclosesLoneLoop(*loop))
        continue;
      SmallVector<CallBase *> calls;
      unsigned size = 0;
      bool hasRareCall = false;
      for (BasicBlock *block : loop->blocks())
        for (Instruction &inst : *block) {
          auto *call = dyn_cast<CallBase>(&inst);
          if (!call || selected.contains(call))
            continue;
          unsigned added = getInlinedSize(*call);
          if (added == never && loop->getLoopLatch() &&
              !dominators.dominates(block, loop->getLoopLatch())) {
            hasRareCall = true;
            continue;
          }
          size = SaturatingAdd(size, added);
          if (added)
            calls.push_back(call);
        }
      // Lanes can do without a call under a condition. But a time loop that
      // prints would only copy the nests of its callees.
      if (size > maxInlinedTotal - total ||
          (hasRareCall && !runsOnTeam(function) && any_of(calls, callsLoop)))
        continue;
      total += size;
      selected.insert_range(calls);
    }
    return to_vector(selected);
  }

  /// The instructions that take the place of `call` once nothing opaque is left
  /// of it: none if it can stay, and `never` if it stands in the way.
  unsigned getInlinedSize(CallBase &call) {
    unsigned size = measure(call);
    return size == never && pure.contains(call.getCalledOperand()) ? 0 : size;
  }

  unsigned measure(CallBase &call) {
    auto getLibrary = [&](Function &function) -> const TargetLibraryInfo & {
      return manager.getResult<TargetLibraryAnalysis>(function);
    };
    // Loops are not optimised across a directive, so nothing would be gained.
    if (!isDirected && isMarker(call, markers::directive) &&
        !Directive(call).fact)
      return never;
    Function *callee = call.getCalledFunction();
    // The host's pipeline has yet to say what library functions do.
    if (callee && callee->isDeclaration() && !call.isNoBuiltin())
      describeLibraryFunction(*callee, getLibrary(*call.getCaller()));
    if (!isOpaqueCall(call) || isProbe(call) || vanishes(call))
      return 0;
    if (!callee || callee->isDeclaration() ||
        callee->hasFnAttribute(Attribute::StrictFP) ||
        callee->hasFnAttribute("instrument-function-entry"))
      return never;
    TargetTransformInfo &target = manager.getResult<TargetIRAnalysis>(*callee);
    std::optional<InlineResult> decision =
        getAttributeBasedInliningDecision(call, callee, target, getLibrary);
    bool isAllowed =
        isDirected ? !callee->isInterposable() &&
                         target.areInlineCompatible(call.getCaller(), callee)
                   : !decision || decision->isSuccess();
    return isAllowed ? getInlinedSize(*callee) : never;
  }

  unsigned getInlinedSize(Function &callee) {
    if (callDepth == maxCallDepth)
      return never;
    SaveAndRestore deeper(callDepth, callDepth + 1);
    // A recursive call finds this entry.
    if (auto [entry, isNew] = sizes.try_emplace(&callee, never); !isNew)
      return entry->second;
    // A directive cannot be honoured around a call.
    unsigned limit = isDirected ? maxInlinedTotal : maxInlinedCall;
    unsigned size = callee.getInstructionCount();
    for (Instruction &inst : instructions(callee))
      if (auto *call = dyn_cast<CallBase>(&inst); call && size <= limit)
        size = SaturatingAdd(size, getInlinedSize(*call));
    if (size > limit || !isInlineViable(callee).isSuccess())
      return never;
    // No loop around such a nest could be raised, and the callee has its own
    // turn.
    if ((loopDepths[&callee] = findLoopDepth(callee)) >=
            mlir::nu::maxLoopDepth &&
        !isDirected)
      return never;
    return sizes[&callee] = size;
  }

  /// With those of its callees, which have been measured.
  unsigned findLoopDepth(Function &callee) const {
    LoopInfo loops((DominatorTree(callee)));
    unsigned deepest = 0;
    for (Instruction &inst : instructions(callee)) {
      auto *call = dyn_cast<CallBase>(&inst);
      deepest = std::max(
          deepest,
          loops.getLoopDepth(inst.getParent()) +
              (call ? loopDepths.lookup(call->getCalledFunction()) : 0));
    }
    return deepest;
  }

  static constexpr unsigned never = std::numeric_limits<unsigned>::max();
  FunctionAnalysisManager &manager;
  bool isDirected;
  SmallPtrSet<Value *, 4> pure;
  DenseMap<Function *, unsigned> sizes, loopDepths;
  unsigned callDepth = 0;
};
} // namespace

void inlineIntoLoops(Function &function, FunctionAnalysisManager &manager) {
  for (bool isDirected : {true, false})
    LoopInliner(manager, isDirected).run(function);
}

} // namespace llvm::nu
