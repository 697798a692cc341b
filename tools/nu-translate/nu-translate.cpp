//===- nu-translate.cpp - Compiles MLIR to binaries or text ---------------===//

#include "Parse.h"

#include "Nu/Pipelines/Text.h"
#include "Nu/Pipelines/Translate.h"
#include "Nu/Target/Emit.h"
#include "Nu/Transforms/UserDirectives.h"

#include "mlir/Parser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::nu;
namespace cl = llvm::cl;

namespace {

/// The first four are those of `OutputKind`.
enum class Format : uint8_t {
  Exe,
  Shared,
  Object,
  LLVM,
  Ptx,
  Hsaco,
  Spirv,
  C,
  Fortran,
  Vhdl
};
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
                 clEnumValN(Format::Spirv, "spirv", "the kernels for OpenCL"),
                 clEnumValN(Format::C, "c", "C with OpenMP"),
                 clEnumValN(Format::Fortran, "fortran", "Fortran with OpenMP"),
                 clEnumValN(Format::Vhdl, "vhdl", "a circuit for each loop")),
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
  if (format < Format::Ptx || format > Format::Spirv)
    return std::nullopt;
  return format == Format::Ptx     ? DeviceKind::Cuda
         : format == Format::Hsaco ? DeviceKind::Hip
                                   : DeviceKind::OpenCL;
}

static std::optional<TextFormat> getTextFormat(Format format) {
  if (format < Format::C)
    return std::nullopt;
  return format == Format::C         ? TextFormat::C
         : format == Format::Fortran ? TextFormat::Fortran
                                     : TextFormat::Vhdl;
}

namespace {
/// The input, and the place where its first error is printed.
struct Input {
  explicit Input(std::unique_ptr<llvm::MemoryBuffer> text) {
    sources.AddNewSourceBuffer(std::move(text), llvm::SMLoc());
  }

  std::unique_ptr<MLIRContext> context = createTranslationContext();
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler printer{sources, context.get()};
  bool hasFailed = false;
  // Later errors only follow from the first.
  ScopedDiagnosticHandler filter{
      context.get(), [this](Diagnostic &diagnostic) {
        return success(diagnostic.getSeverity() == DiagnosticSeverity::Error &&
                       std::exchange(hasFailed, true));
      }};
};
} // namespace

static int write(const Options &options, StringRef contents, OutputKind kind) {
  if (llvm::Error error = writeOutput(options.output, contents, kind))
    return fail(options.output, "cannot write: " + toString(std::move(error)));
  return EXIT_SUCCESS;
}

static int writeText(const Options &options, TextFormat format, Input &input,
                     const TranslateOptions &settings,
                     const llvm::TargetMachine &target) {

  // A schedule file knows loops by the labels that they have for binaries.
  OwningOpRef<ModuleOp> module = parseWithNames(
      input.sources, *input.context,
      settings.schedule.empty() && settings.writeSchedule.empty());
  if (!module || (format != TextFormat::Vhdl &&
                  failed(scheduleModule(*module, target, settings))))
    return EXIT_FAILURE;
  std::optional<std::string> text = translateToText(
      *module, format, options.input, settings.devices.usesRanks);
  return text ? write(options, *text, OutputKind::Object) : EXIT_FAILURE;
}

static int writeBinary(const Options &options, Input &input,
                       TranslateOptions settings, llvm::TargetMachine &target) {
  OwningOpRef<ModuleOp> parsed =
      parseSourceFile<ModuleOp>(input.sources, input.context.get());
  llvm::LLVMContext context;
  SmallVector<std::string> images;
  settings.observeImage = [&](StringRef code) { images.emplace_back(code); };
  std::unique_ptr<llvm::Module> module =
      parsed ? translateForCpu(*parsed, target, settings, context) : nullptr;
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
      isImage ? images.front() : compile(*module, target, kind);
  if (!contents)
    return fail(options.input, toString(contents.takeError()));
  return write(options, *contents, kind);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(argc, argv, "Nu's compiler for MLIR\n");
  if (options.output.empty())
    return fail("nu-translate", "name the output with -o");

  if (llvm::sys::fs::is_regular_file(options.input) &&
      llvm::sys::fs::equivalent(options.input, options.output))
    return fail(options.output, "this is both the input and the output");
  std::optional<TextFormat> textFormat = getTextFormat(options.format);
  if (llvm::Error error = textFormat
                              ? checkTextTargets(options.targets, *textFormat)
                              : llvm::Error::success())
    return fail("nu-translate", toString(std::move(error)));

  llvm::Expected<DeviceTargets> devices = findDevices(
      options.targets, options.chips, getKernelKind(options.format));
  if (!devices)
    return fail("nu-translate", toString(devices.takeError()));
  auto cpu = llvm::find_if_not(options.chips, isDeviceChip);
  auto target = createTargetMachine(options.triple,
                                    cpu == options.chips.end() ? "" : *cpu);
  if (!target)
    return fail("nu-translate", toString(target.takeError()));
  auto text = llvm::MemoryBuffer::getFileOrSTDIN(options.input);
  if (!text)
    return fail(options.input, "cannot read: " + text.getError().message());

  extension::Library library;
  if (auto fault = library.loadAll(options.loaded, options.schedule)) {
    llvm::errs() << fault->toString() << '\n';
    return EXIT_FAILURE;
  }

  Input input(std::move(*text));
  useLibrary(*input.context, library);
  TranslateOptions settings{.optimize = options.automatic == Switch::On,
                            .report = options.report,
                            .isForSource = textFormat.has_value(),
                            .schedule = options.schedule,
                            .writeSchedule = options.writeSchedule,
                            .devices = *devices};
  return textFormat ? writeText(options, *textFormat, input, settings, **target)
                    : writeBinary(options, input, settings, **target);
}
