//===- Text.cpp - Source and circuits in place of binaries ----------------===//

#include "Nu/Pipelines/Text.h"

#include "Nu/Conversion/Passes.h"
#include "Nu/Conversion/RankCalls.h"
#include "Nu/Dialect/Utils.h"
#include "Nu/Target/Identifiers.h"
#include "Nu/Target/Source.h"
#include "Nu/Target/Vhdl.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::nu;

llvm::Error nu::checkTextTargets(ArrayRef<std::string> targets,
                                 TextFormat format) {
  bool isSource = format != TextFormat::Vhdl;
  for (StringRef target : targets)
    if (target != "cpu" && (target != "mpi" || !isSource))
      return llvm::createStringError(Twine(isSource ? "source" : "a circuit") +
                                     " cannot be written for the target '" +
                                     target +
                                     "'; leave it out, or ask for a binary");
  return llvm::Error::success();
}

/// Applies `patterns`, and folding, to the operations that `isWanted`.
static void rewrite(ModuleOp module, RewritePatternSet patterns,
                    function_ref<bool(Operation *)> isWanted) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isWanted(op))
      ops.push_back(op);
  });
  // Whatever this leaves is refused later.
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

static LogicalResult expandCompoundOps(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  memref::populateExpandStridedMetadataPatterns(patterns);
  rewrite(module, std::move(patterns), [](Operation *op) {
    return isa_and_present<memref::MemRefDialect>(op->getDialect()) ||
           isa<affine::AffineDelinearizeIndexOp, affine::AffineLinearizeIndexOp,
               arith::CeilDivSIOp, arith::CeilDivUIOp>(op);
  });
  PassManager passes(module.getContext());
  // Until both are converted, the host's `llvm.call` names a `func.func`.
  passes.enableVerifier(false);
  passes.addPass(createLowerAffinePass());
  passes.addPass(createGridsToThreadsPass());
  return passes.run(module);
}

/// Moves the arithmetic of bounds and masks out to where its operands are
/// known. The copies of a register tile then share it.
static void hoistIndices(DoOp nest) {
  SmallVector<Operation *> ops;
  nest.walk([&](Operation *op) {
    if (isa_and_present<arith::ArithDialect>(op->getDialect()) && isPure(op) &&
        llvm::all_of(op->getOperandTypes(), llvm::IsaPred<IndexType>))
      ops.push_back(op);
  });
  for (Operation *op : ops)
    while (nest->isProperAncestor(op) &&
           llvm::none_of(op->getOperands(), [&](Value operand) {
             return op->getParentOp()->isAncestor(
                 operand.getParentBlock()->getParentOp());
           }))
      op->moveBefore(op->getParentOp());
}

/// A name for each of the arguments that `function` will have. A memref is
/// passed as it is to compiled code.
static SmallVector<std::string> listArguments(func::FuncOp function) {
  SmallVector<std::string> names;
  for (BlockArgument argument : function.getArguments()) {
    std::string name = getSourceName(argument.getLoc()).str();
    if (name.empty())
      name = "arg" + std::to_string(argument.getArgNumber());
    auto memref = dyn_cast<MemRefType>(argument.getType());
    if (!memref) {
      names.push_back(name);
      continue;
    }
    names.append({name + ".allocated", name, name + ".offset"});
    for (StringRef part : {".size", ".stride"})
      for (int64_t dimension : llvm::seq(memref.getRank()))
        names.push_back((name + part + Twine(dimension)).str());
  }
  return names;
}

/// Leaves the loops, their accesses and the moves between lanes.
static LogicalResult convertTheRest(ModuleOp module) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter converter(context);
  RewritePatternSet patterns(context);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  index::populateIndexToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns,
                                       /*approximateLog1p=*/false);
  ConversionTarget target(*context);
  target.addLegalDialect<LLVM::LLVMDialect>();
  target.addLegalOp<math::ExpM1Op>();
  if (failed(applyPartialConversion(module, target, std::move(patterns))))
    return failure();
  reconcileUnrealizedCasts(collect<UnrealizedConversionCastOp>(module));
  return success();
}

/// A view of a memref reaches its pointer by way of an integer.
static LogicalResult skipInteger(LLVM::IntToPtrOp cast,
                                 PatternRewriter &rewriter) {
  auto address = cast.getArg().getDefiningOp<LLVM::PtrToIntOp>();
  if (!address || !address.getType().isInteger(64) ||
      address.getArg().getType() != cast.getType())
    return failure();
  rewriter.replaceOp(cast, address.getArg());
  return success();
}

static LogicalResult prepareSource(ModuleOp module, bool usesRanks) {
  if (failed(checkNoDirectivesLeft(module)) ||
      (usesRanks && failed(convertGridsToRankCalls(module))) ||
      failed(expandCompoundOps(module)))
    return failure();
  for (DoOp nest : collect<DoOp>(module))
    if (!nest->getParentOfType<DoOp>())
      hoistIndices(nest);
  llvm::StringMap<SmallVector<std::string>> arguments;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    arguments[function.getName()] = listArguments(function);
    if (function.isPrivate())
      function->setAttr(
          "llvm.linkage",
          LLVM::LinkageAttr::get(module.getContext(), LLVM::Linkage::Internal));
  }
  DenseSet<Location> allocations;
  module.walk([&](Operation *op) {
    if (isa<memref::AllocOp, memref::AllocaOp>(op))
      allocations.insert(op->getLoc());
  });
  if (failed(convertTheRest(module)))
    return failure();

  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (auto names = arguments.lookup(function.getName());
        !names.empty() && names.size() == function.getNumArguments())
      for (auto [argument, name] : llvm::zip(function.getArguments(), names))
        argument.setLoc(addSourceName(function.getLoc(), name));
  // The name of an array is not for the steps towards its size.
  module.walk([&](Operation *op) {
    if (allocations.contains(op->getLoc()) &&
        !llvm::any_of(op->getResultTypes(),
                      llvm::IsaPred<LLVM::LLVMPointerType>))
      op->setLoc(addSourceName(op->getLoc(), ""));
  });
  RewritePatternSet patterns(module.getContext());
  patterns.add(skipInteger);
  rewrite(module, std::move(patterns),
          llvm::IsaPred<LLVM::ExtractValueOp, LLVM::IntToPtrOp>);
  return success();
}

std::optional<std::string> nu::translateToText(ModuleOp module,
                                               TextFormat format,
                                               StringRef origin,
                                               bool usesRanks) {
  if (format == TextFormat::Vhdl) {
    PassManager passes(module.getContext());
    passes.addPass(createImportLoopsPass());
    return succeeded(passes.run(module)) ? writeVhdl(module, origin)
                                         : std::nullopt;
  }
  if (failed(prepareSource(module, usesRanks)))
    return std::nullopt;
  return writeSource(module,
                     format == TextFormat::C ? Language::C : Language::Fortran,
                     origin);
}
