//===- TranslateModule.cpp - Functions and calls --------------------------===//

#include "Translator.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;
using LLVM::Linkage;

static bool isPlain(Type type) {
  return getScalar(type) != Scalar::Void && !getLanes(type);
}

/// The type of both parts, if `op` is a library's and returns a complex number.
static Scalar getComplexResult(LLVM::LLVMFuncOp op) {
  auto pair =
      dyn_cast<LLVM::LLVMStructType>(op.getFunctionType().getReturnType());
  if (!op.isExternal() || !pair || pair.getBody().size() != 2 ||
      !llvm::all_equal(pair.getBody()) || !isPlain(pair.getBody()[0]))
    return Scalar::Void;
  Scalar part = getScalar(pair.getBody()[0]);
  return isReal(part) ? part : Scalar::Void;
}

/// Whether C would pass what `op` takes and returns in the same way.
static bool hasPlainSignature(LLVM::LLVMFuncOp op, bool isOwn) {
  for (unsigned position : llvm::seq(op.getNumArguments()))
    if (op.getArgAttr(position, LLVM::LLVMDialect::getByValAttrName()) ||
        (!isOwn &&
         op.getArgAttr(position, LLVM::LLVMDialect::getStructRetAttrName())))
      return false;
  return llvm::all_of(op.getArgumentTypes(), isPlain) &&
         (llvm::all_of(op.getResultTypes(), isPlain) ||
          getComplexResult(op) != Scalar::Void);
}

void Translator::addParameters(LLVM::LLVMFuncOp op, Function &function) {
  for (auto [position, type] : llvm::enumerate(op.getArgumentTypes())) {
    Variable parameter{.type = getScalar(type), .isDeclared = true};
    if (op.isExternal()) {
      // No type here is unsigned, so the caller has to extend it.
      if (isInteger(parameter.type) && parameter.type < Scalar::I32 &&
          op.getArgAttr(position, LLVM::LLVMDialect::getZExtAttrName()))
        parameter.type = Scalar::I32;
    } else {
      BlockArgument argument = op.getArgument(position);
      parameter.name = getSourceName(argument.getLoc());
      if (parameter.type == Scalar::Address) {
        parameter.kind = Variable::Pointer;
        parameter.type = findCellType(argument);
        parameter.isApart =
            op.getArgAttr(position, LLVM::LLVMDialect::getNoAliasAttrName()) !=
            nullptr;
      }
    }
    function.parameters.push_back(exprs.addVariable(parameter));
  }
}

Function *Translator::getFunction(LLVM::LLVMFuncOp op) {
  if (Function *known = functions.lookup(op.getSymName()))
    return known;
  // An inline function has one address in the whole program.
  bool isMerged = op.getLinkage() == Linkage::LinkonceODR &&
                  op.getUnnamedAddr() != LLVM::UnnamedAddr::Global &&
                  exposure.find(op);
  bool isOwn = isLocal(op.getLinkage()) && !isMerged;
  Function &function = program.allFunctions.emplace_back(Function{
      {isOwn ? "" : op.getSymName().str(), op.getLoc(), !op.isExternal()},
      getName(op)});
  functions[op.getSymName()] = &function;
  function.isVariadic = op.isVarArg();
  function.isMerged = isMerged || op.getLinkage() == Linkage::WeakODR;
  if (isMerged && language == Language::Fortran)
    refuseSecondAddress(op, "'" + function.name + "'");
  else if (op.isExternal() && op.getSymName().starts_with("__nu_"))
    refuse("it needs Nu's runtime, as kernels and 'config' do");
  else if (!hasPlainSignature(op, isOwn))
    refuse("'" + function.name +
           "' takes or returns a record, a complex number or an unusual type");
  else if (isWeak(op.getLinkage()) || op.getCConv() != LLVM::CConv::C)
    refuse("'" + function.name +
           "' is weak, or has a calling convention of its own");
  if (hasFailed)
    return &function;

  if (!op.getResultTypes().empty())
    function.result = getScalar(op.getResultTypes()[0]);
  function.complexResult = getComplexResult(op);
  addParameters(op, function);
  if (!op.isExternal())
    waiting.push_back(op);
  return &function;
}

