//===- Devices.cpp - From kernels in LLVM IR to device code ---------------===//

#include "Nu/Target/Devices.h"

#include "DeviceBackEnds.h"
#include "Tools.h"

#include "Nu/Target/Placeholders.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace mlir::nu;

static const DeviceBackEnd &getBackEnd(DeviceKind kind) {
  return getDeviceBackEnds()[static_cast<size_t>(kind)];
}

static const Target *findTarget(const DeviceBackEnd &backEnd) {
  initializeTargets();
  std::string reason;
  return TargetRegistry::lookupTarget(Triple(backEnd.triple), reason);
}

static StringRef getLibraryFile(const DeviceBackEnd &backEnd) {
  const char *chosen = std::getenv(backEnd.libraryVariable);
  return chosen ? chosen : backEnd.libraryFile;
}

static bool hasMathLibrary(const DeviceBackEnd &backEnd) {
  return !backEnd.libraryVariable ||
         sys::fs::is_regular_file(getLibraryFile(backEnd));
}

//===----------------------------------------------------------------------===//
// Targets
//===----------------------------------------------------------------------===//

bool DeviceTargets::haveMathLibrary() const {
  return all_of(images, [](const DeviceTarget &image) {
    return hasMathLibrary(getBackEnd(image.kind));
  });
}

static bool isChipOf(const DeviceBackEnd &backEnd, StringRef name) {
  return !backEnd.chipPrefix.empty() && name.starts_with(backEnd.chipPrefix);
}

bool mlir::nu::isDeviceChip(StringRef name) {
  return any_of(getDeviceBackEnds(), [&](const DeviceBackEnd &backEnd) {
    return isChipOf(backEnd, name);
  });
}

static Error addImages(const DeviceBackEnd &backEnd,
                       ArrayRef<std::string> chips, DeviceTargets &targets) {
  const Target *target = findTarget(backEnd);
  if (!target)
    return createStringError("this LLVM has no back end for '" + backEnd.name +
                             "'");
  std::unique_ptr<MCSubtargetInfo> known(
      target->createMCSubtargetInfo(Triple(backEnd.triple), "", ""));
  size_t before = targets.images.size();
  for (const std::string &chip : chips)
    if (isChipOf(backEnd, chip) && known->isCPUStringValid(chip))
      targets.images.push_back({backEnd.kind, chip});
  if (targets.images.size() == before)
    for (StringRef chip : backEnd.defaultChips)
      targets.images.push_back({backEnd.kind, chip.str()});
  return Error::success();
}

Expected<DeviceTargets>
mlir::nu::parseDeviceTargets(ArrayRef<std::string> names,
                             ArrayRef<std::string> chips) {
  DeviceTargets targets;
  for (StringRef name : names) {
    if (name == "mpi" || name.starts_with("mpi+")) {
      if (any_of(names.drop_front(),
                 [](StringRef other) { return other != "cpu"; }))
        return createStringError("'mpi' must be the first target, and only "
                                 "'cpu' may follow; for a GPU on each rank, "
                                 "write 'mpi+cuda'");
      targets.usesRanks = true;
      if (!name.consume_front("mpi+"))
        continue;
    }
    if (targets.includesCpu)
      return createStringError("'cpu' is always present, so it must be the "
                               "last target");
    targets.includesCpu = name == "cpu";
    if (targets.includesCpu)
      continue;
    const auto *backEnd =
        find_if(getDeviceBackEnds(),
                [&](const DeviceBackEnd &each) { return each.name == name; });
    if (backEnd == getDeviceBackEnds().end())
      return createStringError("unknown target '" + name +
                               "'; Nu has cpu, cuda, hip, opencl and mpi");
    if (Error error = addImages(*backEnd, chips, targets))
      return error;
  }
  for (const std::string &chip : chips)
    if (none_of(targets.images,
                [&](const DeviceTarget &image) { return image.chip == chip; }))
      return createStringError("none of the targets has a chip '" + chip + "'");
  return targets;
}

//===----------------------------------------------------------------------===//
// Compilation
//===----------------------------------------------------------------------===//

