//===- Outline.cpp - From a grid to a gpu.func ----------------------------===//

#include "Common/Builders.h"
#include "Nu/Conversion/Kernels.h"
#include "Nu/Target/Placeholders.h"
#include "NuToGPU/Grids.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::nu;

namespace {

class KernelOutliner {
public:
  explicit KernelOutliner(GridOp grid)
      : grid(grid), builder(grid.getLoc(), grid.getContext()),
        code(grid.getSharedBytes() ? grid.getGroupRegion().front()
                                   : *grid.getBody()),
        setsErrno(maySetErrno(grid)), captures(grid) {}

  FailureOr<KernelArguments> outline();

private:
  LogicalResult check();
  gpu::GPUFuncOp createKernel();
  void mapArguments(Block &entry);
  Value mapIndices(gpu::GPUFuncOp kernel);

  GridOp grid;
  ImplicitLocOpBuilder builder;
  /// The body that a device runs.
  Block &code;
  bool setsErrno;
  Captures captures;
  IRMapping values;
};

} // namespace

/// Refuses what needs the host.
static WalkResult checkInKernel(Operation *op) {
  // The copy of a tile has the only vectors: wide loads.
  if (isa<LLVM::InsertElementOp, LLVM::LoadOp, LLVM::ZeroOp, scf::IfOp>(op) &&
      op->getParentOfType<GridOp>().getSharedBytes())
    return WalkResult::advance();
  bool isAllowed =
      isa<DoOp, LoadOp, StoreOp, LocalOp, RequireOp, AssumeOp, CutOp, SyncOp,
          scf::IfOp, scf::ForOp, scf::WhileOp>(op) ||
      findMathFunction(op) ||
      (op->getNumRegions() == 0 && isMemoryEffectFree(op));
  if (auto loop = dyn_cast<DoOp>(op))
    isAllowed = !loop.getParallel();
  if (!isAllowed ||
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<VectorType>))
    return op->emitOpError("cannot run in a kernel");
  return WalkResult::advance();
}

LogicalResult KernelOutliner::check() {
  if (grid.getRanges())
    return grid.emitError("a loop under 'spread' runs on threads, and so needs "
                          "the target 'mpi' or 'cpu'");
  return success(llvm::none_of(code, [](Operation &root) {
    return !isAnnouncement(root) && root.walk(checkInKernel).wasInterrupted();
  }));
}

/// Whether the private variables of `grid` leave room in 128 registers.
static bool needsFewRegisters(GridOp grid) {
  constexpr int64_t maxBytes = 72 * sizeof(int32_t);
  int64_t bytes = 0;
  grid.getGroupRegion().walk([&](LocalOp local) {
    bytes +=
        llvm::product_of(local.getShape()) * local.getType().getElementBytes();
  });
  return bytes <= maxBytes;
}