Function *Translator::getLibraryFunction(StringRef name, Scalar result,
                                         ArrayRef<Scalar> parameters) {
  auto own = symbols.lookup<LLVM::LLVMFuncOp>(name);
  Function *function = own ? getFunction(own) : functions.lookup(name);
  if (!function) {
    function = functions[name] = &program.allFunctions.emplace_back(
        Function{{name.str(), current->getLoc()}, name.str(), result});
    for (Scalar type : parameters)
      function->parameters.push_back(
          exprs.addVariable({.type = type, .isDeclared = true}));
  }
  // `nu.libm` may name a function of this file.
  if ((function->linkName.empty() && !isa<LibmOp>(current)) ||
      function->result != result ||
      !llvm::equal(
          llvm::map_range(function->parameters, std::mem_fn(&Variable::type)),
          parameters))
    refuse("it needs the C library's '" + name + "', but has its own");
  return function;
}

const Expr *Translator::callLibrary(StringRef name, Scalar result,
                                    ArrayRef<const Expr *> arguments) {
  return exprs.getCall(
      getLibraryFunction(
          name, result,
          llvm::map_to_vector(arguments, std::mem_fn(&Expr::type))),
      arguments);
}

const Expr *Translator::callMath(StringRef name, Scalar result,
                                 ArrayRef<const Expr *> arguments) {
  static constexpr StringLiteral instructions[] = {
      "ceil",      "copysign", "fabs", "floor", "fma",
      "nearbyint", "rint",     "sqrt", "trunc"};
  Function *function = getLibraryFunction(
      name, result, llvm::map_to_vector(arguments, std::mem_fn(&Expr::type)));

  function->isInstruction =
      llvm::is_contained(instructions, name.drop_back(result == Scalar::F32));
  return exprs.getCall(function, arguments, /*isPure=*/true);
}

/// Null after refusing the call.
Function *Translator::getCallee(LLVM::CallOp call) {
  auto callee = symbols.lookup<LLVM::LLVMFuncOp>(call.getCallee().value_or(""));
  auto hasAttribute = [&](StringRef name) {
    return call.getArgAttrs() &&
           llvm::any_of(call.getArgAttrs()->getAsRange<DictionaryAttr>(),
                        [&](DictionaryAttr attributes) {
                          return attributes.contains(name);
                        });
  };
  if (hasAttribute(LLVM::LLVMDialect::getByValAttrName()) ||
      !llvm::all_of(call.getOperandTypes(), isPlain) ||
      !(llvm::all_of(call.getResultTypes(), isPlain) ||
        (callee && getComplexResult(callee) != Scalar::Void)))
    refuse((callee ? "'" + getName(callee) + "'" : "a call") +
           " takes or returns a record, a complex number or an unusual type");
  else if (callee && callee.getSymName().contains("setjmp"))
    refuse("it calls 'setjmp'");
  else if (!callee && (call.getCallee() || call.getVarCalleeType() ||
                       hasAttribute(LLVM::LLVMDialect::getZExtAttrName()) ||
                       hasAttribute(LLVM::LLVMDialect::getStructRetAttrName())))
    refuse("it makes an unusual call through a pointer or an alias");
  if (hasFailed || callee)
    return hasFailed ? nullptr : getFunction(callee);
  Function &unknown =
      program.allFunctions.emplace_back(Function{{.loc = call.getLoc()}});
  unknown.isIndirect = true;
  unknown.result =
      call.getResult() ? getScalar(call.getResult().getType()) : Scalar::Void;
  return &unknown;
}

