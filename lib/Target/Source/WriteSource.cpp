//===- WriteSource.cpp - From a module to C or Fortran --------------------===//

#include "Nu/Target/Source.h"

#include "Printer.h"
#include "Tidy.h"
#include "Translator.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

static void tidy(Function &function, Expressions &exprs) {
  tidyJumps(function);
  removeDeadCode(function);
  reuseVectors(function);
  inlineTemporaries(function, exprs);
  dropBlends(function);
  removeDeadCode(function);
  formLaneLoops(function, exprs);
  recognizeLoops(function, exprs);
  // Inlining may have made more of the code constant.
  removeDeadCode(function);
  placeDeclarations(function, exprs);
}

namespace {
/// Lists what other files can reach, each symbol after those that it uses.
class Selection {
public:
  explicit Selection(Program &program) : program(program) {
    for (Global &global : program.allGlobals)
      globals[global.variable] = &global;
  }

  void add(Function *function) {
    if (!seen.insert(function).second)
      return;
    walk(function->body, [&](const Statement &statement) {
      statement.walkExprs([&](const Expr *part) { add(part); });
    });
    program.functions.push_back(function);
  }

  void add(Global *global) {
    if (!seen.insert(global).second)
      return;
    for (const Expr *cell : global->contents)
      cell->walk([&](const Expr *part) { add(part); });
    program.globals.push_back(global);
  }

private:
  void add(const Expr *expr) {
    if (expr->is(Code::FunctionAddress))
      expr->function->isAddressTaken = true;
    if (expr->function)
      add(expr->function);
    else if (Global *global = globals.lookup(expr->variable))
      add(global);
  }

  Program &program;
  DenseMap<const Variable *, Global *> globals;
  DenseSet<const Symbol *> seen;
};
} // namespace

std::optional<std::string> nu::writeSource(ModuleOp module, Language language,
                                           StringRef origin) {
  Program program;
  Expressions exprs(program);
  if (failed(Translator(program, exprs, module, language).run()))
    return std::nullopt;
  for (Function &function : program.allFunctions)
    tidy(function, exprs);

  Selection selection(program);
  for (Global &global : program.allGlobals)
    if (global.isDefined && !global.linkName.empty())
      selection.add(&global);
  for (Function &function : program.allFunctions)
    if (function.isDefined && !function.linkName.empty())
      selection.add(&function);
  protectProducts(program, exprs);
  return (language == Language::C ? createCPrinter()
                                  : createFortranPrinter(exprs))
      ->print(program, origin);
}
