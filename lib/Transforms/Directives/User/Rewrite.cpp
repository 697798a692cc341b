//===- Rewrite.cpp - Applies rules to the expressions of a loop -----------===//

#include "../Directives.h"
#include "Formulas.h"
#include "Interpreter.h"

#include "Nu/Dialect/Atomics.h"

using namespace mlir;
using namespace mlir::nu;
using extension::Definition;
using extension::Expression;
using extension::Strategy;

/// Beyond it, a rule has kept on growing an expression.
constexpr unsigned maxHeight = 2000;

namespace {
class Rewriter : public Interpreter {
public:
  explicit Rewriter(DoOp loop)
      : Interpreter(loop.getContext()), formulas(loop) {}

  Formulas formulas;
  const Formula *subject = nullptr;

private:
  bool call(const Strategy &call) override;
  bool attempt(const Strategy &strategy, function_ref<bool()> action) override;
  void visitChildren(function_ref<bool()> visit) override;

  bool apply(const Definition &rule);
  /// Whether `pattern` fits `formula` in some way that `rest` accepts.
  bool match(const Expression &pattern, const Formula *formula,
             function_ref<bool()> rest);
  bool matchAll(ArrayRef<Expression> patterns,
                ArrayRef<const Formula *> operands, function_ref<bool()> rest);
  bool holds(const Expression &condition);
  /// Null if the types do not fit. Numbers alone take the type `usual`.
  const Formula *build(const Expression &expression, Type usual);
  Type findType(const Expression &expression) const;

  const Definition *rule = nullptr;
  llvm::StringMap<const Formula *> holes;
  unsigned matches = 0;
  /// Expressions share their parts, each of which is rewritten once.
  DenseMap<std::pair<const Strategy *, const Formula *>, const Formula *>
      results;
};
} // namespace

bool Rewriter::attempt(const Strategy &strategy, function_ref<bool()> action) {
  const Formula *before = subject, *after = nullptr;
  if (auto known = results.find({&strategy, before}); known != results.end())
    after = known->second;
  else if (action())
    after = subject;
  results[{&strategy, before}] = after;
  subject = after ? after : before;
  return after;
}

void Rewriter::visitChildren(function_ref<bool()> visit) {
  const Formula *parent = subject;
  SmallVector<const Formula *, 2> operands = parent->operands;
  for (const Formula *&operand : operands) {
    subject = operand;
    bool goesOn = visit();
    operand = subject;
    if (!goesOn)
      break;
  }
  subject = formulas.withOperands(parent, operands);
}

bool Rewriter::matchAll(ArrayRef<Expression> patterns,
                        ArrayRef<const Formula *> operands,
                        function_ref<bool()> rest) {
  return patterns.empty() ? rest() : match(patterns[0], operands[0], [&] {
    return matchAll(patterns.drop_front(), operands.drop_front(), rest);
  });
}

bool Rewriter::match(const Expression &pattern, const Formula *formula,
                     function_ref<bool()> rest) {
  constexpr unsigned maxMatches = 100'000;
  if (++matches > maxMatches)
    return stop(rule->place, "this pattern has too many ways to match");
  if (pattern.kind == Expression::Kind::Number) {
    const Formula *number =
        formula->constant ? formulas.getNumber(pattern.text, formula->type)
                          : nullptr;
    return number && formulas.areSame(number, formula) && rest();
  }
  if (pattern.kind == Expression::Kind::Hole) {
    auto [hole, isNew] = holes.try_emplace(pattern.text, formula);
    if (formulas.areSame(hole->second, formula) && rest())
      return true;
    if (isNew)
      holes.erase(pattern.text);
    return false;
  }
  ArrayRef<const Formula *> operands = formula->operands;
  // An integer is negated by taking it from zero.
  if (pattern.operands.size() == 1 && formula->spelling == "-" &&
      formula->type.isIntOrIndex() &&
      formulas.areSame(operands[0], formulas.getNumber("0", formula->type)))
    operands.consume_front();
  if (pattern.text != formula->spelling ||
      pattern.operands.size() != operands.size())
    return false;
  bool commutes = llvm::is_contained({"+", "*", "&", "|", "^", "==", "!="},
                                     formula->spelling);
  return matchAll(pattern.operands, operands, rest) ||
         (commutes &&
          matchAll(pattern.operands, {operands[1], operands[0]}, rest));
}

static bool isComparison(const Expression &expression) {
  return llvm::is_contained({"==", "!=", "<", "<=", ">", ">="},
                            StringRef(expression.text));
}

Type Rewriter::findType(const Expression &expression) const {
  if (expression.kind == Expression::Kind::Hole)
    return holes.lookup(expression.text)->type;
  if (isComparison(expression))
    return IntegerType::get(context, 1);
  for (const Expression &operand :
       llvm::drop_begin(expression.operands, expression.text == "?"))
    if (Type type = findType(operand))
      return type;
  return nullptr;
}

