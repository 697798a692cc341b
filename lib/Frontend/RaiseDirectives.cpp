//===- RaiseDirectives.cpp - Markers become directives and cuts -----------===//

#include "Raiser.h"

#include "SourceNames.h"

#include "Nu/Dialect/Markers.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::raising;
using llvm::nu::Directive;

/// The value that the nest itself uses for `value`, which a marker computed.
Value Raiser::getMarkedValue(llvm::Value *value) {
  return getValue(candidate.defines(value) ? value
                                           : preamble.findHoisted(value));
}

void Raiser::raiseDirectives(llvm::Loop &loop, DoOp doOp) {
  OpBuilder beforeLoop(doOp);
  for (const Directive &directive :
       candidate.function.directed.getDirectives(loop)) {
    llvm::Value *value =
        directive.valueCount == 0 ? nullptr : directive.getValues().front();
    // The nest may promote a narrow variable in its own way.
    if (directive.name == "varies" &&
        isa<llvm::SExtInst, llvm::ZExtInst>(value))
      value = cast<llvm::CastInst>(value)->getOperand(0);
    auto op = DirectiveOp::create(
        beforeLoop,
        getLocation(directive.marker->getDebugLoc(), *builder.getContext()),
        directive.name, directive.numbers, directive.names,
        value ? getMarkedValue(value) : Value());
    directives.emplace_back(op, doOp);
  }
}

/// Directives wait for their loop, and facts about arrays for
/// `raiseOuterFacts`.
void Raiser::raiseMarker(llvm::CallBase &marker) {
  if (llvm::nu::isMarker(marker, llvm::nu::markers::directive)) {
    Directive directive(marker);
    if (!directive.fault && directive.fact == Fact::Condition)
      raiseCondition(directive);
    return;
  }
  auto *number = marker.arg_empty()
                     ? nullptr
                     : dyn_cast<llvm::ConstantInt>(marker.getArgOperand(0));
  if (number && !number->isZero())
    CutOp::create(builder, loc, number->getLimitedValue());
}

/// What the region calls the variable `name`: views go by one of the variables
/// that hold their base. Null if it is only ever a value, and so is private.
StringAttr Raiser::findStorageName(StringRef name) {
  bool isStored = false;
  raised.function->walk([&](Operation *op) {
    StringRef other;
    if (auto view = dyn_cast<ViewOp>(op))
      other = view.getName();
    else if (auto local = dyn_cast<LocalOp>(op))
      other = local.getName();
    isStored |=
        other.consume_front(name) &&
        (other.empty() || other.starts_with(".") || other.starts_with("%"));
  });
  if (isStored)
    return builder.getStringAttr(name);
  for (auto [base, view] : views)
    if (llvm::nu::isHeldBy(getNamedBase(base), name))
      return view.getNameAttr();
  return llvm::nu::hasPlainVariable(candidate.function.original, name)
             ? nullptr
             : builder.getStringAttr(name);
}

void Raiser::markOuterIndices() {
  for (auto [position, argument] : llvm::enumerate(raised.arguments)) {
    // The variable of a Fortran loop is cut from its counter.
    auto *cut = dyn_cast_or_null<llvm::TruncInst>(argument);
    auto *phi =
        dyn_cast_or_null<llvm::PHINode>(cut ? cut->getOperand(0) : argument);
    if (phi && phi->getType()->isIntegerTy() &&
        candidate.function.loops.isLoopHeader(phi->getParent()))
      raised.function->setArgAttr(position, outerIndexAttrName,
                                  builder.getUnitAttr());
  }
}

/// Puts each directive right before its loop, and gives it the region's names.
/// One whose loop is among the `erased` has nothing left to do.
void Raiser::settleDirectives(const DenseSet<Operation *> &erased) {
  for (auto [directive, loop] : directives) {
    if (erased.contains(directive))
      continue;
    if (erased.contains(loop)) {
      directive.erase();
      continue;
    }
    directive->moveBefore(loop);
    if (!findDirective(directive.getName())->takesNameAt(0))
      continue;
    SmallVector<Attribute> names;
    for (StringRef name : directive.getNameList()) {
      if (StringAttr stored = findStorageName(name))
        names.push_back(stored);
      else if (directive.getName() != "expand")
        names.push_back(builder.getStringAttr(name));
    }
    if (names.empty())
      directive.erase();
    else
      directive.setNamesAttr(builder.getArrayAttr(names));
  }
  raised.function->walk([&](DirectiveOp) { raised.isDirected = true; });
  if (raised.isDirected)
    markOuterIndices();
}
