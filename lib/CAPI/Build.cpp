//===- Build.cpp - Build a module operation by operation ------------------===//

#include "Module.h"

#include "Nu/Dialect/NuOps.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::capi;

static uint64_t addPart(Module &module, const Part &part) {
  return module.parts.emplace_back(
      Handles<Part>::get().add(std::make_shared<Part>(part)));
}

namespace {

/// Adds to the end of one block.
struct Appender {
  Appender(Module &module, const Part &part);

  NuBlock expose(Block *inner) { return {addPart(module, {owner, inner})}; }
  NuValue expose(Value value) {
    return {addPart(module, {owner, nullptr, value})};
  }

  Module &module;
  NuModule owner;
  Block *block;
  ImplicitLocOpBuilder builder;
};

} // namespace

Appender::Appender(Module &module, const Part &part)
    : module(module), owner(part.owner), block(part.block),
      builder(ImplicitLocOpBuilder::atBlockEnd(module.location, block)) {
  if (!block->empty() && isa<scf::YieldOp>(block->back()))
    builder.setInsertionPoint(&block->back());
}

static NuStatus findValues(NuModule owner, ArrayRef<NuValue> handles,
                           SmallVectorImpl<Value> &values) {
  for (NuValue handle : handles) {
    std::shared_ptr<Part> part = Handles<Part>::get().find(handle.id);
    if (!part || !part->value || part->owner.id != owner.id)
      return failOnHandle("value of this module");
    values.push_back(part->value);
  }
  return NuOk;
}

static NuStatus withBlock(NuBlock handle,
                          function_ref<NuStatus(Appender &)> action) {
  std::shared_ptr<Part> part = Handles<Part>::get().find(handle.id);
  if (!part || !part->block)
    return failOnHandle("block");
  return withModule(part->owner, [&](Module &module) {
    if (NuStatus status = module.checkIsOpen())
      return status;
    Appender appender(module, *part);
    return action(appender);
  });
}

static NuStatus readType(Module &module, StringRef text, Type &type) {
  if (NuStatus status = checkNesting(text))
    return status;
  type = parseType(text, module.context.get());
  return type ? NuOk : module.failWithDiagnostic();
}

NuStatus nuModuleSetLocation(NuModule handle, const char *file, unsigned line,
                             unsigned column) {
  if (!file)
    return failOnNull(__func__);
  return withModule(handle, [&](Module &module) {
    module.location =
        FileLineColLoc::get(module.context.get(), file, line, column);
    return NuOk;
  });
}

NuStatus nuModuleAddFunction(NuModule handle, const char *name,
                             const char *type, NuBlock *body) {
  if (!name || !type || !body)
    return failOnNull(__func__);
  return withModule(handle, [&](Module &module) {
    Type signature;
    NuStatus status = NuOk;
    if ((status = module.checkIsOpen()) ||
        (status = readType(module, type, signature)))
      return status;
    if (!isa<FunctionType>(signature))
      return fail(NuBadArgument, Twine(type) + " is not a function's type");
    if (module.op->lookupSymbol(name))
      return fail(NuBadArgument,
                  Twine("the module already has a '") + name + "'");
    auto builder = OpBuilder::atBlockEnd(module.op->getBody());
    auto function = func::FuncOp::create(builder, module.location, name,
                                         cast<FunctionType>(signature));
    body->id = addPart(module, {handle, function.addEntryBlock()});
    return NuOk;
  });
}

NuStatus nuBlockGetArgument(NuBlock handle, size_t position,
                            NuValue *argument) {
  if (!argument)
    return failOnNull(__func__);
  return withBlock(handle, [&](Appender &end) {
    if (position >= end.block->getNumArguments())
      return fail(NuBadArgument,
                  "the block has no argument " + Twine(position));
    *argument = end.expose(end.block->getArgument(position));
    return NuOk;
  });
}

NuStatus nuModuleNameValue(NuModule handle, NuValue value, const char *name) {
  if (!name)
    return failOnNull(__func__);
  return withModule(handle, [&](Module &module) {
    SmallVector<Value> named;
    if (NuStatus status = findValues(handle, value, named))
      return status;
    named[0].setLoc(NameLoc::get(StringAttr::get(module.context.get(), name),
                                 named[0].getLoc()));
    return NuOk;
  });
}

static NuStatus readAttributes(Module &module, StringRef text,
                               OperationState &state) {
  if (NuStatus status = checkNesting(text))
    return status;
  auto attributes = dyn_cast_or_null<DictionaryAttr>(
      parseAttribute(text, module.context.get()));
  if (!attributes)
    return fail(NuBadArgument, text + " is not a dictionary of attributes");
  state.addAttributes(attributes.getValue());
  return NuOk;
}

NuStatus nuBlockAddOperation(NuBlock handle, const char *name,
                             const NuValue *operands, size_t operandCount,
                             const char *attributes, const char *resultType,
                             NuValue *result) {
  if (!name || (operandCount && !operands) || (resultType && !result))
    return failOnNull(__func__);
  return withBlock(handle, [&](Appender &end) {
    Module &module = end.module;
    OperationState state(module.location, name);
    if (!state.name.isRegistered())
      return fail(NuBadArgument, Twine("unknown operation '") + name + "'");
    NuStatus status = NuOk;
    if ((status =
             findValues(end.owner, {operands, operandCount}, state.operands)) ||
        (attributes && (status = readAttributes(module, attributes, state))) ||
        (resultType &&
         (status = readType(module, resultType, state.types.emplace_back()))))
      return status;
    Operation *op = end.builder.create(state);
    if (failed(verify(op))) {
      op->erase();
      return module.failWithDiagnostic();
    }
    if (resultType)
      *result = end.expose(op->getResult(0));
    return NuOk;
  });
}

NuStatus nuBlockAddLoop(NuBlock handle, NuValue first, NuValue last,
                        NuValue step, const char *label, NuBlock *body) {
  if (!label || !body)
    return failOnNull(__func__);
  return withBlock(handle, [&](Appender &end) {
    SmallVector<Value> range;
    if (NuStatus status = findValues(end.owner, {first, last, step}, range))
      return status;
    auto loop = DoOp::create(end.builder, range[0], range[1], range[2], label);
    *body = end.expose(loop.getBody());
    return NuOk;
  });
}

NuStatus nuBlockAddCondition(NuBlock handle, NuValue condition, NuBlock *then,
                             NuBlock *otherwise) {
  if (!then)
    return failOnNull(__func__);
  return withBlock(handle, [&](Appender &end) {
    SmallVector<Value> test;
    if (NuStatus status = findValues(end.owner, condition, test))
      return status;
    auto branch = scf::IfOp::create(end.builder, test[0], otherwise != nullptr);
    *then = end.expose(branch.thenBlock());
    if (otherwise)
      *otherwise = end.expose(branch.elseBlock());
    return NuOk;
  });
}

NuStatus nuBlockAddDirective(NuBlock handle, const char *directive) {
  if (!directive)
    return failOnNull(__func__);
  return withBlock(handle, [&](Appender &end) {
    Module &module = end.module;
    if (NuStatus status = checkNesting(directive))
      return status;
    Block parsed;
    if (failed(parseSourceString(
            (Twine("nu.directive ") + directive).str(), &parsed,
            ParserConfig(module.context.get(), /*verifyAfterParse=*/false))))
      return module.failWithDiagnostic();
    if (!llvm::hasSingleElement(parsed))
      return fail(NuBadArgument, "give one directive at a time");
    end.builder.clone(parsed.front())->setLoc(module.location);
    return NuOk;
  });
}