gpu::GPUFuncOp KernelOutliner::createKernel() {
  auto host = grid->getParentOfType<ModuleOp>();
  auto kernels = host.lookupSymbol<gpu::GPUModuleOp>(kernelModuleName);
  if (!kernels) {
    builder.setInsertionPointToEnd(host.getBody());
    kernels = gpu::GPUModuleOp::create(builder, kernelModuleName);
  }
  // Every back end's assembler takes such a name.
  std::string name = llvm::formatv(
      "{0}_kernel{1}", grid->getParentOfType<FunctionOpInterface>().getName(),
      kernels.getBody()->getOperations().size());
  std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
  name.insert(0, "nu_");

  Type i64 = builder.getI64Type();
  SmallVector<Type> types;
  for (size_t buffer = 0; buffer < captures.bases.size() + setsErrno; ++buffer)
    types.append(
        {builder.getType<LLVM::LLVMPointerType>(globalMemorySpace), i64});
  types.append(captures.scalars.size() + maxGridRank, i64);
  builder.setInsertionPointToEnd(kernels.getBody());
  auto kernel =
      gpu::GPUFuncOp::create(builder, name, builder.getFunctionType(types, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                  builder.getUnitAttr());
  SmallVector<int32_t> sizes(llvm::reverse(grid.getGroupSizes()));
  sizes.resize(maxGridRank, 1);
  kernel.setKnownBlockSize(ArrayRef(sizes));
  // While one group waits at a barrier, another should have work.
  if (grid.getSharedBytes() && needsFewRegisters(grid))
    kernel->setAttr(placeholders::fewRegisters, builder.getUnitAttr());
  // These let loads pass the stores before them.
  for (auto [buffer, base] : llvm::enumerate(captures.bases)) {
    if (!grid.getApart())
      break;
    kernel.setArgAttr(2 * buffer, LLVM::LLVMDialect::getNoAliasAttrName(),
                      builder.getUnitAttr());
    if (findAnnouncements<WritesOp>(grid, base).empty())
      kernel.setArgAttr(2 * buffer, LLVM::LLVMDialect::getReadonlyAttrName(),
                        builder.getUnitAttr());
  }
  return kernel;
}

void KernelOutliner::mapArguments(Block &entry) {
  unsigned next = 0;
  for (Value base : captures.bases) {
    Value memory = entry.getArgument(next++);
    Value offset = entry.getArgument(next++);
    values.map(base, LLVM::GEPOp::create(builder, memory.getType(),
                                         builder.getI8Type(), memory,
                                         ValueRange(offset)));
  }
  captures.map(builder, entry.getArguments().drop_front(next + 2 * setsErrno),
               values);
}

/// Tells whether the work-item lies within the extents, unless all are to run.
Value KernelOutliner::mapIndices(gpu::GPUFuncOp kernel) {
  Type type = builder.getIndexType();
  size_t rank = grid.getExtents().size();
  Value isInside;
  for (size_t axis = 0; axis < rank; ++axis) {
    auto dimension = static_cast<gpu::Dimension>(axis);
    size_t position = rank - 1 - axis;
    Value group = gpu::BlockIdOp::create(builder, dimension);
    Value firstGroup =
        kernel.getArgument(kernel.getNumArguments() - maxGridRank + axis);
    group = arith::AddIOp::create(builder, group,
                                  castInteger(builder, firstGroup, type));
    Value first = arith::MulIOp::create(
        builder, group,
        createInteger(builder, type, grid.getGroupSizes()[position]));
    Value item = gpu::ThreadIdOp::create(builder, dimension);
    if (grid.getSharedBytes()) {
      values.map(code.getArgument(position), first);
      values.map(code.getArgument(rank + position), item);
      continue;
    }
    Value own = arith::AddIOp::create(builder, first, item);
    values.map(code.getArgument(position), own);
    Value fits =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::slt, own,
                              values.lookup(grid.getExtents()[position]));
    isInside = isInside ? arith::AndIOp::create(builder, isInside, fits) : fits;
  }
  return isInside;
}

/// Restates what the grid has in the host's terms.
static void adaptToDevice(Operation *op) {
  if (auto address = dyn_cast<LLVM::GEPOp>(op))
    address.getResult().setType(address.getBase().getType());
  if (isa<SyncOp>(op)) {
    OpBuilder builder(op);
    gpu::BarrierOp::create(builder, op->getLoc());
    op->erase();
  }
}

FailureOr<KernelArguments> KernelOutliner::outline() {
  if (failed(check()) || failed(captures.find(code)))
    return failure();
  gpu::GPUFuncOp kernel = createKernel();
  Block &entry = kernel.front();
  builder.setInsertionPointToStart(&entry);
  mapArguments(entry);
  Value isInside = mapIndices(kernel);
  builder.setInsertionPoint(gpu::ReturnOp::create(builder));
  if (isInside)
    builder.setInsertionPointToStart(
        scf::IfOp::create(builder, isInside, /*withElseRegion=*/false)
            .thenBlock());
  else
    values.map(code.getArguments().back(),
               addGroupMemory(kernel, grid.getSharedBytesAttr().getInt()));
  for (Operation &op : code)
    if (!isAnnouncement(op))
      builder.clone(op, values)->walk(adaptToDevice);
  if (setsErrno)
    reportErrors(entry, entry.getArgument(2 * captures.bases.size()));
  return KernelArguments{captures.bases.takeVector(),
                         captures.scalars.takeVector(), setsErrno,
                         countGroupMemoryBytes(kernel)};
}

FailureOr<KernelArguments> nu::outlineKernel(GridOp grid) {
  return KernelOutliner(grid).outline();
}
