//===- Export.cpp - A whole translation unit, back in MLIR ----------------===//

#include "Export.h"

#include "SourceNames.h"

#include "Nu/Dialect/NuOps.h"
#include "Nu/Dialect/RowTables.h"
#include "Nu/Target/Identifiers.h"
#include "Nu/Target/PassRunner.h"
#include "Nu/Target/Runtime.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CtorUtils.h"

namespace llvm::nu {

/// The importer keeps no names. So a call of the function with this prefix and
/// a name gives that name to its argument.
constexpr StringLiteral namePrefix = "nu.name.";

/// Whether `function` takes or returns something other than scalars.
static bool passesRecords(const Function &function) {
  auto isRecord = [](Type *type) {
    return type->isAggregateType() || type->isVectorTy();
  };
  return isRecord(function.getReturnType()) ||
         any_of(function.args(), [&](const Argument &argument) {
           return argument.hasByValAttr() || isRecord(argument.getType());
         });
}

/// Fuses what the host's back end would, as in the nests.
static void settleMultiplyAdds(Function &function) {
  if (hasFusedMultiplyAdd(function))
    return;
  for (Instruction &inst : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&inst);
    if (!call || call->getIntrinsicID() != Intrinsic::fmuladd)
      continue;
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(builder.CreateFAdd(
        builder.CreateFMul(call->getOperand(0), call->getOperand(1)),
        call->getOperand(2)));
    call->eraseFromParent();
  }
}

/// Removes what only serves Nu's runtime, where source can do without it.
static void dropRuntime(Module &module) {
  optimizeGlobalCtorsList(module, [](uint32_t, Function *constructor) {
    return constructor->getName() == "nu.join_ranks";
  });
  for (GlobalVariable &global : make_early_inc_range(module.globals()))
    if (global.use_empty() && global.hasInitializer() &&
        global.getInitializer()->isNullValue() &&
        (global.getName() == "llvm.global_ctors" ||
         global.getName().starts_with("__nu_body.")))
      global.eraseFromParent();
  if (Function *explain = module.getFunction("__nu_explain_fallback"))
    for (User *call : make_early_inc_range(explain->users()))
      cast<CallInst>(call)->eraseFromParent();
}

/// Turns variables into values, but keeps the shape of loops and functions.
static void simplify(Module &module) {
  dropRuntime(module);
  for (Function &function : make_early_inc_range(module))
    unpackComplexFloats(function);
  for (Function &function : module) {
    settleMultiplyAdds(function);
    function.removeFnAttr(Attribute::OptimizeNone);
    if (function.isDiscardableIfUnused() && passesRecords(function)) {
      function.removeFnAttr(Attribute::NoInline);
      function.addFnAttr(Attribute::AlwaysInline);
    }
  }
  mlir::nu::runPasses(
      module,
      "always-inline,function(lower-expect,lower-constant-intrinsics,sroa,"
      "early-cse,simplifycfg,instsimplify,adce,simplifycfg),globaldce");
  splitComplexFloats(module);
  // A copy of another file's function would have an address of its own.
  for (Function &function : module)
    if (function.hasAvailableExternallyLinkage() && function.hasAddressTaken())
      function.deleteBody();
}

/// Simplifies `module`, but keeps the functions that only `nests` call.
static void simplifyFor(Module &module, mlir::ModuleOp nests) {
  DenseMap<Function *, GlobalValue::LinkageTypes> kept;
  nests.walk([&](mlir::nu::LibmOp call) {
    if (Function *callee = module.getFunction(call.getCallee());
        callee && callee->isDiscardableIfUnused()) {
      kept[callee] = callee->getLinkage();
      callee->setLinkage(GlobalValue::ExternalLinkage);
    }
  });
  simplify(module);
  for (auto [callee, linkage] : kept)
    callee->setLinkage(linkage);
}

static void markNames(Function &function) {
  SmallVector<std::tuple<Value *, std::string, BasicBlock::iterator>> named;
  for (Argument &argument : function.args())
    named.emplace_back(&argument, getSourceName(&argument),
                       function.front().begin());
  for (Instruction &inst : instructions(function)) {
    if (inst.getType()->isVoidTy() || inst.isTerminator() ||
        !inst.getInsertionPointAfterDef())
      continue;
    // A number that is loaded has the name of its place, which is misleading.
    std::string name = getSourceName(&inst);
    if (inst.getType()->isPointerTy() || name == mlir::nu::makeIdentifier(name))
      named.emplace_back(&inst, name, *inst.getInsertionPointAfterDef());
  }
  auto *type = FunctionType::get(Type::getVoidTy(function.getContext()),
                                 /*isVarArg=*/true);
  for (auto &[value, name, place] : named)
    if (!name.empty())
      CallInst::Create(function.getParent()->getOrInsertFunction(
                           (namePrefix + name).str(), type),
                       value, "", place);
}

static void applyNames(mlir::ModuleOp module) {
  module.walk([](mlir::LLVM::CallOp call) {
    StringRef name = call.getCallee().value_or("");
    if (!name.consume_front(namePrefix))
      return;
    mlir::Value value = call.getOperand(0);
    value.setLoc(mlir::nu::addSourceName(value.getLoc(), name));
    call.erase();
  });
}

