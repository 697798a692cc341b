//===- Temporaries.cpp - Removes unused and needless variables ------------===//

#include "Effects.h"
#include "Tidy.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

DenseMap<const Variable *, unsigned>
source::countMentions(const Statements &list) {
  DenseMap<const Variable *, unsigned> counts;
  walk(list, [&](const Statement &statement) {
    statement.walkExprs([&](const Expr *part) {
      if (part->variable)
        ++counts[part->variable];
    });
  });
  return counts;
}

/// The variable that `statement` only exists for, if any.
static Variable *findOwner(const Statement &statement) {
  const Expr *target = statement.target;
  if (!target || statement.kind > Statement::Assign)
    return nullptr;
  Variable *variable = target->variable;
  bool isLocal = variable->kind == Variable::Array && !variable->isDeclared;
  return target->is(Code::Variable) || isLocal ? variable : nullptr;
}

static bool removeDeadStatements(Function &function) {
  DenseMap<const Variable *, SmallVector<const Statement *>> owned;
  SetVector<const Variable *> needed;
  auto need = [&](const Expr *part) {
    if (part->variable)
      needed.insert(part->variable);
  };
  walk(function.body, [&](const Statement &statement) {
    Variable *owner = findOwner(statement);
    if (!owner)
      statement.walkExprs(need);
    else if (hasEffects(statement.value))
      statement.value->walk(need);
    else
      owned[owner].push_back(&statement);
  });
  for (size_t next = 0; next < needed.size(); ++next)
    for (const Statement *statement : owned.lookup(needed[next]))
      statement->walkExprs(need);

  bool hasDroppedUses = false;
  walkLists(function.body, [&](Statements &list) {
    llvm::erase_if(list, [&](const Statement &statement) {
      if (Variable *owner = findOwner(statement);
          owner && !needed.contains(owner))
        return !(owner->isIgnored = hasEffects(statement.value));
      bool isEmpty = (statement.kind == Statement::If ||
                      statement.kind == Statement::For) &&
                     statement.body.empty() && statement.orElse.empty();
      hasDroppedUses |= isEmpty;
      return isEmpty;
    });
  });
  return hasDroppedUses;
}

/// Replaces each condition that is a constant by its arm.
static void foldConditions(Statements &list) {
  Statements kept;
  for (Statement &statement : list) {
    if (statement.mask && statement.mask->isConstant(1))
      statement.mask = nullptr;
    if (statement.kind == Statement::If && statement.value->is(Code::Constant))
      llvm::move(statement.value->bits ? statement.body : statement.orElse,
                 std::back_inserter(kept));
    else
      kept.push_back(std::move(statement));
  }
  list = std::move(kept);
}

void source::removeDeadCode(Function &function) {
  walkLists(function.body, foldConditions);
  while (removeDeadStatements(function))
    ;
}

namespace {
class Inliner {
public:
  Inliner(Function &function, Expressions &exprs)
      : exprs(exprs), mentions(countMentions(function.body)) {}

  void run(Statements &list);

private:
  bool moveInto(const Statement &definition, Statement &user);
  bool suits(const Statement &definition, const Statement &user,
             const Expr **place);

  Expressions &exprs;
  DenseMap<const Variable *, unsigned> mentions;
};
} // namespace

static bool names(const Expr *expr, const Variable *variable) {
  return expr && expr->contains([&](const Expr *part) {
    return part->variable == variable;
  });
}

static bool readsMemory(const Expr *expr) {
  return expr->contains(
      [](const Expr *part) { return part->is(Code::Element); });
}

/// How hard `expr` is to read. A subscript is taken in at a glance.
static unsigned getWeight(const Expr *expr) {
  if (expr->is(Code::Element))
    return 2 + (*expr)[0]->size / 8;
  unsigned weight = !expr->is(Code::Convert);
  for (const Expr *operand : expr->operands)
    weight += getWeight(operand);
  return weight;
}

/// Whether `variable` is in a part of `expr` that may be skipped.
static bool isUnderCondition(const Expr *expr, const Variable *variable) {
  return expr->contains([&](const Expr *part) {
    return (part->is(Code::Select) || part->is(Code::IfOrZero)) &&
           llvm::any_of(
               llvm::drop_begin(part->operands),
               [&](const Expr *choice) { return names(choice, variable); });
  });
}

/// Whether the value of `definition` can take its variable's place in `*place`.
bool Inliner::suits(const Statement &definition, const Statement &user,
                    const Expr **place) {
  constexpr unsigned maxWeight = 32, maxLimitWeight = 12;
  const Expr *value = definition.value;
  const Variable *variable = definition.target->variable;
  unsigned weight = getWeight(value) + getWeight(*place);
  bool isWhole =
      *place == definition.target && place == &user.value && !user.mask;
  if (definition.lanes != user.lanes || user.sharing == Statement::Atomic)
    return false;
  if (hasEffects(value))
    return place == &user.value && user.kind == Statement::If &&
           (isWhole || *place == exprs.negate(definition.target));
  if (value->is(Code::IfOrZero) || (definition.lanes && hasSlowCall(value)))
    return isWhole && user.kind == Statement::Assign &&
           user.target->variable->isPrivate &&
           user.target->variable->definition;
  // C evaluates the limit of a loop again and again.
  if (user.kind == Statement::For && place == &user.value)
    return weight <= maxLimitWeight && !readsMemory(value) &&
           !mayChange(user, value);
  if (!isWhole && (!variable->name.empty() || weight > maxWeight))
    return false;
  // Vectors cannot skip a load cheaply, and slow calls keep a loop to
  // themselves.
  return !definition.lanes ||
         (staysInLane(exprs, user, value) && !hasSlowCall(user.value) &&
          !(readsMemory(value) && (isUnderCondition(*place, variable) ||
                                   (user.mask && place != &user.mask))));
}

bool Inliner::moveInto(const Statement &definition, Statement &user) {
  const Variable *variable = definition.target->variable;
  for (const Expr **place : user.getExprs()) {
    if (!names(*place, variable))
      continue;
    // A vector may be read in another order, such as backwards.
    Statement seen = definition;
    (*place)->walk([&](const Expr *part) {
      if (part->variable == variable)
        seen.target = part;
    });
    if (seen.target != definition.target) {
      if (!seen.target->is(Code::Element) ||
          !definition.value->is(Code::Element) || !findSlope(seen.target))
        return false;
      seen.value = exprs.inLane(definition.value, (*seen.target)[0]);
    }
    if (!suits(seen, user, place))
      return false;
    *place = exprs.rewrite(*place, [&](const Expr *part) {
      return part == seen.target ? seen.value : part;
    });
    return true;
  }
  return false;
}

void Inliner::run(Statements &list) {
  constexpr size_t maxDistance = 100;
  Statements kept;
  for (auto [position, statement] : llvm::enumerate(list)) {
    const Variable *variable =
        statement.kind == Statement::Assign && statement.target
            ? statement.target->variable
            : nullptr;
    bool isMoved = false;
    if (variable && variable->definition && mentions.lookup(variable) == 2) {
      for (Statement &user :
           MutableArrayRef(list)
               .drop_front(position + 1)
               .take_front(hasEffects(statement.value) ? 1 : maxDistance)) {
        isMoved = moveInto(statement, user);
        if (isMoved || mayChange(user, statement.value))
          break;
      }
    }
    if (!isMoved)
      kept.push_back(std::move(statement));
  }
  list = std::move(kept);
}

void source::inlineTemporaries(Function &function, Expressions &exprs) {
  Inliner inliner(function, exprs);
  walkLists(function.body, [&](Statements &list) { inliner.run(list); });
}