const Formula *Rewriter::build(const Expression &expression, Type usual) {
  if (expression.kind == Expression::Kind::Hole)
    return holes.lookup(expression.text);
  if (expression.kind == Expression::Kind::Number)
    return formulas.getNumber(expression.text, usual);
  if (!Formulas::isKnown(expression.text, expression.operands.size())) {
    stop(rule->place,
         llvm::formatv("a rule cannot make a call of '{0}' with {1} arguments",
                       expression.text, expression.operands.size()));
    return nullptr;
  }
  for (const Expression &operand :
       llvm::drop_begin(expression.operands, expression.text == "?"))
    if (Type own = findType(operand))
      usual = own;
  SmallVector<const Formula *> operands;
  for (const Expression &operand : expression.operands)
    if (!operands.emplace_back(build(operand, usual)))
      return nullptr;
  return formulas.getOperation(expression.text, operands);
}

bool Rewriter::holds(const Expression &condition) {
  StringRef test =
      condition.operands.size() == 1 ? StringRef(condition.text) : "";
  bool isOfKind = llvm::is_contained({"constant", "integer", "real"}, test);
  const Formula *formula =
      build(isOfKind ? condition.operands[0] : condition, subject->type);
  if (!formula)
    return false;
  if (!isOfKind)
    return formula->constant == BoolAttr::get(context, true);
  return test == "constant" ? bool(formula->constant)
                            : isa<FloatType>(formula->type) == (test == "real");
}

bool Rewriter::apply(const Definition &definition) {
  rule = &definition;
  holes.clear();
  matches = 0;
  const Formula *result = nullptr;
  if (!match(rule->rule.pattern, subject, [&] {
        return llvm::all_of(rule->rule.conditions,
                            std::bind_front(&Rewriter::holds, this)) &&
               (result = build(rule->rule.replacement, subject->type)) &&
               result->type == subject->type;
      }))
    return false;
  subject = result;
  lastApplied = rule->name;
  return result->height <= maxHeight ||
         stop(rule->place, "this never stops: it has made an expression " +
                               Twine(maxHeight) + " deep");
}

bool Rewriter::call(const Strategy &call) {
  const Definition *callee = library.find(call.name);
  if (!callee || callee->kind == Definition::Kind::Directive)
    return stop(call.place, "there is no rule or strategy '" + call.name + "'");
  if (!call.labels.empty() || !call.arguments.empty())
    return stop(call.place, "'" + call.name + "' takes no loops or arguments");
  return callee->kind == Definition::Kind::Rule ? apply(*callee)
                                                : run(callee->body);
}

/// The uses of whole expressions. Subscripts and bounds are left to the model.
static SmallVector<OpOperand *> findExpressions(DoOp loop) {
  SmallVector<OpOperand *> uses;
  loop.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto store = dyn_cast<StoreOp>(op); store && !getAtomicKind(store))
      uses.push_back(&store.getValueMutable());
    else if (isa<scf::IfOp, scf::YieldOp, scf::ConditionOp>(op))
      llvm::append_range(uses, llvm::make_pointer_range(op->getOpOperands()));
  });
  llvm::erase_if(uses, [](OpOperand *use) {
    return !use->get().getType().isIntOrIndexOrFloat();
  });
  return uses;
}

Refusal nu::rewriteExpressions(DoOp loop, const Definition &definition) {
  auto wrap = [&](Strategy::Kind kind, const Strategy &inner) {
    return Strategy{kind, definition.place, {inner}};
  };
  Strategy strategy{Strategy::Kind::Call, definition.place};
  strategy.name = definition.name;
  bool isRule = definition.kind == Definition::Kind::Rule;
  if (isRule)
    strategy =
        wrap(Strategy::Kind::BottomUp, wrap(Strategy::Kind::Try, strategy));

  Rewriter rewriter(loop);
  SmallVector<std::pair<OpOperand *, const Formula *>> results;
  for (OpOperand *use : findExpressions(loop)) {
    const Formula *before = rewriter.subject =
        rewriter.formulas.lift(use->get());
    if (rewriter.run(strategy) && (!isRule || rewriter.subject != before))
      results.emplace_back(use, rewriter.subject);
  }
  if (rewriter.fault)
    return rewriter.fault;
  if (results.empty())
    return Remark{getLocation(definition.place, loop.getContext()),
                  "'" + definition.name + "' fits no expression of the loop"};
  for (auto [use, formula] : results)
    use->set(rewriter.formulas.emit(formula, use->getOwner()));
  rewriter.formulas.eraseUnused();
  return std::nullopt;
}
