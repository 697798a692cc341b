//===- LowerKernels.cpp - Explicit kernels, teams and atomics -------------===//

#include "Nu/Frontend/LowerKernels.h"

#include "Atomics.h"
#include "Declarations.h"
#include "Kernel.h"
#include "Ranks.h"

#include "../DeferWriteBacks.h"

#include "Nu/Dialect/Markers.h"
#include "Nu/Target/Runtime.h"

#include "llvm/Transforms/Utils/Local.h"

namespace llvm::nu {

constexpr StringLiteral kernelMarkers[] = {
    markers::team,          markers::teamEnd,       markers::call,
    markers::barrier,       markers::globalBarrier, markers::atomic,
    markers::assume,        markers::extent,        markers::local,
    markers::privateToItem, markers::image};

namespace {
class KernelLowering {
public:
  KernelLowering(Module &module, const LowerKernelsOptions &options)
      : module(module), options(options),
        refusals(module.getContext(), options.showMessage) {}

  void run();

private:
  void prepareKernels();
  void checkHostCode();
  void emitKernels();
  void eraseMarkers();
  void eraseDeviceFunctions();

  Module &module;
  const LowerKernelsOptions &options;
  Refusals refusals;
  std::vector<Kernel> kernels;
  MapVector<Function *, SmallVector<Instruction *>> launches;
  /// The functions that kernels have inlined.
  SmallPtrSet<Function *, 8> deviceFunctions;
};
} // namespace

void KernelLowering::prepareKernels() {
  SmallVector<CallInst *> sites;
  for (Function &function : module) {
    auto findSites = [&] {
      return filter_to_vector(collect<CallInst>(function), [](CallInst *call) {
        return is_contained({markers::team, markers::call},
                            getCalleeName(*call));
      });
    };
    if (findSites().empty())
      continue;
    // What the launches use becomes values, which the host passes.
    removeUnreachableBlocks(function);
    shareVariablesBehindPointers(function);
    runPasses(function, "sroa,instsimplify");
    sites.append(findSites());
  }
  for (CallInst *site : sites) {
    Kernel &kernel = kernels.emplace_back();
    kernel.announcesLoads = options.targets.hasDevice();
    if (!mlir::nu::hasRuntimeFor(module.getTargetTriple()))
      return (void)refusals.add(*site, "Nu has no runtime for this target");
    if (options.targets.usesRanks)
      refusals.warn(*site, "only rank 0 runs an explicit kernel; a 'nuwork' "
                           "nest would be shared among the ranks");
    if (failed(outline(*site, kernel, refusals)))
      return;
  }
  for (Kernel &kernel : kernels)
    if (succeeded(flatten(kernel, deviceFunctions, refusals)))
      (void)resolvePointers(kernel, refusals);
}

/// A device function may also be called on the host, as the only work-item.
void KernelLowering::checkHostCode() {
  for (Function &function : module) {
    if (function.hasFnAttribute(markers::kernel) ||
        deviceFunctions.contains(&function) ||
        is_contained(map_range(kernels, std::mem_fn(&Kernel::body)), &function))
      continue;
    for (CallBase *call : collect<CallBase>(function)) {
      StringRef name = getCalleeName(*call);
      Function *callee = call->getCalledFunction();
      if (callee && callee->hasFnAttribute(markers::kernel))
        (void)refusals.add(*call, "the call of a kernel needs '#pragma nu "
                                  "call(device, grid(...), group(...))'");
      else if (name == markers::barrier || name == markers::globalBarrier)
        (void)refusals.add(*call, "a barrier must be in a team, in a kernel, "
                                  "or in a function that one calls");
      else if (is_contained(itemFunctions, name) && callee &&
               callee->isDeclaration())
        (void)refusals.add(*call, "'" + name +
                                      "' must be in a team, in a kernel, or in "
                                      "a function that one calls");
    }
  }
}

void KernelLowering::emitKernels() {
  const mlir::nu::DeviceTargets &targets = options.targets;
  Module device("kernels", module.getContext());
  bool hasThreads = targets.images.empty() || targets.includesCpu;
  SmallVector<Entry> onDevice(kernels.size());
  Constant *deviceCode = nullptr;
  if (!targets.images.empty()) {
    onDevice = map_to_vector(kernels, [&](Kernel &kernel) {
      return buildDeviceKernel(kernel, device);
    });
    Expected<GlobalVariable *> code =
        mlir::nu::embedKernels(module, device, targets, options.observeImage);
    if (!code)
      return (void)refusals.add(*kernels.front().site,
                                toString(code.takeError()));
    deviceCode = *code;
  }

  for (auto [number, kernel] : enumerate(kernels)) {
    CallInst *launch =
        emitLaunch(kernel, hasThreads ? buildGroupFunction(kernel) : Entry(),
                   onDevice[number], deviceCode, static_cast<int64_t>(number));
    launches[launch->getFunction()].push_back(launch);
  }
}

void KernelLowering::eraseMarkers() {
  for (StringRef marker : kernelMarkers) {
    for (CallInst *call : findCalls(module, marker))
      call->eraseFromParent();
    if (Function *function = module.getFunction(marker);
        function && function->use_empty())
      function->eraseFromParent();
  }
  for (auto [position, name] : enumerate(itemFunctions)) {
    for (CallInst *call : findCalls(module, name)) {
      if (!cast<Function>(call->getCalledOperand())->isDeclaration())
        continue;
      call->replaceAllUsesWith(ConstantInt::get(
          call->getType(), position >= std::size(itemFunctions) / 2));
      call->eraseFromParent();
    }
  }
}

/// The host's copies of these would only cost time to optimise.
void KernelLowering::eraseDeviceFunctions() {
  auto isUnused = [&](Function &function) {
    function.removeDeadConstantUsers();
    return function.use_empty() && (function.hasFnAttribute(markers::kernel) ||
                                    (deviceFunctions.contains(&function) &&
                                     function.hasLocalLinkage()));
  };
  for (bool hasErased = true; std::exchange(hasErased, false);) {
    for (Function &function : make_early_inc_range(module)) {
      if (isUnused(function)) {
        function.eraseFromParent();
        hasErased = true;
      }
    }
  }
}

void KernelLowering::run() {
  // A front end may not know that these never throw.
  for (Function &function : module)
    for (InvokeInst *invoke : collect<InvokeInst>(function))
      if (is_contained(itemFunctions, getCalleeName(*invoke)))
        changeToCall(invoke);
  lowerAtomics(module, refusals);
  connectKernelsAcrossFiles(module);
  prepareKernels();
  if (refusals.empty())
    checkHostCode();
  if (refusals.empty() && !kernels.empty())
    emitKernels();
  for (Kernel &kernel : kernels)
    if (kernel.body)
      kernel.body->eraseFromParent();
  eraseDeviceFunctions();
  for_each(module, boundSubscripts);
  eraseMarkers();
  if (!options.targets.images.empty())
    for (auto &[host, calls] : launches)
      deferWriteBacksAfter(*host, calls);
}

bool isKernelMarker(StringRef name) {
  return is_contained(kernelMarkers, name) || is_contained(itemFunctions, name);
}

bool lowerKernels(Module &module, const LowerKernelsOptions &options) {
  if (options.targets.usesRanks) {
    Refusals refusals(module.getContext(), options.showMessage);
    joinRanks(module, options.targets, refusals);
  }
  if (!readAnnotations(module) && none_of(module, [](Function &function) {
        return function.isDeclaration()
                   ? isKernelMarker(function.getName())
                   : function.hasFnAttribute(markers::kernel);
      }))
    return options.targets.usesRanks;
  KernelLowering(module, options).run();
  return true;
}

PreservedAnalyses LinkKernelRuntimePass::run(Module &module,
                                             ModuleAnalysisManager &) {
  // The runtime also prints the counters of a device.
  if (none_of(ArrayRef<StringRef>{"__nu_run_kernel", "__nu_call_kernel",
                                  "__nu_config_parse", "__nu_count_fallback",
                                  "__nu_join_ranks"},
              [&](StringRef name) { return module.getFunction(name); }) ||
      !mlir::nu::hasRuntimeFor(module.getTargetTriple()))
    return PreservedAnalyses::all();
  mlir::nu::linkRuntime(module);
  return PreservedAnalyses::none();
}

} // namespace llvm::nu
