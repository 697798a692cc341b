//===- FortranDetours.cpp - Ways around what Fortran lacks ----------------===//

#include "FortranDetours.h"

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

/// Lets `function` reach `external` through a pointer to `symbol`.
static void reachThroughPointer(Function &function, Variable *external,
                                Function &symbol, Expressions &exprs) {
  Variable *pointer = nullptr;
  rewriteExprs(function.body, exprs, [&](const Expr *part) {
    if (part->variable != external)
      return part;
    if (!pointer)
      pointer = exprs.addVariable(
          {external->name, external->type, Variable::Pointer});
    return part->is(Code::Element) ? exprs.getElement(pointer, (*part)[0])
                                   : exprs.getAddress(pointer, (*part)[0]);
  });
  if (pointer)
    function.body.insert(function.body.begin(),
                         {.kind = Statement::Assign,
                          .target = exprs.getVariable(pointer),
                          .value = exprs.getAddress(&symbol),
                          .declares = true});
}

void fortran::reachExternalVariables(Program &program, Expressions &exprs) {
  llvm::erase_if(program.globals, [&](Global *global) {
    if (global->isDefined)
      return false;
    Function &symbol = program.allFunctions.emplace_back(Function{
        {global->linkName, global->loc}, global->variable->name + ".symbol"});
    for (Function *function : program.functions)
      reachThroughPointer(*function, global->variable, symbol, exprs);
    program.functions.push_back(&symbol);
    return true;
  });
}

static void rewriteCalls(const Function &callee, Program &program,
                         Expressions &exprs,
                         function_ref<const Expr *(const Expr *)> change) {
  for (Function *function : program.functions)
    rewriteExprs(function->body, exprs, [&](const Expr *part) {
      return part->is(Code::Call) && part->function == &callee ? change(part)
                                                               : part;
    });
}

LogicalResult fortran::fixArguments(Function &variadic, Program &program,
                                    Expressions &exprs) {
  size_t fixed = variadic.parameters.size(), most = fixed;
  bool takesReals = false;
  rewriteCalls(variadic, program, exprs, [&](const Expr *call) {
    most = std::max(most, call->operands.size());
    for (const Expr *argument : llvm::drop_begin(call->operands, fixed))
      takesReals |= isReal(argument->type);
    return call;
  });
  if (takesReals)
    return emitError(variadic.loc, "cannot write this as Fortran: '")
           << variadic.name
           << "' takes any number of arguments, and is given a real";
  variadic.isVariadic = false;
  while (variadic.parameters.size() < most)
    variadic.parameters.push_back(
        exprs.addVariable({.type = Scalar::I64, .isDeclared = true}));
  rewriteCalls(variadic, program, exprs, [&](const Expr *call) {
    auto arguments = call->operands;
    arguments.resize(most, exprs.getIndex(0));
    for (const Expr *&argument : llvm::drop_begin(arguments, fixed))
      argument = exprs.convert(argument, Scalar::I64);
    return exprs.getCall(&variadic, arguments);
  });
  return success();
}
