//===- KernelsToLLVM.cpp - Kernels as plain functions ---------------------===//

#include "Common/Builders.h"
#include "Nu/Conversion/Kernels.h"
#include "Nu/Dialect/DeviceOps.h"
#include "Nu/Target/Placeholders.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::nu;

constexpr int64_t groupMemoryAlignment = 16;

Value nu::addGroupMemory(gpu::GPUFuncOp kernel, int64_t bytes) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
  Value memory = kernel.addWorkgroupAttribution(
      MemRefType::get(bytes, builder.getI8Type(), AffineMap(),
                      groupMemorySpace),
      kernel.getLoc());
  return UnrealizedConversionCastOp::create(
             builder, builder.getType<LLVM::LLVMPointerType>(groupMemorySpace),
             memory)
      .getResult(0);
}

static int64_t countPaddedBytes(Value attribution) {
  return llvm::alignToPowerOf2(
      cast<MemRefType>(attribution.getType()).getNumElements(),
      groupMemoryAlignment);
}

int64_t nu::countGroupMemoryBytes(gpu::GPUFuncOp kernel) {
  return llvm::sum_of(
      llvm::map_range(kernel.getWorkgroupAttributions(), countPaddedBytes));
}

/// Lays the attributions, which follow the first `parameters` arguments, out
/// behind one pointer.
static void mergeAttributions(Block &entry, unsigned parameters, Location loc) {
  auto attributions =
      llvm::to_vector(entry.getArguments().drop_front(parameters));
  if (attributions.empty())
    return;
  auto builder = ImplicitLocOpBuilder::atBlockBegin(loc, &entry);
  Value memory = entry.addArgument(
      builder.getType<LLVM::LLVMPointerType>(groupMemorySpace), loc);
  int64_t offset = 0;
  for (Value attribution : attributions) {
    for (Operation *cast : llvm::make_early_inc_range(attribution.getUsers())) {
      builder.setInsertionPoint(cast);
      cast->replaceAllUsesWith(LLVM::GEPOp::create(
          builder, memory.getType(), builder.getI8Type(), memory,
          ValueRange(createInteger(builder, builder.getI64Type(), offset))));
      cast->erase();
    }
    offset += countPaddedBytes(attribution);
  }
  entry.eraseArguments(parameters, attributions.size());
}

static Value createId(ImplicitLocOpBuilder &builder, StringRef name,
                      gpu::Dimension dimension) {
  Value axis = createInteger(builder, builder.getI32Type(),
                             static_cast<int64_t>(dimension));
  return castInteger(builder,
                     createCall(builder, name, builder.getI64Type(), axis),
                     builder.getIndexType());
}

/// The intrinsics carry no flags, so that no back end may approximate them.
static Value createMath(ImplicitLocOpBuilder &builder, Operation *op,
                        MathFunction function) {
  Type type = op->getResult(0).getType();
  if (!function.isExact)
    return createCall(builder,
                      (placeholders::mathPrefix + function.name +
                       (type.isF32() ? ".f32" : ".f64"))
                          .str(),
                      type, op->getOperands());
  return LLVM::CallIntrinsicOp::create(
             builder, type, builder.getStringAttr(function.getIntrinsic()),
             op->getOperands())
      .getResult(0);
}

/// SPIR-V's own minimum and maximum drop a NaN, and do not order zeros.
static Value createExtreme(ImplicitLocOpBuilder &builder, Value a, Value b,
                           bool isMaximum) {
  using enum arith::CmpFPredicate;
  auto choose = [&](arith::CmpFPredicate predicate, Value ifSo, Value ifNot) {
    return arith::SelectOp::create(
        builder, arith::CmpFOp::create(builder, predicate, a, b), ifSo, ifNot);
  };
  Type bits = builder.getIntegerType(a.getType().getIntOrFloatBitWidth());
  Value isNegative =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::slt,
                            arith::BitcastOp::create(builder, bits, a),
                            createInteger(builder, bits, 0));
  Value ofEquals = arith::SelectOp::create(
      builder, isNegative, isMaximum ? b : a, isMaximum ? a : b);
  Value ofNumbers = choose(OEQ, ofEquals, choose(isMaximum ? OGT : OLT, a, b));
  return choose(UNO, arith::AddFOp::create(builder, a, b), ofNumbers);
}

static void lower(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value result;
  if (auto id = dyn_cast<gpu::BlockIdOp>(op))
    result = createId(builder, placeholders::groupId, id.getDimension());
  else if (auto id = dyn_cast<gpu::ThreadIdOp>(op))
    result = createId(builder, placeholders::localId, id.getDimension());
  else if (std::optional<MathFunction> function = findMathFunction(op))
    result = createMath(builder, op, *function);
  else if (isa<arith::MaximumFOp, arith::MinimumFOp>(op))
    result = createExtreme(builder, op->getOperand(0), op->getOperand(1),
                           isa<arith::MaximumFOp>(op));
  else if (isa<gpu::BarrierOp>(op))
    createCall(builder, placeholders::barrier, Type(), {});
  else if (isa<gpu::ReturnOp>(op))
    LLVM::ReturnOp::create(builder, ValueRange());
  else
    return;
  if (result)
    op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

OwningOpRef<ModuleOp> nu::extractKernels(ModuleOp host) {
  auto kernels = host.lookupSymbol<gpu::GPUModuleOp>(kernelModuleName);
  if (!kernels)
    return nullptr;
  OwningOpRef<ModuleOp> module = ModuleOp::create(kernels.getLoc());
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  for (auto kernel : kernels.getOps<gpu::GPUFuncOp>()) {
    mergeAttributions(kernel.front(), kernel.getNumArguments(),
                      kernel.getLoc());
    auto function = LLVM::LLVMFuncOp::create(
        builder, kernel.getLoc(), kernel.getName(),
        LLVM::LLVMFunctionType::get(
            builder.getType<LLVM::LLVMVoidType>(),
            llvm::to_vector(kernel.front().getArgumentTypes())));
    std::optional<ArrayRef<int32_t>> sizes = kernel.getKnownBlockSize();
    int64_t items = sizes ? llvm::product_of(*sizes) : maxGroupSize;
    SmallVector<Attribute> attributes{builder.getStrArrayAttr(
        {placeholders::groupItems, std::to_string(items)})};
    if (kernel->hasAttr(placeholders::fewRegisters))
      attributes.push_back(builder.getStringAttr(placeholders::fewRegisters));
    function.setPassthroughAttr(builder.getArrayAttr(attributes));
    for (unsigned argument : llvm::seq(kernel.getNumArguments()))
      function.setArgAttrs(argument, kernel.getArgAttrDict(argument));
    function.getBody().takeBody(kernel.getBody());
    function.walk(lower);
  }
  kernels.erase();
  return module;
}
