//===- KernelsToMarkers.cpp - Explicit kernels as C would mark them -------===//

#include "Common/Builders.h"
#include "KernelsToMarkers/Teams.h"
#include "Nu/Conversion/Kernels.h"
#include "Nu/Conversion/Passes.h"
#include "Nu/Dialect/DeviceOps.h"
#include "Nu/Dialect/Markers.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::nu {
#define GEN_PASS_DEF_KERNELSTOMARKERSPASS
#include "Nu/Conversion/Passes.h.inc"
} // namespace mlir::nu

using namespace mlir;
using namespace mlir::nu;
namespace markers = llvm::nu::markers;

static Value getPointer(ImplicitLocOpBuilder &builder, Value memref) {
  Value address =
      memref::ExtractAlignedPointerAsIndexOp::create(builder, memref);
  return LLVM::IntToPtrOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(),
      castInteger(builder, address, builder.getI64Type()));
}

/// States how far a memref with positive strides reaches.
static void markExtent(ImplicitLocOpBuilder &builder, Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  if (!type || !type.isStrided() ||
      !type.getElementType().isIntOrIndexOrFloat())
    return;
  auto layout = memref::ExtractStridedMetadataOp::create(builder, value);
  Value one = createInteger(builder, builder.getIndexType(), 1);
  Value end = arith::AddIOp::create(builder, layout.getOffset(), one);
  for (auto [size, stride] :
       llvm::zip_equal(layout.getSizes(), layout.getStrides()))
    end = arith::AddIOp::create(
        builder, end,
        arith::MulIOp::create(
            builder, arith::SubIOp::create(builder, size, one), stride));
  Value bytes = createInteger(
      builder, builder.getIndexType(),
      static_cast<int64_t>(DataLayout().getTypeSize(type.getElementType())));
  createCall(builder, markers::extent, Type(),
             {getPointer(builder, value),
              castInteger(builder, arith::MulIOp::create(builder, end, bytes),
                          builder.getI64Type())});
}

/// Has an update of a memref go through a view, so that all are lowered alike.
static void useView(AtomicOp update) {
  if (!isa<MemRefType>(update.getArray().getType()))
    return;
  ImplicitLocOpBuilder builder(update.getLoc(), update);
  auto layout =
      memref::ExtractStridedMetadataOp::create(builder, update.getArray());
  Type type = update.getValue().getType();
  auto toBytes = [&](Value elements) -> OpFoldResult {
    return builder.createOrFold<arith::MulIOp>(
        elements, createInteger(builder, builder.getIndexType(),
                                type.getIntOrFloatBitWidth() / 8));
  };
  update.getArrayMutable().assign(ViewOp::create(
      builder, "array", type, getPointer(builder, update.getArray()),
      toBytes(layout.getOffset()),
      llvm::map_to_vector(layout.getStrides(), toBytes)));
}

static void lowerKernel(ImplicitLocOpBuilder &builder, KernelOp kernel) {
  auto function =
      func::FuncOp::create(builder, kernel.getName(), kernel.getFunctionType());
  function->setAttr("passthrough", builder.getStrArrayAttr({markers::kernel}));
  function->setAttr("llvm.linkage",
                    builder.getAttr<LLVM::LinkageAttr>(
                        kernel.isPublic() ? LLVM::Linkage::External
                                          : LLVM::Linkage::Internal));
  function.getBody().takeBody(kernel.getRegion());
  builder.setInsertionPointToStart(&function.front());
  for (Value argument : function.getArguments())
    markExtent(builder, argument);
  builder.setInsertionPointToEnd(&function.front());
  func::ReturnOp::create(builder);
}

static void lowerCall(ImplicitLocOpBuilder &builder, CallOp call) {
  Type word = builder.getI64Type();
  SmallVector<Value> values{call.getDevice()
                                ? castInteger(builder, call.getDevice(), word)
                                : createInteger(builder, word, -1)};
  for (ValueRange sizes : {call.getGrid(), call.getGroup()})
    for (size_t axis = 0; axis < maxGridRank; ++axis)
      values.push_back(axis < sizes.size()
                           ? castInteger(builder, sizes[axis], word)
                           : createInteger(builder, word, 1));
  createCall(builder, markers::call, Type(), values);
  func::CallOp::create(builder, call.getKernelAttr(), TypeRange(),
                       call.getArguments());
}

static void lowerConfig(Builder &builder, ConfigOp config) {
  auto module = cast<ModuleOp>(config->getParentOp());
  Type type = module.lookupSymbol<memref::GlobalOp>(config.getGlobal())
                  .getType()
                  .getElementType();
  StringRef kind = isa<FloatType>(type)     ? "float"
                   : type.isInteger(1)      ? "bool"
                   : config.getIsUnsigned() ? "unsigned"
                                            : "signed";
  SmallVector<Attribute> all;
  if (auto earlier = module->getAttrOfType<ArrayAttr>(configAttrName))
    llvm::append_range(all, earlier);
  all.push_back(
      builder.getStrArrayAttr({config.getGlobal(), kind, config.getOption()}));
  module->setAttr(configAttrName, builder.getArrayAttr(all));
}

static void lower(Operation *op) {
  if (!isa_and_present<NuDialect>(op->getDialect()))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  bool isLowered = true;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](KernelOp kernel) { lowerKernel(builder, kernel); })
      .Case([&](CallOp call) { lowerCall(builder, call); })
      .Case([&](ConfigOp config) { lowerConfig(builder, config); })
      .Case(
          [&](BarrierOp) { createCall(builder, markers::barrier, Type(), {}); })
      .Case([&](GlobalBarrierOp) {
        createCall(builder, markers::globalBarrier, Type(), {});
      })
      .Case([&](ImageOp image) {
        createCall(builder, markers::image, Type(),
                   getPointer(builder, image.getArray()));
      })

      .Case<GlobalIdOp, LocalIdOp, GroupIdOp, GlobalSizeOp, LocalSizeOp,
            GroupCountOp>([&](auto query) {
        Value answer = createCall(
            builder, ("nu_" + op->getName().stripDialect()).str(),
            builder.getI64Type(),
            createInteger(builder, builder.getI32Type(), query.getAxis()));
        query.replaceAllUsesWith(
            castInteger(builder, answer, builder.getIndexType()));
      })
      .Default([&](Operation *) { isLowered = false; });
  if (isLowered)
    op->erase();
}

namespace {
struct KernelsToMarkers : nu::impl::KernelsToMarkersPassBase<KernelsToMarkers> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    outlineTeams(module);
    for (Operation *function : findDeviceCode(module)) {
      for (DoOp loop : collect<DoOp>(function)) {
        if (loop.getParallel()) {
          loop.emitOpError("cannot be parallel in a kernel");
          return signalPassFailure();
        }
      }
      for (AssumeOp fact : collect<AssumeOp>(function)) {
        ImplicitLocOpBuilder builder(fact.getLoc(), fact);
        if (fact.getFact().empty())
          createCall(builder, markers::assume, Type(), fact.getValues());
      }
    }
    for (GroupLocalOp array : collect<GroupLocalOp>(module))
      if (array->getParentOfType<FunctionOpInterface>())
        placeInGroupMemory(array);
    for (AtomicOp update : collect<AtomicOp>(module))
      useView(update);
    importAtomics(module);
    module.walk(lower);
  }
};
} // namespace
