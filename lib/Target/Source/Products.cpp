//===- Products.cpp - Keeps a compiler from fusing products ---------------===//
//
// Where lanes add and subtract in turn, as those of a complex product do, GCC
// 12 makes `vfmaddsub` even under -ffp-contract=off. It finds such lanes after
// inlining and folding, so any product is at risk once the file subtracts.
//
//===----------------------------------------------------------------------===//

#include "Tidy.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

static bool maySubtract(const Expr *expr) {
  return isReal(expr->type) && (expr->is(Code::Sub) || expr->is(Code::Neg) ||
                                (expr->is(Code::Constant) && expr->bits < 0));
}

static bool maySubtract(const Program &program) {
  bool found = llvm::any_of(program.globals, [](const Global *global) {
    return llvm::any_of(global->contents,
                        [](const Expr *cell) { return maySubtract(cell); });
  });
  for (const Function *function : program.functions)
    walk(function->body, [&](const Statement &statement) {
      statement.walkExprs(
          [&](const Expr *part) { found |= maySubtract(part); });
    });
  return found;
}

/// A compiler also multiplies where it is asked to divide by a power of two.
static bool isProduct(const Expr *expr) {
  if (!isReal(expr->type) || !expr->is(Code::Div))
    return isReal(expr->type) && expr->is(Code::Mul);
  unsigned fractionBits = expr->type == Scalar::F32 ? 23 : 52;
  return (*expr)[1]->is(Code::Constant) &&
         ((*expr)[1]->bits & llvm::maxUIntN(fractionBits)) == 0;
}

void source::protectProducts(Program &program, Expressions &exprs) {
  if (!maySubtract(program))
    return;
  auto expose = [](const Expr *expr) {
    return expr->is(Code::Rounded) ? (*expr)[0] : expr;
  };
  auto protect = [&](const Expr *expr) {
    if (!isProduct(expr))
      return expr;
    // Only the last product of a chain can meet a sum.
    return exprs.get(
        Code::Rounded, expr->type,
        exprs.get(expr->op, expose((*expr)[0]), expose((*expr)[1])));
  };
  for (Function *function : program.functions)
    rewriteExprs(function->body, exprs, protect);
}