/// Any other could make a back end abort.
static constexpr StringLiteral portableIntrinsics[] = {
    "abs",    "bswap",  "fshl", "fshr",  "is",        "ceil", "copysign",
    "ctlz",   "ctpop",  "cttz", "fabs",  "floor",     "fma",  "lifetime",
    "maxnum", "minnum", "rint", "round", "roundeven", "smax", "smin",
    "sqrt",   "trunc",  "umax", "umin"};

bool mlir::nu::isPortableIntrinsic(const Function &function) {
  auto [family, rest] = function.getName().split('.');
  return family == "llvm" &&
         is_contained(portableIntrinsics, rest.split('.').first);
}

static Error checkCalls(const Module &kernels) {
  for (const Function &callee : kernels)
    if (callee.isDeclaration() && !callee.getName().starts_with("nu.") &&
        !isPortableIntrinsic(callee))
      return createStringError("a kernel cannot call '" + callee.getName() +
                               "'");
  return Error::success();
}

static Value *createLibraryCall(IRBuilder<> &builder, CallInst &placeholder,
                                StringRef name, const DeviceBackEnd &backEnd) {
  auto *callee = cast<Function>(
      placeholder.getModule()
          ->getOrInsertFunction(name, placeholder.getFunctionType())
          .getCallee());
  callee->setCallingConv(backEnd.libraryConvention);
  CallInst *call =
      builder.CreateCall(callee, SmallVector<Value *>(placeholder.args()));
  call->setCallingConv(backEnd.libraryConvention);
  return call;
}

/// What stands for a call of a placeholder, or null for another call.
static Value *bindCall(CallInst &call, const DeviceBackEnd &backEnd) {
  IRBuilder<> builder(&call);
  const Function &callee = *call.getCalledFunction();
  StringRef name = callee.getName();
  if (name.consume_front(placeholders::mathPrefix))
    return createLibraryCall(builder, call,
                             backEnd.getMathName(name.split('.').first, callee),
                             backEnd);
  if (name != placeholders::groupId && name != placeholders::localId)
    return nullptr;
  StringRef id =
      name == placeholders::groupId ? backEnd.groupId : backEnd.localId;
  if (!id.starts_with("llvm."))
    return createLibraryCall(builder, call, id, backEnd);
  char axis = "xyz"[cast<ConstantInt>(call.getArgOperand(0))->getZExtValue()];
  return builder.CreateZExt(
      builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(id.str() + axis),
                              {}),
      call.getType());
}

/// The back ends would divide, round and multiply, which is not exact.
static void callFmod(Instruction &remainder) {
  IRBuilder<> builder(&remainder);
  Type *type = remainder.getType()->getScalarType();
  FunctionCallee fmod = remainder.getModule()->getOrInsertFunction(
      (placeholders::mathPrefix + (type->isFloatTy() ? "fmod.f32" : "fmod.f64"))
          .str(),
      type, type, type);
  Value *a = remainder.getOperand(0), *b = remainder.getOperand(1), *result = a;
  auto *lanes = dyn_cast<FixedVectorType>(remainder.getType());
  if (!lanes)
    result = builder.CreateCall(fmod, {a, b});
  for (uint64_t lane = 0; lanes && lane < lanes->getNumElements(); ++lane)
    result = builder.CreateInsertElement(
        result,
        builder.CreateCall(fmod, {builder.CreateExtractElement(a, lane),
                                  builder.CreateExtractElement(b, lane)}),
        lane);
  remainder.replaceAllUsesWith(result);
  remainder.eraseFromParent();
}

static void bindKernel(Function &kernel, const DeviceBackEnd &backEnd) {
  for (Instruction &inst : make_early_inc_range(instructions(kernel)))
    if (inst.getOpcode() == Instruction::FRem)
      callFmod(inst);
  kernel.setCallingConv(backEnd.kernelConvention);
  if (!backEnd.groupAttribute.empty())
    kernel.addFnAttr(
        backEnd.groupAttribute,
        (backEnd.groupAttributePrefix +
         kernel.getFnAttribute(placeholders::groupItems).getValueAsString())
            .str());
  for (Instruction &inst : make_early_inc_range(instructions(kernel))) {
    if (auto *update = dyn_cast<AtomicRMWInst>(&inst))
      update->setSyncScopeID(
          kernel.getContext().getOrInsertSyncScopeID(backEnd.atomicScope));
    auto *call = dyn_cast<CallInst>(&inst);
    if (!call)
      continue;
    // The markers would keep the stack out of its own address space.
    if (call->isLifetimeStartOrEnd()) {
      call->eraseFromParent();
    } else if (call->getCalledFunction()->getName() == placeholders::barrier) {
      IRBuilder<> builder(call);
      backEnd.createBarrier(builder);
      kernel.setConvergent();
      call->eraseFromParent();
    } else if (Value *bound = bindCall(*call, backEnd)) {
      call->replaceAllUsesWith(bound);
      call->eraseFromParent();
    }
  }
}

