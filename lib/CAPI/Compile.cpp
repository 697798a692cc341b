//===- Compile.cpp - Schedule and compile modules -------------------------===//

#include "Module.h"

#include "Nu/Analysis/Print.h"
#include "Nu/Conversion/Passes.h"
#include "Nu/Target/Emit.h"
#include "Nu/Transforms/Passes.h"

#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::nu;
using namespace mlir::nu::capi;

namespace {

/// A verified copy of a module, with what its options describe. Working on a
/// copy lets the module outlive a refusal.
struct Job {
  NuStatus start(Module &module, std::optional<DeviceKind> kernels);

  OwningOpRef<ModuleOp> op;
  TranslateOptions options;
  std::unique_ptr<llvm::TargetMachine> target;
};

} // namespace

NuStatus Job::start(Module &module, std::optional<DeviceKind> kernels) {
  llvm::Expected<DeviceTargets> devices =
      findDevices(module.targets, module.chips, kernels);
  if (!devices)
    return fail(NuBadArgument, toString(devices.takeError()));
  const auto *cpu = llvm::find_if_not(module.chips, isDeviceChip);
  if (llvm::Error error =
          createTargetMachine(module.triple,
                              cpu == module.chips.end() ? "" : *cpu)
              .moveInto(target))
    return fail(NuBadArgument, toString(std::move(error)));
  if (failed(verify(*module.op)))
    return module.failWithDiagnostic();
  op = module.op->clone();
  options = module.options;
  options.devices = *devices;
  return NuOk;
}

NuStatus nuModuleSchedule(NuModule handle) {
  return withModule(handle, [](Module &module) {
    if (NuStatus status = module.checkIsOpen())
      return status;
    Job job;
    if (NuStatus status = job.start(module, std::nullopt))
      return status;
    if (failed(scheduleModule(*job.op, *job.target, job.options)))
      return module.failWithDiagnostic();
    module.forgetParts();
    module.op = std::move(job.op);
    module.isScheduled = true;
    return NuOk;
  });
}

NuStatus nuModuleAnalyze(NuModule handle, const char *analysis,
                         const char *format, const char *values,
                         const char **text) {
  if (!analysis || !format || !values || !text)
    return failOnNull(__func__);
  return withModule(handle, [&](Module &module) {
    Job job;
    NuStatus status = NuOk;
    if ((status = module.checkIsOpen()) ||
        (status = job.start(module, std::nullopt)))
      return status;
    PassManager import(module.context.get());
    import.addPass(createImportLoopsPass());
    std::string printed;
    llvm::raw_string_ostream stream(printed);
    if (failed(import.run(*job.op)) ||
        failed(printAnalysis(*job.op, {analysis, format, values}, stream)))
      return module.failWithDiagnostic();
    *text = (module.printed = printed).c_str();
    return NuOk;
  });
}

static std::optional<OutputKind> findOutputKind(StringRef format) {
  return StringSwitch<std::optional<OutputKind>>(format)
      .Case("exe", OutputKind::Executable)
      .Case("shared", OutputKind::SharedLibrary)
      .Case("object", OutputKind::Object)
      .Case("llvm", OutputKind::LLVMIR)
      .Default(std::nullopt);
}

NuStatus capi::compileTo(Module &module, StringRef format,
                         std::string &contents) {
  std::optional<OutputKind> kind = findOutputKind(format);
  auto kernels = StringSwitch<std::optional<DeviceKind>>(format)
                     .Case("ptx", DeviceKind::Cuda)
                     .Case("hsaco", DeviceKind::Hip)
                     .Case("spirv", DeviceKind::OpenCL)
                     .Default(std::nullopt);
  if (!kind && !kernels)
    return fail(NuBadArgument, "unknown format '" + format + "'");
  Job job;
  if (NuStatus status = job.start(module, kernels))
    return status;
  job.options.observeImage = [&](StringRef image) { contents = image; };
  if (!module.isScheduled &&
      failed(scheduleModule(*job.op, *job.target, job.options)))
    return module.failWithDiagnostic();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> lowered =
      lowerModule(*job.op, *job.target, job.options, context);
  if (!lowered)
    return module.failWithDiagnostic();
  if (kernels)
    return contents.empty()
               ? fail(NuCompileError, "no nest has become a "
                                      "kernel; the report says why")
               : NuOk;
  if (llvm::Error error =
          compile(*lowered, *job.target, *kind).moveInto(contents))
    return fail(NuSystemError, toString(std::move(error)));
  return NuOk;
}

NuStatus nuModuleEmit(NuModule handle, const char *format, const char *path) {
  if (!format || !path)
    return failOnNull(__func__);
  return withModule(handle, [&](Module &module) {
    std::string contents;
    if (NuStatus status = compileTo(module, format, contents))
      return status;
    if (llvm::Error error =
            writeOutput(path, contents,
                        findOutputKind(format).value_or(OutputKind::Object)))
      return fail(NuSystemError, Twine("cannot write '") + path +
                                     "': " + toString(std::move(error)));
    return NuOk;
  });
}
