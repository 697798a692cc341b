//===- Calls.cpp - Remove calls from loops --------------------------------===//

#include "Common/Builders.h"
#include "ImportLoops/Steps.h"

#include "Nu/Dialect/Utils.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::nu;

static constexpr unsigned maxCalleeOps = 100;
/// How far to follow calls of calls. This also ends recursion.
static constexpr unsigned maxCallDepth = 4;

/// Whether `callee` declares a function of <math.h> that only sets `errno`.
static bool isMathFunction(func::FuncOp callee) {
  static constexpr StringLiteral names[] = {
      "acos",  "acosh", "asin",  "asinh", "atan",  "atan2", "atanh",
      "cbrt",  "cos",   "cosh",  "erf",   "erfc",  "exp",   "exp2",
      "expm1", "fmod",  "hypot", "log",   "log10", "log1p", "log2",
      "pow",   "sin",   "sinh",  "sqrt",  "tan",   "tanh",  "tgamma"};
  if (!callee.isExternal() || callee.getNumResults() != 1)
    return false;
  Type type = callee.getResultTypes()[0];
  StringRef name = callee.getName();
  return (type.isF64() || (type.isF32() && name.consume_back("f"))) &&
         llvm::is_contained(names, name) &&
         llvm::all_of(callee.getArgumentTypes(),
                      [&](Type argument) { return argument == type; });
}

static bool isSmallAndInlinable(func::FuncOp callee) {
  if (!callee.getBody().hasOneBlock() || callee.getNoInline() ||
      !isa<func::ReturnOp>(callee.front().getTerminator()))
    return false;
  unsigned size = 0;
  // The meaning of these operations depends on what is around them.
  WalkResult result = callee.walk([&](Operation *op) {
    bool isBound =
        isa<memref::AllocaOp, LLVM::AllocaOp, RegionOp, RequireOp, ThreadIdOp>(
            op);
    return isBound || ++size > maxCalleeOps ? WalkResult::interrupt()
                                            : WalkResult::advance();
  });
  return !result.wasInterrupted();
}

/// What `call` passes for the parameter that a directive of `callee` calls
/// `name`. Null if that is none.
static Value findPassed(StringRef name, func::FuncOp callee,
                        func::CallOp call) {
  for (BlockArgument parameter : callee.getArguments())
    if (isa<MemRefType>(parameter.getType()) &&
        name == getNameOr(parameter.getLoc(),
                          "arg" + Twine(parameter.getArgNumber())))
      return call.getOperand(parameter.getArgNumber());
  return nullptr;
}

/// Whether the arrays that the directives of `callee` name have names of their
/// own at `call`.
static bool keepsNames(func::FuncOp callee, func::CallOp call) {
  for (DirectiveOp directive : collect<DirectiveOp>(callee))
    for (StringRef name : directive.getNameList())
      if (Value passed = findPassed(name, callee, call);
          passed && (getNameOr(passed.getLoc(), "").empty() ||
                     passed.getDefiningOp<memref::SubViewOp>() ||
                     passed.getDefiningOp<memref::GetGlobalOp>()))
        return false;
  return true;
}

static void rename(DirectiveOp directive, func::FuncOp callee,
                   func::CallOp call) {
  Builder builder(directive);
  SmallVector<Attribute> names;
  for (StringRef name : directive.getNameList()) {
    Value passed = findPassed(name, callee, call);
    names.push_back(builder.getStringAttr(
        passed ? getNameOr(passed.getLoc(), name) : name.str()));
  }
  directive.setNamesAttr(builder.getArrayAttr(names));
}

static SmallVector<Value> copyBody(func::FuncOp callee, func::CallOp call) {
  OpBuilder builder(call);
  IRMapping mapping;
  mapping.map(callee.getArguments(), call.getOperands());
  for (Operation &op : callee.front().without_terminator())
    for (DirectiveOp directive :
         collect<DirectiveOp>(builder.clone(op, mapping)))
      rename(directive, callee, call);
  return llvm::map_to_vector(
      callee.front().getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookup(value); });
}

static void importCall(func::CallOp call, func::FuncOp callee) {
  if (isMathFunction(callee)) {
    OpBuilder builder(call);
    call->replaceAllUsesWith(LibmOp::create(builder, call.getLoc(),
                                            call.getType(0), callee.getName(),
                                            call.getOperands(), Value()));
    call.erase();
  } else if (!call.getNoInline() && !callee->isAncestor(call) &&
             isSmallAndInlinable(callee) && keepsNames(callee, call)) {
    call->replaceAllUsesWith(copyBody(callee, call));
    call.erase();
  }
}

void nu::importCalls(FunctionOpInterface function,
                     SymbolTableCollection &symbols) {
  for (unsigned depth = 0; depth < maxCallDepth; ++depth)
    for (func::CallOp call : collect<func::CallOp>(function))
      if (isInLoop(call))
        importCall(call, symbols.lookupNearestSymbolFrom<func::FuncOp>(
                             call, call.getCalleeAttr()));
}
