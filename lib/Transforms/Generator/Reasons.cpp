//===- Reasons.cpp - Why a guard failed -----------------------------------===//

#include "Emission.h"

#include "Nu/Dialect/GuardOps.h"

#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::nu;

void CheckedArithmetic::explain(const Twine &reason) {
  if (!matchPattern(valid, m_One()) &&
      (doubts.empty() || doubts.back().valid != valid))
    doubts.push_back({valid, {reason.str()}});
}

void CheckedArithmetic::explainOverlap(ArrayRef<StringRef> names, Value pair) {
  doubts.push_back({valid, llvm::to_vector_of<std::string, 1>(names), pair});
}

/// Leaves out folders, which do not belong in a program.
static std::string describePlace(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "nu";
  return llvm::formatv("{0}:{1}:{2}",
                       llvm::sys::path::filename(place.getFilename()),
                       place.getLine(), place.getColumn());
}

void CheckedArithmetic::emitFallback(StringRef otherwise) {
  ImplicitLocOpBuilder &builder = emission.builder;
  auto getNumber = [&](size_t number) -> Value {
    return arith::ConstantOp::create(
        builder, builder.getI32IntegerAttr(static_cast<int32_t>(number)));
  };
  std::string place = describePlace(emission.model.region->getLoc());
  SmallVector<StringRef> words{place, otherwise};
  Value reason = getNumber(1), none = getNumber(0), other = none;
  for (const Doubt &doubt : llvm::reverse(doubts)) {
    Value first = getNumber(words.size()), second = none;
    if (doubt.pair) {
      Value count = getNumber(doubt.words.size());
      second = arith::AddIOp::create(
          builder, first, arith::RemUIOp::create(builder, doubt.pair, count));
      first = arith::AddIOp::create(
          builder, first, arith::DivUIOp::create(builder, doubt.pair, count));
    }
    llvm::append_range(words, doubt.words);
    reason = builder.createOrFold<arith::SelectOp>(doubt.valid, reason, first);
    other = builder.createOrFold<arith::SelectOp>(doubt.valid, other, second);
  }
  CountFallbackOp::create(builder);
  ExplainFallbackOp::create(builder, reason, other,
                            builder.getStrArrayAttr(words));
}
