//===- DirectedLoops.cpp - The directives of a function's loops -----------===//

#include "DirectedLoops.h"

#include "Nu/Dialect/FusedLoops.h"
#include "Nu/Dialect/Markers.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Local.h"

namespace llvm::nu {

using mlir::nu::DirectiveInfo;

constexpr StringLiteral allMarkers[] = {
    markers::directive, markers::innerDirective, markers::end, markers::cut};

bool isMarker(const Instruction &inst, StringRef marker) {
  const auto *call = dyn_cast<CallInst>(&inst);
  return call && isa<Function>(call->getCalledOperand()) &&
         call->getCalledOperand()->getName() == marker;
}

bool isMarker(const Instruction &inst) {
  return any_of(allMarkers,
                [&](StringRef marker) { return isMarker(inst, marker); });
}

/// Sets apart the constants at the end of the values of `directive`.
static std::optional<std::string> readNumbers(Directive &directive) {
  const DirectiveInfo *info = mlir::nu::findDirective(directive.name);
  if (!info)
    return mlir::nu::describeUnknownDirective(directive.name);
  SmallVector<Value *> values = directive.getValues();
  bool hasValue = info->operands == DirectiveInfo::Operands::Value &&
                  !values.empty() && values.front()->getType()->isIntegerTy();
  for (Value *value : drop_begin(values, hasValue)) {
    auto *number = dyn_cast<ConstantInt>(value);
    if (!number)
      return formatv("'{0}' takes constants", directive.name);
    directive.numbers.push_back(
        number->getValue().trySExtValue().value_or(INT64_MAX));
  }
  directive.valueCount = hasValue;
  return info->check(hasValue, directive.numbers, directive.names);
}

static std::optional<std::string> readFact(Directive &directive) {
  directive.fact = mlir::nu::findFact(join(directive.names, " "));
  auto fits = [&](Value *value) {
    Type *type = value->getType();
    return directive.fact == Fact::Condition
               ? type->isIntegerTy() && type->getIntegerBitWidth() <= 64
               : type->isPointerTy();
  };
  if (!directive.fact || directive.valueCount == 0 ||
      !all_of(directive.getValues(), fits))
    return "wrong arguments for 'assume'";
  return std::nullopt;
}

Directive::Directive(CallBase &marker) : marker(&marker) {
  StringRef text;
  if (marker.arg_empty() ||
      !getConstantStringInfo(marker.getArgOperand(0), text)) {
    fault = "a marker must start with the name of its directive";
    return;
  }
  StringRef rest;
  std::tie(name, rest) = text.split(' ');
  rest.split(names, ' ', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  valueCount = marker.arg_size() - 1;
  fault = name == "assume" ? readFact(*this) : readNumbers(*this);
}

using Blocks = SmallPtrSet<const BasicBlock *, 4>;

/// Where control enters the cycles that have several entries, and so no `Loop`.
static Blocks findIrregularHeads(Function &function, const LoopInfo &loops) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(function, backEdges);
  Blocks heads;
  for (auto [from, to] : backEdges)
    if (!loops.isLoopHeader(to) || !loops.getLoopFor(to)->contains(from))
      heads.insert(to);
  return heads;
}

/// The loop that `marker` stands before, or null if it is gone. Fails if that
/// can be entered in the middle.
static FailureOr<Loop *> findLoopAfter(CallBase &marker, const LoopInfo &loops,
                                       const DominatorTree &dominators,
                                       const Blocks &irregularHeads) {
  auto getCaller = [](const DebugLoc &loc) {
    return loc ? loc.getInlinedAt() : nullptr;
  };
  SetVector<Instruction *> starts;
  starts.insert(&marker);
  for (unsigned i = 0; i < starts.size(); ++i) {
    BasicBlock *block = starts[i]->getParent();
    if (any_of(make_range(starts[i]->getIterator(), block->end()),
               [](Instruction &inst) { return isMarker(inst, markers::end); }))
      continue;
    for (BasicBlock *next : successors(block)) {
      Loop *loop = loops.isLoopHeader(next) ? loops.getLoopFor(next) : nullptr;
      if (next->isEHPad() || (loop && loop->contains(&marker)))
        continue;
      if (irregularHeads.contains(next) ||
          (loop && !dominators.dominates(marker.getParent(), next)))
        return failure();
      // The start of the loop may call a function that was inlined.
      if (loop &&
          getCaller(loop->getStartLoc()) == getCaller(marker.getDebugLoc()))
        return loop;
      starts.insert(&next->front());
    }
  }
  return static_cast<Loop *>(nullptr);
}

void DirectedLoops::analyze(Function &function, const LoopInfo &loops,
                            const DominatorTree &dominators) {
  Blocks irregularHeads = findIrregularHeads(function, loops);
  for (BasicBlock *block : ReversePostOrderTraversal(&function))
    for (Instruction &inst : *block) {
      bool isInner = isMarker(inst, markers::innerDirective);
      if (!isInner && !isMarker(inst, markers::directive))
        continue;
      Directive directive(cast<CallBase>(inst));
      FailureOr<Loop *> loop = isInner
                                   ? loops.getLoopFor(block)
                                   : findLoopAfter(*directive.marker, loops,
                                                   dominators, irregularHeads);
      if (failed(loop) && !directive.fault)
        directive.fault = formatv("cannot apply '{0}' to this loop: a 'goto' "
                                  "jumps into it",
                                  directive.name);
      if (directive.fault)
        faulty.push_back(directive);
      else if (*loop)
        (directive.fact ? facts : directives)[*loop].push_back(directive);
    }
}

bool DirectedLoops::standsAlone(const Loop &loop) const {
  return isDirected(loop) ||
         any_of(getFacts(loop), [](const Directive &stated) {
           return stated.fact != Fact::Condition;
         });
}

bool DirectedLoops::enclosesLoneLoop(const Loop &loop) const {
  return any_of(loop, [&](const Loop *inner) {
    return standsAlone(*inner) || enclosesLoneLoop(*inner);
  });
}

int64_t DirectedLoops::countFused(const Loop &loop) const {
  int64_t count = 1;
  for (const Directive &directive : getDirectives(loop))
    if (directive.name == "fuse")
      count += mlir::nu::countFusedLoops(directive.numbers) - 1;
  return count;
}

static SmallVector<CallInst *> findMarkers(Module &module) {
  SmallVector<CallInst *> calls;
  for (StringRef marker : allMarkers)
    if (Function *function = module.getFunction(marker))
      for (Use &use : function->uses())
        if (auto *call = dyn_cast<CallInst>(use.getUser());
            call && call->isCallee(&use))
          calls.push_back(call);
  return calls;
}

SmallPtrSet<Function *, 8> prepareMarkers(Module &module) {
  SmallPtrSet<Function *, 8> callers;
  for (CallInst *call : findMarkers(module)) {
    callers.insert(call->getFunction());
    // It stays where it is, and has no effect that the program can see.
    call->setOnlyAccessesInaccessibleMemory();
    for (auto kind : {Attribute::NoDuplicate, Attribute::NoMerge,
                      Attribute::NoUnwind, Attribute::WillReturn})
      call->addFnAttr(kind);
    for (Use &argument : call->args())
      if (argument->getType()->isPointerTy())
        call->addParamAttr(argument.getOperandNo(),
                           Attribute::getWithCaptureInfo(module.getContext(),
                                                         CaptureInfo::none()));
  }
  return callers;
}

void eraseMarkers(Module &module) {
  for (CallInst *call : findMarkers(module)) {
    SmallVector<WeakTrackingVH> arguments(call->args());
    auto *text =
        arguments.empty() ? nullptr : dyn_cast<GlobalVariable>(&*arguments[0]);
    call->eraseFromParent();
    if (text && text->hasPrivateLinkage() && text->use_empty())
      text->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(arguments);
  }
  for (StringRef marker : allMarkers)
    if (Function *function = module.getFunction(marker);
        function && function->use_empty())
      function->eraseFromParent();
}

} // namespace llvm::nu
