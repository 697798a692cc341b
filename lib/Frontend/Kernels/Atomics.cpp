//===- Atomics.cpp - Atomic updates, and bounds on their subscripts -------===//

#include "Atomics.h"

#include "Nu/Dialect/Markers.h"

#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

namespace llvm::nu {

using namespace PatternMatch;

static AtomicRMWInst::BinOp findOperation(CallInst &marker) {
  StringRef name;
  if (marker.arg_size() == 3 &&
      getConstantStringInfo(marker.getArgOperand(0), name))
    for (AtomicRMWInst::BinOp operation :
         enum_seq_inclusive(AtomicRMWInst::Add, AtomicRMWInst::FMin,
                            force_iteration_on_noniterable_enum))
      if (AtomicRMWInst::getOperationName(operation) == name)
        return operation;
  return AtomicRMWInst::BAD_BINOP;
}

void lowerAtomics(Module &module, Refusals &refusals) {
  for (CallInst *marker : findCalls(module, markers::atomic)) {
    AtomicRMWInst::BinOp operation = findOperation(*marker);
    if (operation == AtomicRMWInst::BAD_BINOP)
      (void)refusals.add(*marker, "wrong arguments for 'atomic'");
    else
      IRBuilder<>(marker)
          .CreateAtomicRMW(operation, marker->getArgOperand(1),
                           marker->getArgOperand(2), MaybeAlign(),
                           AtomicOrdering::Monotonic)
          ->setMetadata(markers::unordered,
                        MDNode::get(module.getContext(), {}));
    marker->eraseFromParent();
  }
}

/// Whether `value` is computed from an element of an array.
static bool dependsOnElement(Value *value, unsigned depth = 0) {
  constexpr unsigned maxDepth = 8;
  if (auto *load = dyn_cast<LoadInst>(value))
    return isa<GetElementPtrInst, PHINode>(
        load->getPointerOperand()->stripInBoundsConstantOffsets());
  auto *inst = dyn_cast<Instruction>(value);
  return inst && depth < maxDepth && !isa<PHINode>(inst) &&
         any_of(
             inst->operand_values(),
             [&](Value *operand) {
               return dependsOnElement(operand, depth + 1);
             });
}

/// After `assume(k < n)`, uses `min(k, n - 1)` for `k`.
static void clampAfter(CallInst &assumption, const DominatorTree &dominators) {
  Value *condition = assumption.getArgOperand(0), *value = nullptr,
        *bound = nullptr;
  CmpPredicate matched;
  if (!match(condition,
             m_ZExtOrSelf(m_ICmp(matched, m_Value(value), m_Value(bound)))) ||
      !value->getType()->isIntegerTy() || ICmpInst::isEquality(matched))
    return;
  CmpInst::Predicate predicate = matched;
  if (!dependsOnElement(value)) {
    std::swap(value, bound);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  if (!dependsOnElement(value))
    return;
  IRBuilder<> builder(&assumption);
  bool isUpper = ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate),
       isSigned = CmpInst::isSigned(predicate);
  if (CmpInst::isStrictPredicate(predicate))
    bound = builder.CreateAdd(
        bound, ConstantInt::getSigned(bound->getType(), isUpper ? -1 : 1), "",
        /*HasNUW=*/false, isSigned);
  Value *clamped = builder.CreateBinaryIntrinsic(
      isUpper ? (isSigned ? Intrinsic::smin : Intrinsic::umin)
              : (isSigned ? Intrinsic::smax : Intrinsic::umax),
      value, bound);
  value->replaceUsesWithIf(clamped, [&](Use &use) {
    return dominators.dominates(&assumption, use);
  });
}

/// Keeps `update` within its array, if that has a size. C lets a parameter's be
/// wrong, so only a nest with a directive takes it on trust.
static void clampAddress(AtomicRMWInst &update, bool isDirected) {
  auto *address = dyn_cast<GetElementPtrInst>(update.getPointerOperand());
  if (!address || !dependsOnElement(address))
    return;
  IRBuilder<> builder(&update);
  const DataLayout &layout = update.getDataLayout();
  SmallMapVector<Value *, APInt, 4> terms;
  APInt constant(64, 0);
  Value *array = address, *bytes = nullptr;
  while (auto *step = dyn_cast<GEPOperator>(array)) {
    step->collectOffset(layout, 64, terms, constant);
    array = step->getPointerOperand();
  }
  if (uint64_t size = 0;
      getObjectSize(array, size, layout, /*TLI=*/nullptr) && size > 0)
    bytes = builder.getInt64(size);
  else if (CallInst *marker = findMarkerOn(*array, markers::extent);
           marker && isDirected)
    bytes = marker->getArgOperand(1);
  auto cell = static_cast<int64_t>(layout.getTypeStoreSize(update.getType()));
  auto isWhole = [&](const APInt &offset) { return offset.srem(cell) == 0; };
  if (!bytes || !isWhole(constant) ||
      !all_of(make_second_range(terms), isWhole))
    return;

  Value *index = builder.getInt(constant.sdiv(cell));
  for (auto &[term, stride] : terms)
    index = builder.CreateNSWAdd(
        builder.CreateNSWMul(builder.CreateSExt(term, index->getType()),
                             builder.getInt(stride.sdiv(cell))),
        index);
  // It is computed where the size is, which is outside the loops.
  if (auto *definition = dyn_cast<Instruction>(bytes))
    builder.SetInsertPoint(
        definition->getInsertionPointAfterDef().value_or(update.getIterator()));
  Value *last = builder.CreateNSWSub(
      builder.CreateSDiv(bytes, builder.getInt64(cell)), builder.getInt64(1));
  builder.SetInsertPoint(&update);
  index = builder.CreateBinaryIntrinsic(
      Intrinsic::smin,
      builder.CreateBinaryIntrinsic(Intrinsic::smax, index,
                                    builder.getInt64(0)),
      last);
  update.setOperand(AtomicRMWInst::getPointerOperandIndex(),
                    builder.CreateInBoundsGEP(update.getType(), array, index));
}

void boundSubscripts(Function &function) {
  auto isOwn = [](Instruction &inst) {
    return inst.getMetadata(markers::unordered);
  };
  if (findCalls(function, markers::assume).empty() &&
      none_of(instructions(function), isOwn))
    return;
  // The loads that a condition repeats must become those of the statement.
  for (CallInst *call : collect<CallInst>(function))
    if (is_contained({markers::assume, markers::cut, markers::extent},
                     getCalleeName(*call)))
      call->setOnlyAccessesInaccessibleMemory();
  runPasses(function, "sroa,early-cse<memssa>");
  DominatorTree dominators(function);
  for (CallInst *assumption : findCalls(function, markers::assume))
    clampAfter(*assumption, dominators);
  SmallVector<CallInst *> ends = findCalls(function, markers::end),
                          directives = findCalls(function, markers::directive);
  for (AtomicRMWInst *update : collect<AtomicRMWInst>(function)) {
    auto precedes = [&](CallInst *call) {
      return dominators.dominates(call, update);
    };
    if (isOwn(*update))
      clampAddress(*update, any_of(directives, [&](CallInst *directive) {
        return precedes(directive) && none_of(ends, [&](CallInst *end) {
                 return precedes(end) && dominators.dominates(directive, end);
               });
      }));
  }
}

} // namespace llvm::nu
