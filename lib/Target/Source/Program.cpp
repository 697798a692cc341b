//===- Program.cpp - Types, and walks over the tree -----------------------===//

#include "Program.h"

#include "llvm/ADT/APFloat.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

int64_t source::getBytes(Scalar type) {
  constexpr int64_t bytes[] = {0, 1, 1, 2, 4, 8, 4, 8, 8};
  return bytes[static_cast<size_t>(type)];
}

Scalar source::getIntegerType(int64_t bytes) {
  return bytes >= 8   ? Scalar::I64
         : bytes == 4 ? Scalar::I32
         : bytes == 2 ? Scalar::I16
                      : Scalar::I8;
}

Interval Interval::of(Scalar type) {
  if (type == Scalar::Bool)
    return {0, 1};
  int64_t bits = isInteger(type) ? 8 * getBytes(type) : 64;
  return {llvm::minIntN(bits), llvm::maxIntN(bits)};
}

bool Expr::isUnusualNaN() const {
  if (!is(Code::Constant) || !isReal(type))
    return false;
  bool isSingle = type == Scalar::F32;
  APFloat real(isSingle ? APFloat::IEEEsingle() : APFloat::IEEEdouble(),
               APInt(isSingle ? 32 : 64, bits, /*isSigned=*/true));
  return real.isNaN() &&
         !real.bitwiseIsEqual(APFloat::getQNaN(real.getSemantics()));
}

void Expr::walk(function_ref<void(const Expr *)> visit) const {
  visit(this);
  for (const Expr *operand : operands)
    operand->walk(visit);
}

bool Expr::contains(function_ref<bool(const Expr *)> test) const {
  return test(this) || llvm::any_of(operands, [&](const Expr *operand) {
           return operand->contains(test);
         });
}

void Statement::walk(function_ref<void(const Statement &)> visit) const {
  visit(*this);
  source::walk(body, visit);
  source::walk(orElse, visit);
}

void Statement::walkExprs(function_ref<void(const Expr *)> visit) const {
  for (const Expr *expr : {target, value, mask, first, work})
    if (expr)
      expr->walk(visit);
}

void source::walk(const Statements &list,
                  function_ref<void(const Statement &)> visit) {
  for (const Statement &statement : list)
    statement.walk(visit);
}

void source::walkLists(Statements &list,
                       function_ref<void(Statements &)> visit) {
  for (Statement &statement : list)
    for (Statements *inner : {&statement.body, &statement.orElse})
      if (!inner->empty())
        walkLists(*inner, visit);
  visit(list);
}
