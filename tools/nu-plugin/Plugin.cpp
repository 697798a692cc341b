//===- Plugin.cpp - Adds Nu to a host compiler's pipeline -----------------===//

#include "Plugin.h"

#include "Nu/Frontend/LowerKernels.h"
#include "Nu/Frontend/OptimizeLoops.h"
#include "Nu/Frontend/PrintAnalysis.h"
#include "Nu/Frontend/RewriteModule.h"
#include "Nu/Frontend/TrimDebugInfo.h"
#include "Nu/Pipelines/Offload.h"
#include "Nu/Pipelines/Pipelines.h"
#include "Nu/Pipelines/Text.h"
#include "Nu/Target/Emit.h"
#include "Nu/Target/VectorMath.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

namespace llvm::nu {

enum class Switch { Off, On };

static cl::opt<bool> report("nu-report",
                            cl::desc("Say what became of each nest"));

static cl::opt<bool> profiles("nu-profile",
                              cl::desc("Have the program time its nests"));
static cl::opt<std::string>
    sarifFolder("nu-sarif", cl::desc("Folder for the report as SARIF"));

static cl::opt<Switch>
    automatic("nu-auto", cl::desc("Schedule the nests that have no directives"),
              cl::init(Switch::On),
              cl::values(clEnumValN(Switch::On, "on", "at -O2 and above"),
                         clEnumValN(Switch::Off, "off", "never")));

static cl::opt<bool>
    checksAssumptions("nu-check-assumptions",
                      cl::desc("Check assumptions at run time"));

static cl::opt<bool>
    usesVectorMath("nu-vector-math",
                   cl::desc("Use the C library's vector functions"));

static cl::opt<bool>
    hasSummaries("nu-summaries",
                 cl::desc("See what calls into other files read and write"));

static cl::opt<std::string> print(
    "nu-print",
    cl::desc("Print an analysis, or each nest's MLIR as raised or scheduled"));
static cl::opt<std::string> format("nu-format", cl::init("text"),
                                   cl::desc("The format of an analysis"));
static cl::opt<std::string> values("nu-values",
                                   cl::desc("The parameters of a picture"));
static cl::opt<bool>
    isStdoutTaken("nu-stdout-is-taken",
                  cl::desc("Print analyses on the standard error"));

static cl::opt<std::string> schedule("nu-schedule",
                                     cl::desc("Schedule file to replay"));
static cl::opt<std::string> writeSchedule("nu-write-schedule",
                                          cl::desc("Schedule file to write"));

static cl::list<std::string> loaded("nu-load", cl::desc("Users' definitions"));

static cl::list<std::string> targetNames("nu-target", cl::CommaSeparated,
                                         cl::desc("Where kernels run"));
static cl::list<std::string> chips("nu-arch", cl::CommaSeparated,
                                   cl::desc("The chips of the devices"));

static cl::opt<DebugInfoLevel> keptDebugInfo(
    "nu-keep-debug-info", cl::desc("How much debug information to keep"),
    cl::init(DebugInfoLevel::Full),
    cl::values(clEnumValN(DebugInfoLevel::None, "none", "none"),
               clEnumValN(DebugInfoLevel::Lines, "lines", "line tables"),
               clEnumValN(DebugInfoLevel::Full, "full", "all of it")));

using mlir::nu::TextFormat;
static cl::opt<TextFormat>
    textFormat("nu-emit", cl::desc("Write text, and compile nothing"),
               cl::values(clEnumValN(TextFormat::C, "c", "C"),
                          clEnumValN(TextFormat::Fortran, "fortran", "Fortran"),
                          clEnumValN(TextFormat::Vhdl, "vhdl", "circuits")));
static cl::opt<std::string> textFile("nu-emit-to", cl::init("-"),
                                     cl::desc("Where the text goes"));

static MessageHandler messageHandler;
/// Later passes run all the same, and must then write no text.
static bool hasShownError = false;

void setMessageHandler(MessageHandler handler) {
  messageHandler = handler;
  if (handler)
    messageHandler = [show = std::move(handler)](const Message &message) {
      hasShownError |= message.severity == DS_Error;
      show(message);
    };
}

const mlir::nu::extension::Library &loadLibrary() {
  static mlir::nu::extension::Library library;
  static bool isLoaded = false;
  if (std::exchange(isLoaded, true))
    return library;
  if (auto fault = library.loadAll(loaded, schedule)) {
    errs() << fault->toString() << '\n';
    endCompilation();
  }
  library.declare();
  return library;
}

template <typename Result>
static auto exitOnError(Result result) {
  ExitOnError check("nu-cc: error: ");
  check.setExitCodeMapper([](const Error &) {
    // These remove the output that the host has begun.
    sys::RunInterruptHandlers();
    return 1;
  });
  return check(std::move(result));
}

static mlir::nu::DeviceTargets getTargets() {
  return exitOnError(mlir::nu::parseDeviceTargets(targetNames, chips));
}

static void buildLowering(mlir::OpPassManager &passes) {
  mlir::nu::buildLowerForTargetsPipeline(passes, getTargets());
}

static void writeText(mlir::ModuleOp module, StringRef origin) {
  if (hasShownError)
    return;
  std::optional<std::string> text =
      translateToText(module, textFormat, origin, getTargets().usesRanks);
  if (!text)
    return;
  if (Error error = writeOutput(textFile, *text, mlir::nu::OutputKind::Object))
    mlir::emitError(mlir::UnknownLoc::get(module.getContext()),
                    "cannot write '")
        << textFile << "': " << toString(std::move(error));
}

static void addPasses(ModulePassManager &passes, OptimizationLevel level) {
  bool writesText = textFormat.getNumOccurrences() > 0;
  if (writesText)
    exitOnError(mlir::nu::checkTextTargets(targetNames, textFormat));
  mlir::nu::DeviceTargets targets = getTargets();
  bool isAutomatic = automatic == Switch::On && level.getSpeedupLevel() >= 2 &&
                     !level.isOptimizingForSize();
  passes.addPass(RewriteModulePass(
      messageHandler, isAutomatic && !textFormat.getNumOccurrences()));
  passes.addPass(LowerKernelsPass({targets, messageHandler}));
  if (usesVectorMath)
    passes.addPass(mlir::nu::AllowVectorMathPass());
  Stage stage = StringSwitch<Stage>(print)
                    .Case("raised", Stage::Raised)
                    .Case("scheduled", Stage::Scheduled)
                    .Default(Stage::None);
  if (stage == Stage::None && !print.empty())
    passes.addPass(PrintAnalysisPass({{print, format, values},
                                      mlir::nu::registerNuDialects,
                                      messageHandler,
                                      isStdoutTaken ? &errs() : &outs()}));

  passes.addPass(OptimizeLoopsPass({
      .registerDialects = mlir::nu::registerNuDialects,
      .buildLowering = buildLowering,
      .showMessage = messageHandler,
      .isAutomatic = isAutomatic,
      .hasDevice = targets.hasDevice(),
      .hasDeviceLibrary = targets.haveMathLibrary(),
      .hasRanks = targets.areRankThreads(),
      .checksAssumptions = checksAssumptions,
      .hasSummaries = hasSummaries,
      .report = report,
      .profiles = profiles,
      .sarifFolder = sarifFolder,
      .schedule = schedule,
      .writeSchedule = writeSchedule,
      .print = stage,
      .library = &loadLibrary(),
      .exporter = writesText ? writeText : Exporter(),
      .exportsLoops = textFormat == TextFormat::Vhdl,
  }));
  passes.addPass(LinkKernelRuntimePass());
  passes.addPass(TrimDebugInfoPass(keptDebugInfo));
}

} // namespace llvm::nu

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Nu", "0.1", [](llvm::PassBuilder &builder) {
            // Loops are still as written here, and link-time optimisation does
            // not pass this point a second time.
            builder.registerPipelineStartEPCallback(llvm::nu::addPasses);
            builder.registerOptimizerLastEPCallback(
                [](llvm::ModulePassManager &passes, auto...) {
                  passes.addPass(llvm::nu::UnsealPiecesPass());
                });
          }};
}