/// The names that the user knows the functions by, and after them their nests.
static StringMap<std::string> findFunctionNames(Module &module,
                                                mlir::ModuleOp nests) {
  StringMap<std::string> names;
  for (Function &function : module)
    if (DISubprogram *subprogram = function.getSubprogram())
      names[function.getName()] =
          subprogram->getName().take_until([](char c) { return c == '<'; });
  for (auto nest : nests.getOps<mlir::func::FuncOp>())
    if (std::string caller = names.lookup(nest.getName().rsplit(".nu").first);
        !caller.empty())
      names[nest.getName()] = caller + ".nu";
  return names;
}

/// The importer gives globals no line, which a refusal needs. One whose own
/// line is unknown gets that of a use.
static void locateGlobals(const Module &host, mlir::ModuleOp module) {
  mlir::SymbolTable symbols(module);
  auto hasLine = [](mlir::Operation *op) {
    auto place = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
    return place && place.getLine() != 0;
  };
  module.walk([&](mlir::LLVM::AddressOfOp address) {
    auto global = symbols.lookup<mlir::LLVM::GlobalOp>(address.getGlobalName());
    for (mlir::Operation *user : address->getUsers())
      if (global && !hasLine(global) && hasLine(user))
        global->setLoc(user->getLoc()->findInstanceOf<mlir::FileLineColLoc>());
  });
  for (auto global : module.getOps<mlir::LLVM::GlobalOp>()) {
    SmallVector<DIGlobalVariableExpression *> descriptions;
    if (const GlobalVariable *original = host.getNamedGlobal(global.getName()))
      original->getDebugInfo(descriptions);
    if (descriptions.empty())
      continue;
    DIGlobalVariable *variable = descriptions[0]->getVariable();
    if (variable->getLine())
      global->setLoc(mlir::FileLineColLoc::get(module.getContext(),
                                               variable->getFilename(),
                                               variable->getLine(), 1));
  }
}

static mlir::OwningOpRef<mlir::ModuleOp> import(const Module &host,
                                                mlir::ModuleOp nests) {
  mlir::MLIRContext &context = *nests.getContext();
  mlir::DialectRegistry registry;
  mlir::registerLLVMDialectImport(registry);
  registry.insert<mlir::DLTIDialect>();
  context.appendDialectRegistry(registry);
  context.loadAllAvailableDialects();

  std::unique_ptr<Module> copy = CloneModule(host);
  if (!mlir::SymbolTable::symbolKnownUseEmpty(
          mlir::StringAttr::get(&context, mlir::nu::rowCheckName),
          &nests.getBodyRegion())) {
    Type *i64 = Type::getInt64Ty(copy->getContext());
    copy->getOrInsertFunction(mlir::nu::rowCheckName, i64,
                              PointerType::get(copy->getContext(), 0), i64,
                              i64);
  }
  mlir::nu::linkPortableRows(*copy);
  simplifyFor(*copy, nests);
  StringMap<std::string> names = findFunctionNames(*copy, nests);
  for (Function &function : *copy) {
    if (!function.isDeclaration())
      markNames(function);
    at::deleteAll(&function);
  }
  stripNonLineTableDebugInfo(*copy);
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::translateLLVMIRToModule(
      std::move(copy), &context, /*emitExpensiveWarnings=*/false);
  if (!module)
    return nullptr;
  applyNames(*module);
  locateGlobals(host, *module);

  for (auto function : module->getOps<mlir::LLVM::LLVMFuncOp>())
    if (function.getName().starts_with("__nu_") && !function.isExternal())
      function.setLinkage(mlir::LLVM::Linkage::Internal);
  mlir::SymbolTable symbols(*module);
  for (auto nest : make_early_inc_range(nests.getOps<mlir::func::FuncOp>())) {
    if (mlir::Operation *declaration = symbols.lookup(nest.getName())) {
      nest.setPrivate();
      nest->moveBefore(declaration);
      symbols.erase(declaration);
    }
  }
  for (auto function : module->getOps<mlir::FunctionOpInterface>())
    if (std::string name = names.lookup(function.getName()); !name.empty())
      function->setLoc(mlir::nu::addSourceName(function.getLoc(), name));
  return module;
}

void runExporter(Module &host, Report &report, mlir::MLIRContext &context,
                 function_ref<void()> run) {
  // The importer warns of the metadata that it drops.
  mlir::ScopedDiagnosticHandler handler(
      &context, [&](mlir::Diagnostic &diagnostic) {
        auto place =
            diagnostic.getLocation()->findInstanceOf<mlir::FileLineColLoc>();
        mlir::nu::Remark remark{place ? place : diagnostic.getLocation(),
                                diagnostic.str()};
        if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
          report.show(DS_Error, remark);
        else if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Remark)
          printReport(remark, host.getSourceFileName(), errs());
      });
  // An earlier pass may have refused something.
  if (!host.getContext().getDiagHandlerPtr()->HasErrors)
    run();
  for (Function &function : host) {
    function.deleteBody();
    function.setComdat(nullptr);
  }
}

void exportProgram(Module &host, mlir::ModuleOp nests, const Exporter &exporter,
                   Report &report) {
  runExporter(host, report, *nests.getContext(), [&] {
    if (!host.getModuleInlineAsm().empty())
      mlir::emitError(nests.getLoc(),
                      "cannot write this as source: it has assembly");
    else if (host.getDataLayout().getPointerSize() != 8 ||
             host.getDataLayout().isBigEndian())
      mlir::emitError(
          nests.getLoc(),
          "source is written for little-endian 64-bit machines only");
    else if (mlir::OwningOpRef<mlir::ModuleOp> module = import(host, nests))
      exporter(*module, host.getSourceFileName());
  });
}

} // namespace llvm::nu