void Translator::translateComplexCall(LLVM::CallOp call, Function *function,
                                      SmallVector<const Expr *> arguments) {
  Variable *pair =
      exprs.addVariable({"pair", function->complexResult, Variable::Array, 2});
  pair->isApart = true;
  append({Statement::Declare, exprs.getVariable(pair)});
  arguments.push_back(exprs.getAddress(pair, exprs.getIndex(0)));
  assign(nullptr, exprs.getCall(function, arguments));
  values[call.getResult()] = {save(exprs.getElement(pair, exprs.getIndex(0))),
                              save(exprs.getElement(pair, exprs.getIndex(1)))};
}

void Translator::translateCall(LLVM::CallOp call) {
  Function *function = getCallee(call);
  if (hasFailed)
    return;
  // A declaration has no line of its own for an error.
  if (!function->loc->findInstanceOf<FileLineColLoc>())
    function->loc = call.getLoc();
  SmallVector<const Expr *> arguments;
  for (auto [position, operand] : llvm::enumerate(call.getCalleeOperands())) {
    Variable *parameter = position < function->parameters.size()
                              ? function->parameters[position]
                              : nullptr;
    if (parameter && parameter->kind == Variable::Pointer)
      arguments.push_back(getAddress(getPlace(operand), parameter->type));
    else
      arguments.push_back(
          parameter ? exprs.get(Code::ZeroExtend, parameter->type, get(operand))
                    : get(operand));
  }
  if (function->complexResult != Scalar::Void)
    return translateComplexCall(call, function, std::move(arguments));
  const Expr *result = exprs.getCall(function, arguments);
  if (function->result == Scalar::Void)
    assign(nullptr, result);
  else if (function->result == Scalar::Address && !call->use_empty())
    define(call.getResult(), result);
  else
    values[call.getResult()] = {save(result, 0, getSourceName(call.getLoc()))};
}

void Translator::translateBody(LLVM::LLVMFuncOp op) {
  Function *function = getFunction(op);
  if (op.isVarArg())
    return refuse("'" + function->name + "' takes any number of arguments");
  for (auto [argument, parameter] :
       llvm::zip_equal(op.getArguments(), function->parameters))
    values[argument] = {parameter->kind == Variable::Pointer
                            ? exprs.getAddress(parameter, exprs.getIndex(0))
                            : exprs.getVariable(parameter)};
  Statements body = collect([&] {
    declareHeapArrays(op);
    translateBlocks(op.getBody());
  });
  function->body = std::exchange(onEntry, {});
  llvm::move(body, std::back_inserter(function->body));
}

LogicalResult Translator::run() {
  // The host compiler has turned such directives into calls of its own runtime.
  module.walk([&](LLVM::CallOp call) {
    current = call;
    if (call.getCallee().value_or("").starts_with("__kmpc_"))
      refuse("it has OpenMP directives of its own; leave out -fopenmp, and Nu "
             "finds the parallel loops");
  });
  for (Operation &op : *module.getBody()) {
    current = &op;
    if (auto function = dyn_cast<LLVM::LLVMFuncOp>(op)) {
      if (!function.isExternal() && !isLocal(function.getLinkage()))
        getFunction(function);
    } else if (auto global = dyn_cast<LLVM::GlobalOp>(op)) {
      if (!isLocal(global.getLinkage()) &&
          global.getLinkage() != Linkage::Appending &&
          (global.getValueOrNull() || global.getInitializerBlock()))
        getGlobal(global);
    } else if (isa<LLVM::GlobalCtorsOp, LLVM::GlobalDtorsOp>(op)) {
      refuse("it has code that runs before or after 'main'");
    } else if (!isa<LLVM::ComdatOp, LLVM::ModuleFlagsOp, LLVM::LinkerOptionsOp>(
                   op)) {
      refuse("it has the operation '" + op.getName().getStringRef() + "'");
    }
  }
  while (!waiting.empty() && !hasFailed) {
    current = waiting.back();
    translateBody(waiting.pop_back_val());
  }
  return failure(hasFailed);
}
