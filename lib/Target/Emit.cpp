//===- Emit.cpp - From LLVM IR to files -----------------------------------===//

#include "Nu/Target/Emit.h"

#include "Tools.h"

#include "Nu/Support/Files.h"
#include "Nu/Target/PassRunner.h"

#include "Nu/Target/Runtime.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <dlfcn.h>
#include <link.h>

using namespace llvm;
using mlir::nu::OutputKind;

static bool isKnownCpu(const Target &target, const Triple &triple,
                       StringRef cpu) {
  if (triple.isX86())
    return X86::parseArchX86(cpu, /*Only64Bit=*/true) != X86::CK_None;
  std::unique_ptr<MCSubtargetInfo> generic(
      target.createMCSubtargetInfo(triple, "", ""));
  return generic->isCPUStringValid(cpu);
}

Expected<std::unique_ptr<TargetMachine>>
mlir::nu::createTargetMachine(StringRef tripleName, StringRef cpu) {
  initializeTargets();

  Triple host(sys::getProcessTriple());
  Triple triple =
      tripleName.empty() ? host : Triple(Triple::normalize(tripleName));
  std::string reason;
  const Target *target = TargetRegistry::lookupTarget(triple, reason);
  if (!target || !hasRuntimeFor(triple))
    return createStringError("unsupported triple '" + tripleName +
                             "': Nu compiles for Linux on x86_64 and aarch64");

  SubtargetFeatures features;
  if (triple.getArch() == host.getArch() && (cpu.empty() || cpu == "native")) {
    cpu = sys::getHostCPUName();
    for (const auto &[name, isOn] : sys::getHostCPUFeatures())
      features.AddFeature(name, isOn);
  } else if (cpu.empty()) {
    cpu = triple.isX86() ? "x86-64" : "generic";
  } else if (!isKnownCpu(*target, triple, cpu)) {
    return createStringError("unknown CPU '" + cpu + "' for " + triple.str());
  }

  TargetOptions options;
  options.UseInitArray = true;
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, cpu, features.getString(), options, Reloc::PIC_, std::nullopt,
      CodeGenOptLevel::Aggressive));
}

/// Gives `main` the result that C's start-up code expects.
static Error adaptMain(Module &module) {
  Function *main = module.getFunction("main");
  if (!main || main->isDeclaration())
    return createStringError("an executable needs a function 'main'");
  IRBuilder<> builder(module.getContext());
  Type *status = builder.getInt32Ty(), *result = main->getReturnType();
  Type *allowed[] = {status, builder.getPtrTy(), builder.getPtrTy()};
  ArrayRef<Type *> parameters = main->getFunctionType()->params();
  if (parameters != ArrayRef(allowed).take_front(parameters.size()) ||
      !(result->isVoidTy() || result->isIntegerTy()))
    return createStringError("'main' must take nothing or C's arguments, and "
                             "return nothing or an integer");

  main->setName("nu.main");
  main->setLinkage(GlobalValue::InternalLinkage);
  Function *entry =
      Function::Create(FunctionType::get(status, parameters, false),
                       GlobalValue::ExternalLinkage, "main", module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", entry));
  Value *value = builder.CreateCall(
      main, SmallVector<Value *>(make_pointer_range(entry->args())));
  builder.CreateRet(result->isVoidTy()
                        ? builder.getInt32(0)
                        : builder.CreateZExtOrTrunc(value, status));
  return Error::success();
}

static void setTarget(Module &module, const TargetMachine &target) {
  module.setPICLevel(PICLevel::BigPIC);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("target-cpu", target.getTargetCPU());
    function.addFnAttr("target-features", target.getTargetFeatureString());
    function.setUWTableKind(UWTableKind::Default);
  }
}

/// The folder of libnurt, from that of the tool or library that holds this
/// code.
static std::string findLibraries() {
  Dl_info self;
  link_map *file = nullptr;
  dladdr1(reinterpret_cast<void *>(&findLibraries), &self,
          reinterpret_cast<void **>(&file), RTLD_DL_LINKMAP);
  SmallString<128> path;
  std::ignore =
      sys::fs::real_path(*file->l_name ? file->l_name : "/proc/self/exe", path);
  return (sys::path::parent_path(sys::path::parent_path(path)) + "/lib").str();
}

static Expected<std::string> linkHost(StringRef object, const Triple &triple,
                                      OutputKind kind, bool hasKernels) {
  SmallVector<StringRef> arguments{
      "-target", triple.str(), "-fuse-ld=lld",
      kind == OutputKind::Executable ? "-pie" : "-shared", "-lm"};
  std::string libraries = findLibraries();
  if (hasKernels)
    arguments.append({"-L", libraries, "-lnurt", "-Xlinker", "-rpath",
                      "-Xlinker", libraries});
  return mlir::nu::link(NU_CLANG, object, arguments);
}

Expected<std::string> mlir::nu::compile(Module &module, TargetMachine &target,
                                        OutputKind kind) {
  if (kind == OutputKind::Executable)
    if (Error error = adaptMain(module))
      return error;
  bool hasKernels = module.getFunction("__nu_device_launch") ||
                    module.getFunction("__nu_call_kernel") ||
                    module.getFunction("__nu_join_ranks") ||
                    module.getFunction("__nu_write_back_resident");
  setTarget(module, target);
  linkRuntime(module);
  runPasses(module, "default<O3>", &target);

  if (kind == OutputKind::LLVMIR) {
    std::string text;
    raw_string_ostream(text) << module;
    return text;
  }
  std::string object = generateCode(module, target);
  if (kind == OutputKind::Object)
    return object;
  return linkHost(object, target.getTargetTriple(), kind, hasKernels);
}

Error mlir::nu::writeOutput(StringRef path, StringRef contents,
                            OutputKind kind) {
  bool isProgram =
      kind == OutputKind::Executable || kind == OutputKind::SharedLibrary;
  return replaceFile(path, contents,
                     isProgram ? FileKind::Executable : FileKind::Plain);
}
