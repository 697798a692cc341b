//===- ImportLoops.cpp - Make users' loops fit the model ------------------===//

#include "ImportLoops/Steps.h"
#include "KernelsToMarkers/Teams.h"
#include "LowerAffine/LowerAffine.h"

#include "Nu/Dialect/Utils.h"

namespace mlir::nu {
#define GEN_PASS_DEF_IMPORTLOOPSPASS
#include "Nu/Conversion/Passes.h.inc"
} // namespace mlir::nu

using namespace mlir;
using namespace mlir::nu;

bool nu::isInLoop(Operation *op) {
  while ((op = op->getParentOp()))
    if (isLoop(op))
      return true;
  return false;
}

bool nu::hasLoop(Operation *op) {
  return op
      ->walk<WalkOrder::PreOrder>([](Operation *inner) {
        return isLoop(inner) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

std::string nu::getNameOr(Location loc, const Twine &otherwise) {
  auto named = loc->findInstanceOf<NameLoc>();
  return named && !named.getName().empty() ? named.getName().str()
                                           : otherwise.str();
}

namespace {
struct ImportLoops : nu::impl::ImportLoopsPassBase<ImportLoops> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registry.insert<cf::ControlFlowDialect>();
  }

  void runOnOperation() override {
    lowerAffine(getOperation());
    outlineTeams(getOperation());
    SmallVector<FunctionOpInterface> functions;
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      if (hasLoop(function) || contains<RequireOp>(function))
        functions.push_back(function);

    // The loops of explicit kernels run as written.
    SetVector<Operation *> deviceCode = findDeviceCode(getOperation());
    llvm::erase_if(functions, [&](Operation *function) {
      return deviceCode.contains(function);
    });

    // Callees are copied before any of them has regions.
    SymbolTableCollection symbols;
    for (FunctionOpInterface function : functions)
      importCalls(function, symbols);

    for (FunctionOpInterface function : functions) {
      ViewSources sources = importMemRefs(function);
      importAtomics(function);
      importLoops(function);
      if (failed(hoistChecks(function)))
        return signalPassFailure();
      formRegions(function);
      markNoAlias(function, sources);
    }
  }
};
} // namespace
