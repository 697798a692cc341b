//===- RaiseFacts.cpp - Assumptions become nu.assume ----------------------===//

#include "Raiser.h"

#include "Facts.h"
#include "Fortran/Fortran.h"

#include "llvm/ADT/SmallSet.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;
using llvm::nu::Directive;

/// Computes `value` from the region's own parameters, though it may have been
/// computed ahead of the candidate.
Value Raiser::repeatForFact(llvm::Value *value, unsigned depth) {
  constexpr unsigned maxDepth = 8;
  auto *inst = dyn_cast<llvm::Instruction>(value);
  if (candidate.defines(value) || values.contains(value) || depth == maxDepth ||
      !isa<llvm::BinaryOperator, llvm::CastInst, llvm::ICmpInst,
           llvm::SelectInst>(value) ||
      !llvm::all_of(inst->operand_values(),
                    [](llvm::Value *operand) {
                      return isPlainInteger(operand->getType());
                    }) ||
      !llvm::isSafeToSpeculativelyExecute(inst))
    return getMarkedValue(value);
  SmallVector<Value> operands;
  for (llvm::Value *operand : inst->operand_values())
    operands.push_back(repeatForFact(operand, depth + 1));
  if (isa<llvm::SelectInst>(inst))
    return arith::SelectOp::create(builder, loc, operands);
  return raiseOperation(*inst, operands);
}

void Raiser::raiseCondition(const Directive &assumption) {
  llvm::Value *value = assumption.getValues().front();
  if (auto *widened = dyn_cast<llvm::ZExtInst>(value))
    value = widened->getOperand(0);
  Value condition = repeatForFact(value);
  if (!condition.getType().isInteger(1))
    condition = exact().build<arith::CmpIOp>(
        arith::CmpIPredicate::ne, condition,
        getConstant(builder.getZeroAttr(condition.getType())));
  AssumeOp::create(builder, loc, "", condition);
}

/// Fortran forbids a sum to overflow, but flang says so only of subscripts.
/// This says it of the sums of two elements of `views`, on which signs then
/// bear.
static void forbidOverflow(RegionOp region, ArrayRef<Value> views) {
  region.walk([&](arith::AddIOp sum) {
    if (llvm::all_of(sum.getOperands(), [&](Value term) {
          auto load = term.getDefiningOp<LoadOp>();
          return load && llvm::any_of(views, [&](Value view) {
                   auto loaded = load.getView().getDefiningOp<ViewOp>();
                   return loaded && loaded.getBase() ==
                                        view.getDefiningOp<ViewOp>().getBase();
                 });
        }))
      sum.setOverflowFlags(arith::IntegerOverflowFlags::nsw);
  });
}

/// A fact about an array is one about its base only if the candidate reaches
/// that base through no other pointer.
void Raiser::raiseArrayFact(const Directive &assumption) {
  llvm::MapVector<llvm::Value *, std::optional<unsigned>> arrays;
  for (auto [base, pointer] : pointers) {
    std::optional<unsigned> array =
        llvm::nu::findArray(pointer ? pointer : base, assumption);
    if (arrays.try_emplace(base, array).first->second != array)
      arrays[base].reset();
  }
  // One array that reaches several bases says nothing of how those lie.
  SmallVector<Value> named;
  llvm::SmallSet<unsigned, 4> seen;
  for (auto [base, view] : views)
    if (std::optional<unsigned> array = arrays.lookup(base);
        array && seen.insert(*array).second)
      named.push_back(view);
  if (fortran && assumption.fact == Fact::NonNegative &&
      !llvm::nu::wrapsIntegers())
    forbidOverflow(raised.region, named);
  if (named.size() > (assumption.fact == Fact::NoAlias ? 1 : 0))
    AssumeOp::create(builder, loc, assumption.names.front(), named);
}

/// States at the top of the region what is assumed of its first loop and of
/// those around it.
void Raiser::raiseOuterFacts() {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(raised.region.getBody());
  for (llvm::Loop *loop = candidate.nests.front(); loop && !obstacle;
       loop = loop->getParentLoop()) {
    for (const Directive &assumption :
         candidate.function.directed.getFacts(*loop)) {
      moveTo(*assumption.marker);
      if (assumption.fact == Fact::Condition)
        raiseCondition(assumption);
      else if (isAboutArrays(*assumption.fact))
        raiseArrayFact(assumption);
    }
  }
}
