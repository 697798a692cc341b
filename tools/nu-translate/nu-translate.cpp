//===- nu-translate.cpp - Compiles MLIR to binaries -----------------------===//

#include "Nu/Pipelines/Translate.h"
#include "Nu/Target/Emit.h"
#include "Nu/Transforms/UserDirectives.h"

#include "mlir/Parser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::nu;
namespace cl = llvm::cl;

namespace {

/// The first four are those of `OutputKind`.
enum class Format : uint8_t { Exe, Shared, Object, LLVM, Ptx, Hsaco, Spirv };
enum class Switch : uint8_t { On, Off };

struct Options {
  cl::OptionCategory category{"Nu's options"};
  cl::opt<std::string> input{cl::Positional, cl::desc("<input.mlir>"),
                             cl::init("-"), cl::cat(category)};
  cl::opt<std::string> output{"o", cl::desc("Output file, or - for stdout"),
                              cl::value_desc("file"), cl::cat(category)};
  cl::list<std::string> targets{
      "target", cl::desc("Where nests run: cpu, cuda, hip, opencl, or a list"),
      cl::CommaSeparated, cl::cat(category)};
  cl::opt<Format> format{
      "emit", cl::desc("What to write"), cl::init(Format::Exe),
      cl::values(clEnumValN(Format::Exe, "exe", "an executable"),
                 clEnumValN(Format::Shared, "shared", "a shared library"),
                 clEnumValN(Format::Object, "object", "an object file"),
                 clEnumValN(Format::LLVM, "llvm", "optimised LLVM IR"),
                 clEnumValN(Format::Ptx, "ptx", "the kernels for CUDA"),
                 clEnumValN(Format::Hsaco, "hsaco", "the kernels for HIP"),
                 clEnumValN(Format::Spirv, "spirv", "the kernels for OpenCL")),
      cl::cat(category)};
  cl::list<std::string> chips{
      "nu-arch", cl::desc("CPU, by default the host's, and the devices' chips"),
      cl::value_desc("list"), cl::CommaSeparated, cl::cat(category)};
  cl::opt<std::string> triple{"nu-triple",
                              cl::desc("Triple, by default the host's"),
                              cl::value_desc("triple"), cl::cat(category)};
  cl::opt<Switch> automatic{
      "nu-auto", cl::desc("Automatic scheduling"), cl::init(Switch::On),
      cl::values(clEnumValN(Switch::On, "on", "optimise nests"),
                 clEnumValN(Switch::Off, "off", "compile nests as written")),
      cl::cat(category)};
  cl::opt<std::string> schedule{"nu-schedule",
                                cl::desc("Schedule file to replay"),
                                cl::value_desc("file"), cl::cat(category)};
  cl::opt<std::string> writeSchedule{"nu-write-schedule",
                                     cl::desc("Schedule file to write"),
                                     cl::value_desc("file"), cl::cat(category)};
  cl::list<std::string> loaded{
      "nu-load", cl::desc("Directives, rules and templates of your own"),
      cl::value_desc("file"), cl::cat(category)};
  cl::opt<bool> report{"nu-report", cl::desc("Say what became of each nest"),
                       cl::cat(category)};
};

} // namespace

static int fail(StringRef place, const Twine &message) {
  llvm::WithColor::error(llvm::errs(), place) << message << '\n';
  return EXIT_FAILURE;
}

/// The device whose kernels a format holds, if it holds nothing else.
static std::optional<DeviceKind> getKernelKind(Format format) {
  if (format < Format::Ptx)
    return std::nullopt;
  return format == Format::Ptx     ? DeviceKind::Cuda
         : format == Format::Hsaco ? DeviceKind::Hip
                                   : DeviceKind::OpenCL;
}

/// Reads and translates the input. Returns null after printing an error.
static std::unique_ptr<llvm::Module>
translate(std::unique_ptr<llvm::MemoryBuffer> input,
          const extension::Library &library, const TranslateOptions &options,
          const llvm::TargetMachine &target, llvm::LLVMContext &llvmContext) {
  std::unique_ptr<MLIRContext> context = createTranslationContext();
  useLibrary(*context, library);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(input), llvm::SMLoc());
  SourceMgrDiagnosticHandler printer(sources, context.get());
  // Later errors only follow from the first.
  bool hasFailed = false;
  ScopedDiagnosticHandler filter(context.get(), [&](Diagnostic &diagnostic) {
    return success(diagnostic.getSeverity() == DiagnosticSeverity::Error &&
                   std::exchange(hasFailed, true));
  });

  OwningOpRef<ModuleOp> module =
      parseSourceFile<ModuleOp>(sources, context.get());
  if (!module)
    return nullptr;
  return translateForCpu(*module, target, options, llvmContext);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(argc, argv, "Nu's compiler for MLIR\n");
  if (options.output.empty())
    return fail("nu-translate", "name the output with -o");

  llvm::Expected<DeviceTargets> devices = findDevices(
      options.targets, options.chips, getKernelKind(options.format));
  if (!devices)
    return fail("nu-translate", toString(devices.takeError()));
  auto cpu = llvm::find_if_not(options.chips, isDeviceChip);
  auto target = createTargetMachine(options.triple,
                                    cpu == options.chips.end() ? "" : *cpu);
  if (!target)
    return fail("nu-translate", toString(target.takeError()));
  auto input = llvm::MemoryBuffer::getFileOrSTDIN(options.input);
  if (!input)
    return fail(options.input, "cannot read: " + input.getError().message());

  extension::Library library;
  if (auto fault = library.loadAll(options.loaded, options.schedule)) {
    llvm::errs() << fault->toString() << '\n';
    return EXIT_FAILURE;
  }

  llvm::LLVMContext context;
  SmallVector<std::string> images;
  std::unique_ptr<llvm::Module> module = translate(
      std::move(*input), library,
      {.optimize = options.automatic == Switch::On,
       .report = options.report,
       .schedule = options.schedule,
       .writeSchedule = options.writeSchedule,
       .devices = *devices,
       .observeImage = [&](StringRef code) { images.emplace_back(code); }},
      **target, context);
  if (!module)
    return EXIT_FAILURE;
  bool isImage = options.format >= Format::Ptx;
  if (isImage && images.size() > 1)
    return fail(options.input, "explicit kernels and offloaded nests make two "
                               "files of kernels; compile them apart");
  if (isImage && images.empty())
    return fail(options.input,
                "no nest has become a kernel; --nu-report says why");
  OutputKind kind = isImage
                        ? OutputKind::Object
                        : static_cast<OutputKind>(options.format.getValue());
  llvm::Expected<std::string> contents =
      isImage ? images.front() : compile(*module, **target, kind);
  if (!contents)
    return fail(options.input, toString(contents.takeError()));
  if (llvm::Error error = writeOutput(options.output, *contents, kind))
    return fail(options.output, "cannot write: " + toString(std::move(error)));
  return EXIT_SUCCESS;
}
