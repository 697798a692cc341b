//===- Translate.cpp - From a user's MLIR to LLVM IR ----------------------===//

#include "Nu/Pipelines/Translate.h"

#include "Residency.h"

#include "Nu/Conversion/Passes.h"
#include "Nu/Dialect/Utils.h"
#include "Nu/Pipelines/Pipelines.h"
#include "Nu/Target/Machine.h"
#include "Nu/Transforms/Passes.h"
#include "Nu/Transforms/TransformOps/NuTransformOps.h"
#include "Nu/Transforms/UserDirectives.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Linalg/TransformOps/DialectExtension.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::nu;

void nu::registerScheduleDialects(DialectRegistry &registry) {
  registry.insert<transform::TransformDialect>();
  registerTransformDialectExtension(registry);
  // For `transform.structured.match`, which finds what to schedule.
  linalg::registerTransformDialectExtension(registry);
}

std::unique_ptr<MLIRContext> nu::createTranslationContext() {
  DialectRegistry registry;
  registerNuDialects(registry);
  registry.insert<DLTIDialect, index::IndexDialect>();
  auto context =
      std::make_unique<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
  context->loadAllAvailableDialects();
  DialectRegistry onDemand;
  registerScheduleDialects(onDemand);
  context->appendDialectRegistry(onDemand);
  context->printOpOnDiagnostic(false);
  return context;
}

llvm::Expected<DeviceTargets>
nu::findDevices(ArrayRef<std::string> targets, ArrayRef<std::string> allChips,
                std::optional<DeviceKind> kernels) {
  SmallVector<std::string> chips =
      llvm::filter_to_vector(allChips, isDeviceChip);
  if (!kernels)
    return parseDeviceTargets(targets, chips);
  std::string own = kernels == DeviceKind::Cuda  ? "cuda"
                    : kernels == DeviceKind::Hip ? "hip"
                                                 : "opencl";
  if (chips.size() > 1 ||
      llvm::any_of(targets, [&](StringRef name) { return name != own; }))
    return llvm::createStringError("this output is for one chip of --target=" +
                                   own);
  llvm::Expected<DeviceTargets> devices = parseDeviceTargets(own, chips);
  if (devices)
    devices->images.truncate(1);
  return devices;
}

/// Erases the transform IR that the interpreter leaves behind.
static void eraseSchedules(ModuleOp module) {
  if (!contains<FallbackOp>(module))
    module.walk([](transform::nu::ScheduleOp schedule) {
      schedule.emitWarning("this schedule has not been applied; run 'nu-opt "
                           "--transform-interpreter' first");
    });
  StringRef mark = transform::TransformDialect::kWithNamedSequenceAttrName;
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (isa<transform::TransformOpInterface>(op) || op.hasAttr(mark))
      op.erase();
  module->removeAttr(mark);
}

/// Reports the innermost loops that a call has kept out of every region.
static void reportCalls(ModuleOp module) {
  module.walk([](Operation *loop) {
    if (!isa<DoOp, scf::WhileOp>(loop) || loop->getParentOfType<RegionOp>() ||
        loop->getParentOfType<FallbackOp>() || contains<RegionOp>(loop))
      return;
    loop->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (op != loop && isa<DoOp, scf::WhileOp>(op))
        return WalkResult::skip();
      auto call = dyn_cast<CallOpInterface>(op);
      if (!call)
        return WalkResult::advance();
      Operation *callee = call.resolveCallable();
      emitRemark(op->getLoc(),
                 callee && contains<LLVM::UnreachableOp>(callee)
                     ? "left as written: this check cannot leave its loop"
                     : "left as written: this loop makes a call");
      return WalkResult::interrupt();
    });
  });
}

static LogicalResult optimize(ModuleOp module, const Machine &machine,
                              const TranslateOptions &options) {
  PassManager import(module.getContext()), passes(module.getContext());
  import.addPass(createImportLoopsPass());
  // Importing scheduled loops would have them scheduled a second time.
  bool isScheduled = contains<FallbackOp>(module);
  if (!isScheduled && failed(import.run(module)))
    return failure();
  if (options.report && options.optimize && !isScheduled)
    reportCalls(module);
  passes.addPass(createOptimizePass(
      {machine.vectorBytes, machine.vectorRegisters, machine.hasMaskedAccess,
       machine.l1Bytes, machine.l2Bytes, options.optimize, options.report,
       options.schedule, options.writeSchedule, options.devices.hasDevice(),
       options.devices.haveMathLibrary(), options.devices.areRankThreads(),
       options.isForSource}));
  if (isScheduled || !options.devices.hasDevice())
    return passes.run(module);
  return protectHostAccesses(module, [&] { return passes.run(module); });
}

static void describeLinking(ModuleOp module,
                            const llvm::TargetMachine &target) {
  Builder builder(module);
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  builder.getStringAttr(target.getTargetTriple().str()));
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  builder.getStringAttr(
                      target.createDataLayout().getStringRepresentation()));
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPrivate() && !function.isExternal())
      function->setAttr("llvm.linkage", builder.getAttr<LLVM::LinkageAttr>(
                                            LLVM::Linkage::Internal));
}

LogicalResult nu::scheduleModule(ModuleOp module,
                                 const llvm::TargetMachine &target,
                                 const TranslateOptions &options) {
  eraseSchedules(module);
  if (Refusal refusal =
          contains<FallbackOp>(module)
              ? std::nullopt
              : attachTemplates(module, options.devices.hasDevice()))
    return emitRefusal(*refusal);
  Machine machine =
      describeMachine(target.getTargetTriple(), target.getTargetCPU(),
                      target.getTargetFeatureString());
  bool hasWork = options.optimize || options.devices.hasDevice() ||
                 contains<DirectiveOp, RequireOp>(module) ||
                 !options.schedule.empty() || !options.writeSchedule.empty();
  return hasWork ? optimize(module, machine, options) : success();
}

std::unique_ptr<llvm::Module> nu::lowerModule(ModuleOp module,
                                              const llvm::TargetMachine &target,
                                              const TranslateOptions &options,
                                              llvm::LLVMContext &context) {
  describeLinking(module, target);
  PassManager passes(module.getContext());
  buildLowerForTargetsPipeline(passes, options.devices, options.observeImage);
  if (failed(passes.run(module)))
    return nullptr;
  return translateWithKernels(module, options.devices, options.observeImage,
                              context);
}

std::unique_ptr<llvm::Module>
nu::translateForCpu(ModuleOp module, const llvm::TargetMachine &target,
                    const TranslateOptions &options,
                    llvm::LLVMContext &context) {
  if (failed(scheduleModule(module, target, options)))
    return nullptr;
  return lowerModule(module, target, options, context);
}
