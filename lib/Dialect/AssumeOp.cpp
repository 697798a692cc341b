//===- AssumeOp.cpp - The syntax of assumptions ---------------------------===//

#include "Nu/Dialect/Directives.h"
#include "Nu/Dialect/NuOps.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::nu;

ParseResult AssumeOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::UnresolvedOperand> values;
  SmallVector<Type> types;
  StringRef fact;
  SMLoc loc = parser.getCurrentLocation();
  if (succeeded(parser.parseOptionalKeyword(&fact))) {
    if (parser.parseLParen() || parser.parseOperandList(values) ||
        parser.parseColonTypeList(types) || parser.parseRParen())
      return failure();
  } else {
    types.push_back(parser.getBuilder().getI1Type());
    if (parser.parseOperand(values.emplace_back()))
      return failure();
  }
  state.getOrAddProperties<Properties>().setFact(
      parser.getBuilder().getStringAttr(fact));
  return failure(parser.parseOptionalAttrDict(state.attributes) ||
                 parser.resolveOperands(values, types, loc, state.operands));
}

void AssumeOp::print(OpAsmPrinter &printer) {
  if (getFact().empty())
    printer << ' ' << getValues();
  else
    printer << ' ' << getFact() << '(' << getValues() << " : "
            << getValues().getTypes() << ')';
  printer.printOptionalAttrDict((*this)->getAttrs(), getAttributeNames());
}

static bool precedesLoop(Operation *op) {
  while (op && op->getNumRegions() == 0)
    op = op->getNextNode();
  return isa_and_present<DoOp, LoopLikeOpInterface>(op);
}

LogicalResult AssumeOp::verify() {
  std::optional<Fact> fact = findFact(getFact());
  TypeRange types = getValues().getTypes();
  if (fact == Fact::Condition) {
    if (types.size() != 1 || !types.front().isInteger(1))
      return emitOpError("takes one condition");
    return success();
  }
  if (!fact || !isAboutArrays(*fact))
    return emitError(describeUnknown("fact", getFact(),
                                     {"distinct", "noalias", "nonnegative"}));
  if (types.size() < (fact == Fact::NoAlias ? 2 : 1) ||
      !llvm::all_of(types, llvm::IsaPred<ViewType>))
    return emitError("'") << getFact() << "' takes "
                          << (fact == Fact::NoAlias ? "two or more " : "")
                          << "views";
  if (!isa<RegionOp, FallbackOp>((*this)->getParentOp()) &&
      ((*this)->getParentOfType<RegionOp>() || !precedesLoop(*this)))
    return emitError("'") << getFact()
                          << "' must stand directly in a 'nu.region', or "
                             "before a loop outside one";
  return success();
}
