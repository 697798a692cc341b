//===- DirectiveOp.cpp - The syntax of directives -------------------------===//

#include "Nu/Dialect/DirectiveSource.h"
#include "Nu/Dialect/NuOps.h"

using namespace mlir;
using namespace mlir::nu;

void DirectiveOp::build(OpBuilder &builder, OperationState &state,
                        StringRef name, ArrayRef<int64_t> numbers,
                        ArrayRef<StringRef> names, Value value) {
  build(builder, state, builder.getStringAttr(name), value,
        builder.getDenseI64ArrayAttr(numbers), builder.getStrArrayAttr(names));
}

SmallVector<StringRef> DirectiveOp::getNameList() {
  return llvm::to_vector(getNames().getAsValueRange<StringAttr>());
}

DoOp DirectiveOp::getLoop() {
  for (Operation *op = (*this)->getNextNode(); op; op = op->getNextNode()) {
    if (auto loop = dyn_cast<DoOp>(op))
      return loop;
    if (op->getNumRegions() > 0 || isa<StoreOp>(op))
      break;
  }
  return nullptr;
}

ParseResult DirectiveOp::parse(OpAsmParser &parser, OperationState &state) {
  StringRef name;
  SmallVector<int64_t> numbers;
  SmallVector<std::string> names;
  auto parseArgument = [&]() -> ParseResult {
    OpAsmParser::UnresolvedOperand value;
    if (state.operands.empty()) {
      OptionalParseResult isValue = parser.parseOptionalOperand(value);
      if (isValue.has_value()) {
        Type type;
        if (failed(*isValue) || parser.parseColonType(type) ||
            parser.resolveOperand(value, type, state.operands))
          return failure();
        if (failed(parser.parseOptionalKeyword("in")))
          return success();
      }
    }
    std::string word;
    if (failed(parser.parseOptionalKeywordOrString(&word)))
      return parser.parseInteger(numbers.emplace_back());
    names.push_back(word);
    return success();
  };
  if (parser.parseKeyword(&name) ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::OptionalParen,
                                     parseArgument) ||
      parser.parseOptionalAttrDict(state.attributes))
    return failure();
  OpBuilder builder(parser.getContext());
  build(builder, state, name, numbers, llvm::to_vector_of<StringRef>(names));
  return success();
}

void DirectiveOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getName();
  if (getValue() || !getNumbers().empty() || !getNames().empty()) {
    printer << '(';
    if (Value value = getValue())
      printer << value << " : " << value.getType()
              << (getNumbers().empty() ? "" : " in ");
    llvm::ListSeparator comma;
    for (int64_t number : getNumbers())
      printer.getStream() << comma << number;
    for (StringRef name : getNameList()) {
      printer.getStream() << comma;
      printer.printKeywordOrString(name);
    }
    printer << ')';
  }
  printer.printOptionalAttrDict((*this)->getAttrs(), getAttributeNames());
}

LogicalResult DirectiveOp::verify() {
  const DirectiveInfo *info = findDirective(getName());
  if (auto *source = dyn_cast<DirectiveSource>((*this)->getDialect());
      source && !info)
    info = source->find(getName());
  if (!info)
    return emitError(describeUnknownDirective(getName()));
  if (std::optional<std::string> fault =
          info->check(bool(getValue()), getNumbers(), getNameList()))
    return emitError(*fault);
  return success();
}
