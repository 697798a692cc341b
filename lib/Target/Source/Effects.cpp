//===- Effects.cpp - Which statements may change places -------------------===//

#include "Effects.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

bool source::hasEffects(const Expr *expr) {
  return expr && expr->contains([](const Expr *part) {
    return (part->is(Code::Call) && !part->bits) ||
           (part->is(Code::Element) && part->variable->isVolatile);
  });
}

bool source::hasSlowCall(const Expr *expr) {
  return expr->contains([](const Expr *part) {
    return part->is(Code::Call) && !part->function->isInstruction;
  });
}

static bool mayShareCells(const Variable *a, const Variable *b,
                          bool isGuarded) {
  isGuarded &= !(a->mayBeShared || a->getStorage()->mayBeShared) ||
               !(b->mayBeShared || b->getStorage()->mayBeShared);
  a = a->getStorage();
  b = b->getStorage();
  // A `restrict` parameter is apart from all that the function starts with.
  auto isRestricted = [](const Variable *own, const Variable *other) {
    return own->isApart && own->kind == Variable::Pointer && own->isDeclared &&
           other->isDeclared;
  };
  return a == b || !(isGuarded || a->isPrivate || b->isPrivate ||
                     (a->isApart && b->isApart) || isRestricted(a, b) ||
                     isRestricted(b, a));
}

/// Whether `part`, apart from its operands, reads what `statement` assigns.
static bool readsTarget(const Statement &statement, const Expr *part) {
  const Expr *target = statement.target;
  if (!target || !part->variable)
    return false;
  if (target->is(Code::Variable))
    return part->variable == target->variable;
  return part->is(Code::Element) &&
         mayShareCells(part->variable, target->variable, statement.isGuarded);
}

bool source::mayChange(const Statement &statement, const Expr *expr) {
  bool changes = false;
  statement.walk([&](const Statement &inner) {
    bool isOpaque = hasEffects(inner.value);
    changes = changes || expr->contains([&](const Expr *part) {
      // A call may also set the rounding mode, or read `errno`.
      return readsTarget(inner, part) ||
             (isOpaque &&
              (isReal(part->type)
                   ? !part->operands.empty()
                   : part->is(Code::Element) && !part->variable->isPrivate));
    });
  });
  return changes;
}

std::optional<Wide> source::findSlope(const Expr *element) {
  if (!element->is(Code::Element))
    return 0;
  Wide slope = 0;
  for (auto [term, factor] : Linear((*element)[0]).terms) {
    if (term->is(Code::Convert) && (*term)[0]->isLane())
      slope = factor;
    else if (term->contains(std::mem_fn(&Expr::isLane)))
      return std::nullopt;
  }
  return slope;
}

bool source::staysInLane(Expressions &exprs, const Statement &statement,
                         const Expr *read) {
  const Expr *target = statement.target;
  std::optional<Wide> slope = findSlope(target);
  return !read->contains([&](const Expr *part) {
    if (!readsTarget(statement, part))
      return false;
    if (slope.value_or(0) == 0 || part->variable != target->variable)
      return true;
    Linear distance = exprs.subtract((*part)[0], (*target)[0]);
    Wide lanes = distance.constant / *slope;
    return !distance.terms.empty() ||
           (distance.constant % *slope == 0 && lanes != 0 &&
            -statement.lanes < lanes && lanes < statement.lanes);
  });
}