/// Replaces the parameter for work-group memory, if `kernel` has one, with the
/// global whose size a launch sets.
static void useDynamicSharedMemory(Function &kernel) {
  Module &module = *kernel.getParent();
  ArrayRef<Type *> types = kernel.getFunctionType()->params();
  if (types.back() != PointerType::get(module.getContext(), groupMemorySpace))
    return;
  StringRef name = "nu_group_memory";
  Type *bytes = ArrayType::get(Type::getInt8Ty(module.getContext()), 0);
  Constant *memory = module.getOrInsertGlobal(name, bytes, [&] {
    auto *global = new GlobalVariable(
        module, bytes, /*isConstant=*/false, GlobalValue::ExternalLinkage,
        nullptr, name, nullptr, GlobalValue::NotThreadLocal, groupMemorySpace);
    global->setAlignment(Align(16));
    return global;
  });
  kernel.getArg(types.size() - 1)->replaceAllUsesWith(memory);

  Function *shorter = Function::Create(
      FunctionType::get(kernel.getReturnType(), types.drop_back(), false),
      kernel.getLinkage());
  module.getFunctionList().insert(kernel.getIterator(), shorter);
  shorter->copyAttributesFrom(&kernel);
  shorter->takeName(&kernel);
  shorter->splice(shorter->begin(), &kernel);
  for (auto [old, kept] : zip(kernel.args(), shorter->args()))
    old.replaceAllUsesWith(&kept);
  kernel.eraseFromParent();
}

/// Links in what the kernels need of the back end's math library.
static Error linkMathLibrary(Module &module, const DeviceBackEnd &backEnd) {
  auto needed = find_if(module, [](const Function &function) {
    return function.isDeclaration() && !function.isIntrinsic();
  });
  if (!backEnd.libraryVariable || needed == module.end())
    return Error::success();
  SMDiagnostic problem;
  std::unique_ptr<Module> library = getLazyIRFileModule(
      getLibraryFile(backEnd), problem, module.getContext());
  if (!library)
    return createStringError(formatv(
        "'{0}' needs the math library for '{1}'; set {2} to its bitcode file",
        needed->getName(), backEnd.name, backEnd.libraryVariable));
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded))
    return createStringError("cannot link " + getLibraryFile(backEnd));
  for (GlobalObject &object : module.global_objects()) {
    auto *function = dyn_cast<Function>(&object);
    if (!object.isDeclaration() &&
        !(function && function->getCallingConv() == backEnd.kernelConvention))
      object.setLinkage(GlobalValue::InternalLinkage);
  }
  return Error::success();
}

Expected<std::string> mlir::nu::compileKernels(const Module &kernels,
                                               const DeviceTarget &target) {
  if (Error error = checkCalls(kernels))
    return error;
  const DeviceBackEnd &backEnd = getBackEnd(target.kind);
  // Raising has settled which products and sums are fused.
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  std::unique_ptr<TargetMachine> machine(
      findTarget(backEnd)->createTargetMachine(
          Triple(backEnd.triple), target.chip, "", options, std::nullopt));

  std::unique_ptr<Module> module = CloneModule(kernels);
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  for (Function &function : make_early_inc_range(*module)) {
    if (function.isDeclaration())
      continue;
    bindKernel(function, backEnd);
    if (backEnd.hasDynamicSharedMemory)
      useDynamicSharedMemory(function);
  }
  for (Function &function : make_early_inc_range(*module))
    if (function.isDeclaration() && function.use_empty())
      function.eraseFromParent();
  if (Error error = linkMathLibrary(*module, backEnd))
    return error;
  return backEnd.emit(*module, *machine);
}
