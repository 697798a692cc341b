//===- DeviceBackEnds.cpp - All that differs between devices --------------===//

#include "DeviceBackEnds.h"

#include "DeviceAtomics.h"
#include "Tools.h"

#include "Nu/Target/PassRunner.h"

#include "Nu/Target/Placeholders.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;
using namespace mlir::nu;

static SmallVector<AtomicRMWInst *> findUpdates(Module &module) {
  SmallVector<AtomicRMWInst *> updates;
  for (Function &kernel : module)
    for (Instruction &inst : instructions(kernel))
      if (auto *update = dyn_cast<AtomicRMWInst>(&inst))
        updates.push_back(update);
  return updates;
}

static bool isFloat(const Function &function) {
  return function.getReturnType()->isFloatTy();
}

//===----------------------------------------------------------------------===//
// NVVM
//===----------------------------------------------------------------------===//

static std::string getLibdeviceName(StringRef name, const Function &type) {
  return ("__nv_" + name + (isFloat(type) ? "f" : "")).str();
}

static void createNvvmBarrier(IRBuilder<> &builder) {
  builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all,
                          builder.getInt32(0));
}

static Expected<std::string> emitPtx(Module &module, TargetMachine &target) {
  for (AtomicRMWInst *update : findUpdates(module))
    nu::keepSubnormals(*update);
  for (Function &kernel : module)
    if (kernel.hasFnAttribute(placeholders::fewRegisters))
      kernel.addFnAttr("nvvm.minctasm",
                       utostr(std::clamp<uint64_t>(
                           512 / kernel.getFnAttributeAsParsedInteger(
                                     placeholders::groupItems),
                           1, 16)));
  runPasses(module, "default<O3>", &target);
  return generateCode(module, target, CodeGenFileType::AssemblyFile);
}

//===----------------------------------------------------------------------===//
// ROCDL
//===----------------------------------------------------------------------===//

static std::string getOcmlName(StringRef name, const Function &type) {
  return ("__ocml_" + name + (isFloat(type) ? "_f32" : "_f64")).str();
}

/// The instruction itself orders no memory.
static void createRocdlBarrier(IRBuilder<> &builder) {
  SyncScope::ID group =
      builder.getContext().getOrInsertSyncScopeID("workgroup");
  builder.CreateFence(AtomicOrdering::Release, group);
  builder.CreateIntrinsic(Intrinsic::amdgcn_s_barrier, {});
  builder.CreateFence(AtomicOrdering::Acquire, group);
}

/// The library reads its options from constants. All that trade accuracy for
/// speed stay off.
static void defineOcmlOptions(Module &module, StringRef chip) {
  AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(chip);
  for (GlobalVariable &option : module.globals()) {
    StringRef name = option.getName();
    if (!option.isDeclaration() || !name.consume_front("__oclc_"))
      continue;
    unsigned value = name == "correctly_rounded_sqrt32";
    if (name == "ISA_version")
      value = isa.Major * 1000 + isa.Minor * 100 + isa.Stepping;
    option.setInitializer(ConstantInt::get(option.getValueType(), value));
    option.setLinkage(GlobalValue::InternalLinkage);
  }
}

/// AMD's stack is an address space of its own.
static void moveAllocas(Function &function) {
  unsigned space = function.getDataLayout().getAllocaAddrSpace();
  for (Instruction &inst : make_early_inc_range(instructions(function))) {
    auto *alloca = dyn_cast<AllocaInst>(&inst);
    if (!alloca || alloca->getAddressSpace() == space)
      continue;
    IRBuilder<> builder(alloca);
    AllocaInst *moved = builder.CreateAlloca(alloca->getAllocatedType(), space,
                                             alloca->getArraySize());
    moved->setAlignment(alloca->getAlign());
    alloca->replaceAllUsesWith(
        builder.CreateAddrSpaceCast(moved, alloca->getType()));
    alloca->eraseFromParent();
  }
}

static Expected<std::string> emitCodeObject(Module &module,
                                            TargetMachine &target) {
  // Version 6, LLVM's default, needs ROCm 6.3.
  module.setModuleFlag(Module::Error, "amdhsa_code_object_version", 500);
  defineOcmlOptions(module, target.getTargetCPU());
  for_each(module, moveAllocas);
  runPasses(module, "default<O3>", &target);
  return mlir::nu::link(NU_LLD, generateCode(module, target),
                        {"-shared", "--no-undefined"});
}

//===----------------------------------------------------------------------===//
// SPIR-V
//===----------------------------------------------------------------------===//

static std::string getOpenCLName(StringRef name, const Function &type) {
  return formatv("_Z{0}{1}{2}", name.size(), name,
                 std::string(type.arg_size(), isFloat(type) ? 'f' : 'd'));
}

