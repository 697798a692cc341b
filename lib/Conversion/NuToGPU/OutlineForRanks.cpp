//===- OutlineForRanks.cpp - From a grid to a host function ---------------===//
//
// Every rank runs the same executable, so a kernel for its threads is one of
// the program's own functions. It goes through the lowering for the CPU.
//
//===----------------------------------------------------------------------===//

#include "Common/Builders.h"
#include "Nu/Conversion/Kernels.h"
#include "NuToGPU/Grids.h"

using namespace mlir;
using namespace mlir::nu;

/// Adds a function before that of `grid`, and points `builder` at its body.
static LLVM::LLVMFuncOp createFunction(ImplicitLocOpBuilder &builder,
                                       GridOp grid, StringRef suffix,
                                       ArrayRef<Type> parameters) {
  auto parent = grid->getParentOfType<FunctionOpInterface>();
  // The grid's own location may name the parent's debug scope.
  Location loc = builder.getUnknownLoc();
  if (auto line = grid.getLoc()->findInstanceOf<FileLineColLoc>())
    loc = line;
  OpBuilder detached(grid.getContext());
  auto function = LLVM::LLVMFuncOp::create(
      detached, loc, (parent.getName() + suffix).str(),
      LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(),
                                  parameters),
      LLVM::Linkage::Internal);
  SymbolTable(parent->getParentOp()).insert(function, parent->getIterator());
  builder.setLoc(loc);
  builder.setInsertionPointToStart(function.addEntryBlock(detached));
  builder.setInsertionPoint(LLVM::ReturnOp::create(builder, ValueRange()));
  return function;
}

/// It takes the bases, the scalars, and a range of the groups.
static LLVM::LLVMFuncOp createKernel(GridOp grid, const Captures &captures) {
  ImplicitLocOpBuilder builder(grid.getLoc(), grid.getContext());
  Type i64 = builder.getI64Type();
  size_t baseCount = captures.bases.size();
  SmallVector<Type> types(baseCount, builder.getType<LLVM::LLVMPointerType>());
  types.append(captures.scalars.size() + 2, i64);
  LLVM::LLVMFuncOp kernel = createFunction(builder, grid, ".kernel", types);
  kernel.setNoInline(true);
  for (size_t base = 0; base < baseCount && grid.getApart(); ++base)
    kernel.setArgAttr(base, LLVM::LLVMDialect::getNoAliasAttrName(),
                      builder.getUnitAttr());

  IRMapping values;
  values.map(captures.bases, kernel.getArguments().take_front(baseCount));
  captures.map(builder, kernel.getArguments().drop_front(baseCount), values);
  SmallVector<ScratchOp> scratch = collect<ScratchOp>(kernel);
  for (ScratchOp block : scratch)
    createCall(builder, "__nu_check_scratch", Type(), block.getResult());
  auto getIndex = [&](Value group) {
    Type index = builder.getIndexType();
    return builder.createOrFold<arith::MinSIOp>(
        builder.createOrFold<arith::MulIOp>(
            castInteger(builder, group, index),
            createInteger(builder, index, grid.getGroupSizes()[0])),
        values.lookup(grid.getExtents()[0]));
  };
  Value begin = getIndex(kernel.getArguments().end()[-2]);
  Value end = getIndex(kernel.getArguments().back());
  runOnThreads(cast<GridOp>(builder.clone(*grid, values)), begin, end);
  for (ScratchOp block : scratch)
    ReleaseOp::create(builder, block);
  return kernel;
}

/// Unpacks the parameters that runtime/Device/Abi.h lays down, for `kernel`.
static void createEntry(GridOp grid, LLVM::LLVMFuncOp kernel,
                        const KernelArguments &taken) {
  ImplicitLocOpBuilder builder(grid.getLoc(), grid.getContext());
  Type i64 = builder.getI64Type(),
       pointer = builder.getType<LLVM::LLVMPointerType>();
  LLVM::LLVMFuncOp entry =
      createFunction(builder, grid, ".entry", {pointer, i64, i64});
  entry->setAttr(rankKernelAttrName, builder.getUnitAttr());
  int32_t next = 0;
  auto load = [&](Type type) -> Value {
    return LLVM::LoadOp::create(builder, type,
                                LLVM::GEPOp::create(builder, pointer, i64,
                                                    entry.getArgument(0),
                                                    LLVM::GEPArg(next++)));
  };
  SmallVector<Value> arguments;
  while (arguments.size() < taken.bases.size()) {
    Value block = load(pointer);
    arguments.push_back(LLVM::GEPOp::create(
        builder, pointer, builder.getI8Type(), block, ValueRange(load(i64))));
  }
  next += 2 * taken.setsErrno;
  while (arguments.size() < taken.bases.size() + taken.scalars.size())
    arguments.push_back(load(i64));
  llvm::append_range(arguments, entry.getArguments().drop_front());
  LLVM::CallOp::create(builder, kernel, arguments);
}

FailureOr<KernelArguments> nu::outlineForRanks(GridOp grid,
                                               OpBuilder withoutRanks) {
  Captures captures(grid);
  if (failed(captures.findForRanks()))
    return failure();
  LLVM::LLVMFuncOp kernel = createKernel(grid, captures);
  KernelArguments taken{captures.bases.takeVector(),
                        captures.scalars.takeVector(), contains<LibmOp>(grid)};
  createEntry(grid, kernel, taken);

  ImplicitLocOpBuilder builder(grid.getLoc(), withoutRanks);
  Type i64 = builder.getI64Type();
  SmallVector<Value> arguments = taken.bases;
  for (Value scalar : taken.scalars)
    arguments.push_back(packScalar(builder, scalar));
  // There are no more groups than work-items.
  arguments.append({createInteger(builder, i64, 0),
                    castInteger(builder, grid.getExtents()[0], i64)});
  LLVM::CallOp::create(builder, kernel, arguments);
  return taken;
}
