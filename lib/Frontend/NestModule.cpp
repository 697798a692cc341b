//===- NestModule.cpp - The scheduled nests of one LLVM module ------------===//

#include "NestModule.h"

#include "DeferWriteBacks.h"
#include "RowLookups.h"

#include "Nu/Dialect/GuardOps.h"
#include "Nu/Target/VectorMath.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/WithColor.h"

namespace llvm::nu {

NestModule::NestModule(const OptimizeLoopsOptions &options)
    : options(options), context(mlir::MLIRContext::Threading::DISABLED) {
  mlir::DialectRegistry registry;
  options.registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadAllAvailableDialects();
  module = mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
}

bool isInherited(Attribute attribute) {
  if (!attribute.isStringAttribute())
    return is_contained(
        {Attribute::UWTable, Attribute::NoRedZone,
         Attribute::NullPointerIsValid, Attribute::ShadowCallStack,
         Attribute::StackProtect, Attribute::StackProtectStrong,
         Attribute::StackProtectReq, Attribute::FnRetThunkExtern},
        attribute.getKindAsEnum());
  static constexpr StringLiteral prefixes[] = {"target-",
                                               "tune-cpu",
                                               "frame-pointer",
                                               "denormal-",
                                               "no-",
                                               "stack",
                                               "probe-stack",
                                               "sign-return-address",
                                               "branch-",
                                               "use-soft-float",
                                               mlir::nu::vectorMathAttribute};
  return any_of(prefixes, [&](StringRef prefix) {
    return attribute.getKindAsString().starts_with(prefix);
  });
}

void markBorrowed(Argument &pointer) {
  pointer.addAttr(Attribute::getWithCaptureInfo(
      pointer.getContext(), CaptureInfo(CaptureComponents::Address)));
}

void NestModule::add(mlir::OwningOpRef<mlir::func::FuncOp> body,
                     Function &declaration, const Function &caller,
                     int64_t vectorBytes) {
  body->setName(declaration.getName());
  body->removeArgAttrsAttr();
  // The code writes no memory unless the guard has found the arrays apart. A
  // device's runtime may, through pointers that it has kept.
  for (mlir::BlockArgument argument : body->getArguments())
    if (!options.hasDevice && !mlir::nu::mayBeShared(argument) &&
        isa<mlir::LLVM::LLVMPointerType>(argument.getType()))
      body->setArgAttr(argument.getArgNumber(),
                       mlir::LLVM::LLVMDialect::getNoAliasAttrName(),
                       mlir::UnitAttr::get(&context));
  module->push_back(body.release());

  AttrBuilder attributes(caller.getContext());
  for (Attribute attribute : caller.getAttributes().getFnAttrs())
    if (isInherited(attribute))
      attributes.addAttribute(attribute);
  std::string bits = std::to_string(vectorBytes * 8);
  attributes.addAttribute("min-legal-vector-width", bits);
  attributes.addAttribute("prefer-vector-width", bits);
  attributes.addAttribute(Attribute::NoUnwind);
  nests.emplace_back(declaration.getName(),
                     AttributeSet::get(caller.getContext(), attributes));
}

/// Adds `attributes` to `entry` and to the functions outlined from it.
static void addAttributes(Function &entry, AttributeSet attributes) {
  SetVector<Function *> functions;
  functions.insert(&entry);
  for (unsigned i = 0; i < functions.size(); ++i) {
    functions[i]->addFnAttrs(AttrBuilder(entry.getContext(), attributes));
    mlir::nu::useVectorMath(
        *functions[i],
        functions[i]->getFnAttributeAsParsedInteger("prefer-vector-width") / 8);
    for (Instruction &inst : instructions(functions[i]))
      for (Value *operand : inst.operand_values())
        if (auto *used = dyn_cast<Function>(operand);
            used && !used->isDeclaration())
          functions.insert(used);
  }
}

std::unique_ptr<Module> NestModule::lower(Module &host) {
  TimeTraceScope timer("NuLower");
  mlir::nu::raising::declareRowCheck(*module);
  mlir::PassManager passes(&context);
  // Verifying after every pass would take as long as the passes do.
  passes.enableVerifier(false);
  options.buildLowering(passes);
  if (failed(passes.run(*module)) || failed(mlir::verify(*module)))
    return nullptr;
  std::unique_ptr<Module> lowered =
      mlir::translateModuleToLLVMIR(*module, host.getContext());
  if (!lowered)
    return nullptr;
  lowered->setTargetTriple(host.getTargetTriple());
  lowered->setDataLayout(host.getDataLayout());
  if (NamedMDNode *flags = lowered->getModuleFlagsMetadata())
    flags->eraseFromParent();
  for (auto &[name, attributes] : nests)
    addAttributes(*lowered->getFunction(name), attributes);
  return lowered;
}

/// Nests may call static functions that are assumed pure, which the linker
/// would not let them see.
static bool linkNests(Module &host, std::unique_ptr<Module> lowered) {
  SmallVector<std::pair<Function *, GlobalValue::LinkageTypes>> locals;
  for (Function &callee : *lowered)
    if (Function *local = host.getFunction(callee.getName());
        local && callee.isDeclaration() && local->hasLocalLinkage()) {
      locals.emplace_back(local, local->getLinkage());
      local->setLinkage(GlobalValue::ExternalLinkage);
    }
  bool isLinked = !Linker::linkModules(host, std::move(lowered));
  for (auto [local, linkage] : locals)
    local->setLinkage(linkage);
  return isLinked;
}

void NestModule::linkInto(Module &host) {
  if (nests.empty())
    return;
  std::unique_ptr<Module> lowered = lower(host);
  // Someone who has asked for a device must not get the host instead.
  if (!lowered && options.hasDevice)
    host.getContext().emitError("Nu failed to compile the kernels");
  else if (!lowered || !linkNests(host, std::move(lowered)))
    WithColor::warning(errs(), host.getSourceFileName())
        << "Nu failed to lower its loops, which are left as written\n";

  for (StringRef name : make_first_range(nests)) {
    Function *nest = host.getFunction(name);
    if (nest->isDeclaration()) {
      IRBuilder<> builder(BasicBlock::Create(host.getContext(), "", nest));
      builder.CreateRet(builder.getFalse());
    }
    nest->setLinkage(GlobalValue::InternalLinkage);
    nest->addFnAttr(Attribute::NoInline);
    // LLVM would take the guard for an escape of the caller's local arrays.
    for (Argument &argument : nest->args())
      if (!options.hasDevice && argument.getType()->isPointerTy())
        markBorrowed(argument);
  }
  if (options.hasDevice)
    deferWriteBacks(map_to_vector(
        nests, [&](const auto &nest) { return host.getFunction(nest.first); }));
}

} // namespace llvm::nu
