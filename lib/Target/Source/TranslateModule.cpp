//===- TranslateModule.cpp - Functions, calls and global variables --------===//

#include "Translator.h"

#include "Nu/Target/Identifiers.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::source;
using LLVM::Linkage;

/// Whether no other file needs this one's definition.
static bool isLocal(Linkage linkage) {
  return llvm::is_contained({Linkage::Private, Linkage::Internal,
                             Linkage::Linkonce, Linkage::LinkonceODR,
                             Linkage::AvailableExternally},
                            linkage);
}

static bool isWeak(Linkage linkage) {
  return linkage == Linkage::Weak || linkage == Linkage::ExternWeak;
}

template <typename SymbolOp>
static std::string getName(SymbolOp op) {
  StringRef name = getSourceName(op.getLoc());
  return (name.empty() ? op.getSymName() : name).str();
}

static bool isPlain(Type type) {
  return getScalar(type) != Scalar::Void && !getLanes(type);
}

/// Whether C would pass what `op` takes and returns in the same way.
static bool hasPlainSignature(LLVM::LLVMFuncOp op, bool isOwn) {

  for (unsigned position : llvm::seq(op.getNumArguments()))
    if (op.getArgAttr(position, LLVM::LLVMDialect::getByValAttrName()) ||
        (!isOwn &&
         op.getArgAttr(position, LLVM::LLVMDialect::getStructRetAttrName())))
      return false;
  return llvm::all_of(op.getArgumentTypes(), isPlain) &&
         llvm::all_of(op.getResultTypes(), isPlain);
}

Function *Translator::getFunction(LLVM::LLVMFuncOp op) {
  if (Function *known = functions.lookup(op.getSymName()))
    return known;
  bool isOwn = isLocal(op.getLinkage());
  Function &function = program.allFunctions.emplace_back(Function{
      {isOwn ? "" : op.getSymName().str(), op.getLoc(), !op.isExternal()},
      getName(op)});
  functions[op.getSymName()] = &function;
  function.isVariadic = op.isVarArg();
  if (op.isExternal() && op.getSymName().starts_with("__nu_"))
    refuse("it needs Nu's runtime, as kernels and 'config' do");
  else if (!hasPlainSignature(op, isOwn))
    refuse("'" + function.name +
           "' takes or returns a record or an unusual type");
  else if (isWeak(op.getLinkage()) || op.getCConv() != LLVM::CConv::C)
    refuse("'" + function.name +
           "' is weak, or has a calling convention of its own");
  if (hasFailed)
    return &function;

  if (!op.getResultTypes().empty())
    function.result = getScalar(op.getResultTypes()[0]);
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
      !llvm::all_of(call.getResultTypes(), isPlain))
    refuse("a call passes or returns a record");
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
  const Expr *result = exprs.getCall(function, arguments);
  if (function->result == Scalar::Void)
    assign(nullptr, result);
  else if (function->result == Scalar::Address && !call->use_empty())
    define(call.getResult(), result);
  else
    values[call.getResult()] = {save(result, 0, getSourceName(call.getLoc()))};
}

/// Packs scalars of mixed types into the cells of an array.
static Parts packCells(Expressions &exprs, ArrayRef<const Expr *> scalars,
                       Type type, Scalar cells) {
  int64_t size = getBytes(cells);
  Parts packed(llvm::divideCeil(Layout(type).bytes, size),
               exprs.getConstant(cells, 0));
  for (auto [place, scalar] : llvm::zip(Layout::listScalars(type), scalars)) {
    if (!scalar->is(Code::Constant)) {
      packed[place.first / size] = scalar;
      continue;
    }
    for (int64_t byte = 0; byte < getBytes(scalar->type); ++byte) {
      int64_t at = place.first + byte;
      const Expr *&cell = packed[at / size];
      cell = exprs.getConstant(
          cells, cell->bits | Wide{(scalar->bits >> 8 * byte) & 0xff}
                                  << 8 * (at % size));
    }
  }
  return packed;
}

/// The scalars that `op` starts with, or none if they are all zero.
Parts Translator::getContents(LLVM::GlobalOp op) {
  if (Attribute value = op.getValueOrNull()) {
    auto dense = dyn_cast<SplatElementsAttr>(value);
    bool isZero = isa<LLVM::ZeroAttr, LLVM::UndefAttr>(value) ||
                  (dense && llvm::all_of(dense.getRawData(),
                                         [](char byte) { return byte == 0; }));
    return isZero ? Parts() : getConstant(value, op.getType());
  }
  Block *block = op.getInitializerBlock();
  if (!block || isa<LLVM::ZeroOp, LLVM::UndefOp, LLVM::PoisonOp>(
                    block->back().getOperand(0).getDefiningOp()))
    return {};
  Parts scalars;
  if (!collect([&] {
         translateOps(*block);
         scalars = getParts(block->back().getOperand(0));
       }).empty())
    refuse("the first value of '" + getName(op) + "' has to be computed");
  return scalars;
}

Variable *Translator::getGlobal(LLVM::GlobalOp op) {
  if (Variable *known = globals.lookup(op))
    return known;
  Layout layout(op.getType());
  Scalar cells = layout.isKnown ? layout.getCellType() : Scalar::I8;
  if (layout.isKnown && !layout.onlyType && layout.alignment == 8 &&
      op.getInitializerBlock() &&
      !op.getInitializerBlock()->getOps<LLVM::AddressOfOp>().empty())
    cells = Scalar::Address;
  Variable *variable = globals[op] = exprs.addVariable(
      {getName(op), cells, Variable::Array, layout.bytes / getBytes(cells)});
  variable->isApart = variable->isDeclared = true;
  bool isOwn = isLocal(op.getLinkage()) &&
               op.getLinkage() != Linkage::AvailableExternally;
  bool isShared = op.getLinkage() == Linkage::LinkonceODR && !op.getConstant();
  bool isDefined = (op.getValueOrNull() || op.getInitializerBlock()) &&
                   op.getLinkage() != Linkage::AvailableExternally;
  Global &global = program.allGlobals.emplace_back(Global{
      {isOwn ? "" : op.getSymName().str(), op.getLoc(), isDefined}, variable});
  global.isConstant = op.getConstant();
  if (!layout.isKnown)
    refuse(
        llvm::formatv("'{0}' has the type {1}", variable->name, op.getType()));
  else if (op.getThreadLocal_() || isWeak(op.getLinkage()) || isShared)
    refuse("'" + variable->name + "' is weak, inline or local to a thread");
  if (hasFailed || !isDefined)
    return variable;

  variable->size = std::max<int64_t>(variable->size, 1);
  global.contents = getContents(op);
  if (!layout.onlyType && !global.contents.empty())
    global.contents = packCells(exprs, global.contents, op.getType(), cells);
  if (llvm::any_of(global.contents,
                   [&](const Expr *cell) { return cell->type != cells; }))
    refuse("'" + variable->name + "' holds a misaligned address");
  while (!global.contents.empty() && global.contents.back()->isConstant(0))
    global.contents.pop_back();
  return variable;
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
