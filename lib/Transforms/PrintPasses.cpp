//===- PrintPasses.cpp - A pass that prints each analysis -----------------===//

#include "Nu/Analysis/Print.h"
#include "Nu/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::nu;

namespace {

class PrintPass : public PassWrapper<PrintPass, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PrintPass)

  explicit PrintPass(const AnalysisInfo &info)
      : info(info), argument(("nu-print-" + info.name).str()) {}
  PrintPass(const PrintPass &other)
      : PassWrapper(other), info(other.info), argument(other.argument) {}

  StringRef getArgument() const override { return argument; }
  StringRef getDescription() const override { return info.summary; }
  void runOnOperation() override;

private:
  const AnalysisInfo &info;
  std::string argument;
  Option<std::string> format{
      *this, "format", llvm::cl::init("text"),
      llvm::cl::desc("text, dot, or for the lattice svg")};
  Option<std::string> values{
      *this, "values", llvm::cl::desc("The parameters of a picture: n=4,m=6")};
};

} // namespace

LogicalResult nu::printAnalysis(ModuleOp module, const PrintOptions &options,
                                raw_ostream &stream) {
  if (std::optional<std::string> fault = options.check())
    return emitError(module.getLoc(), *fault);
  AnalysisPrinter printer(options);
  if (!findAnalysis(options.analysis)->isAboutNests) {
    printer.addModule(module);
  } else {
    SmallVector<RegionOp> regions = findRegions(module);
    if (regions.empty())
      emitWarning(
          module.getLoc(),
          "found no 'nu.region'; 'nu-import-loops' forms them around loops");
    for (RegionOp region : regions) {
      auto function = region->getParentOfType<FunctionOpInterface>();
      if (Refusal refusal =
              printer.addRegion(region, function ? function.getName() : ""))
        emitRemark(refusal->loc, "no model: " + refusal->text);
    }
  }
  printer.print(stream);
  for (const Remark &warning : printer.getWarnings(module.getLoc()))
    emitWarning(warning.loc, warning.text);
  return success();
}

void PrintPass::runOnOperation() {
  if (failed(printAnalysis(getOperation(), {info.name.str(), format, values},
                           llvm::outs())))
    signalPassFailure();
  markAllAnalysesPreserved();
}

void nu::registerPrintPasses() {
  for (const AnalysisInfo *info : getAnalyses())
    registerPass([info] { return std::make_unique<PrintPass>(*info); });
}
