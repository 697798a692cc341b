//===- FortranAddresses.cpp - Globals that start with addresses -----------===//

#include "FortranAddresses.h"

#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;

LogicalResult fortran::setAddressesOnEntry(Program &program,
                                           Expressions &exprs) {
  Statements stores;
  for (Global *global : program.globals) {
    if (global->variable->type != Scalar::Address || global->contents.empty())
      continue;
    if (!global->isConstant || !global->linkName.empty())
      return emitError(global->loc, "cannot write this as Fortran: '")
             << global->variable->name << "' starts with an address in it";
    for (auto [position, cell] : llvm::enumerate(global->contents))
      if (!cell->isConstant(0))
        stores.push_back(
            {Statement::Assign,
             exprs.getElement(global->variable, exprs.getIndex(position)),
             cell});
    global->contents.clear();
  }
  if (stores.empty())
    return success();

  // It writes the same each time, so threads may call it at once.
  Function &setter = program.allFunctions.emplace_back(Function{
      {"", program.globals[0]->loc, /*isDefined=*/true}, "set_addresses"});
  setter.body = std::move(stores);
  for (Function *function : program.functions)
    if (function->isDefined && !function->linkName.empty())
      function->body.insert(
          function->body.begin(),
          {Statement::Assign, nullptr, exprs.getCall(&setter, {})});
  program.functions.push_back(&setter);
  return success();
}