static void createOpenCLBarrier(IRBuilder<> &builder) {
  enum : uint8_t { LocalFence = 1, GlobalFence = 2 };
  FunctionCallee barrier =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          "_Z7barrierj", builder.getVoidTy(), builder.getInt32Ty());
  cast<Function>(barrier.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
  CallInst *call =
      builder.CreateCall(barrier, builder.getInt32(LocalFence | GlobalFence));
  call->setCallingConv(CallingConv::SPIR_FUNC);
  call->setConvergent();
}

/// The back end makes `zext(trunc(x))` a mask of `x`, and forgets to convert
/// that.
static void maskBeforeConverting(Function &kernel) {
  for (Instruction &inst : make_early_inc_range(instructions(kernel))) {
    auto *narrow =
        isa<ZExtInst>(inst) ? dyn_cast<TruncInst>(inst.getOperand(0)) : nullptr;
    if (!narrow)
      continue;
    IRBuilder<> builder(&inst);
    Value *kept = builder.CreateAnd(
        narrow->getOperand(0),
        maskTrailingOnes<uint64_t>(narrow->getType()->getScalarSizeInBits()));
    inst.replaceAllUsesWith(builder.CreateZExtOrTrunc(kept, inst.getType()));
    inst.eraseFromParent();
  }
}

/// PoCL crashes on a variable that lives across a barrier and that it never
/// sees set.
static void startVariablesAtZero(Function &kernel) {
  for (BasicBlock &block : kernel)
    for (PHINode &variable : block.phis())
      for (Use &value : variable.incoming_values())
        if (isa<UndefValue>(value))
          value = Constant::getNullValue(variable.getType());
}

static Expected<std::string> emitSpirv(Module &module, TargetMachine &target) {
  for (AtomicRMWInst *update : findUpdates(module))
    nu::expandToWords(*update);
  // The driver optimises. LLVM's other passes make integer widths and
  // intrinsics that SPIR-V lacks, or that PoCL does, such as adds with carry.
  runPasses(module, "function(early-cse,sroa,early-cse,adce)", &target);
  for_each(module, maskBeforeConverting);
  for_each(module, startVariablesAtZero);
  target.setOptLevel(CodeGenOptLevel::None);
  return generateCode(module, target);
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

/// Drivers compile PTX for any later chip.
static constexpr StringLiteral cudaChips[] = {"sm_70"};
static constexpr StringLiteral hipChips[] = {"gfx90a", "gfx942", "gfx1030",
                                             "gfx1100"};
static constexpr StringLiteral noChip[] = {""};

static constexpr DeviceBackEnd backEnds[] = {
    {.kind = DeviceKind::Cuda,
     .name = "cuda",
     .triple = "nvptx64-nvidia-cuda",
     .chipPrefix = "sm_",
     .defaultChips = cudaChips,
     .kernelConvention = CallingConv::PTX_Kernel,
     .libraryConvention = CallingConv::C,
     .groupAttribute = "nvvm.maxntid",
     .groupAttributePrefix = "",
     .groupId = "llvm.nvvm.read.ptx.sreg.ctaid.",
     .localId = "llvm.nvvm.read.ptx.sreg.tid.",
     .createBarrier = createNvvmBarrier,
     .atomicScope = "device",
     .hasDynamicSharedMemory = true,
     .libraryVariable = "NU_LIBDEVICE",
     .libraryFile = NU_LIBDEVICE,
     .getMathName = getLibdeviceName,
     .emit = emitPtx},
    {.kind = DeviceKind::Hip,
     .name = "hip",
     .triple = "amdgcn-amd-amdhsa",
     .chipPrefix = "gfx",
     .defaultChips = hipChips,
     .kernelConvention = CallingConv::AMDGPU_KERNEL,
     .libraryConvention = CallingConv::C,
     .groupAttribute = "amdgpu-flat-work-group-size",
     .groupAttributePrefix = "1,",
     .groupId = "llvm.amdgcn.workgroup.id.",
     .localId = "llvm.amdgcn.workitem.id.",
     .createBarrier = createRocdlBarrier,
     .atomicScope = "agent",
     .hasDynamicSharedMemory = true,
     .libraryVariable = "NU_OCML",
     .libraryFile = NU_OCML,
     .getMathName = getOcmlName,
     .emit = emitCodeObject},
    {.kind = DeviceKind::OpenCL,
     .name = "opencl",
     .triple = "spirv64v1.2-unknown-unknown",
     .chipPrefix = "",
     .defaultChips = noChip,
     .kernelConvention = CallingConv::SPIR_KERNEL,
     .libraryConvention = CallingConv::SPIR_FUNC,
     .groupAttribute = "",
     .groupAttributePrefix = "",
     .groupId = "_Z12get_group_idj",
     .localId = "_Z12get_local_idj",
     .createBarrier = createOpenCLBarrier,
     .atomicScope = "device",
     .hasDynamicSharedMemory = false,
     .libraryVariable = nullptr,
     .libraryFile = nullptr,
     .getMathName = getOpenCLName,
     .emit = emitSpirv},
};

ArrayRef<DeviceBackEnd> mlir::nu::getDeviceBackEnds() { return backEnds; }
