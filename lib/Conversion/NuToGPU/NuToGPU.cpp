//===- NuToGPU.cpp - Launches and transfers -------------------------------===//
//
// The functions called here are declared in runtime/Device/Abi.h, apart from
// `__nu_can_offload`, which is in runtime/Runtime.h.
//
//===----------------------------------------------------------------------===//

#include "Common/Builders.h"
#include "Device/Abi.h"
#include "Nu/Conversion/Kernels.h"
#include "Nu/Conversion/Passes.h"
#include "NuToGPU/Grids.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::nu {
#define GEN_PASS_DEF_NUTOGPUPASS
#include "Nu/Conversion/Passes.h.inc"
} // namespace mlir::nu

using namespace mlir;
using namespace mlir::nu;

static Value createWord(ImplicitLocOpBuilder &builder, int64_t value) {
  return createInteger(builder, builder.getI64Type(), value);
}

static Value toWord(ImplicitLocOpBuilder &builder, Value integer) {
  return castInteger(builder, integer, builder.getI64Type());
}

/// Puts `words`, each a pointer or an `i64`, on the stack.
static Value createRecord(ImplicitLocOpBuilder &builder,
                          ArrayRef<Value> words) {
  Type i64 = builder.getI64Type();
  ViewOp view = placeOnStack(LocalOp::create(
      builder, "record", i64, std::max<int64_t>(std::ssize(words), 1)));
  Value record = view.getBase();
  view.erase();
  for (auto [position, word] : llvm::enumerate(words))
    LLVM::StoreOp::create(
        builder, word,
        LLVM::GEPOp::create(builder, record.getType(), i64, record,
                            LLVM::GEPArg(static_cast<int32_t>(position))));
  return record;
}

static Value getDeviceCode(ImplicitLocOpBuilder &builder) {
  auto module = builder.getBlock()->getParent()->getParentOfType<ModuleOp>();
  auto code = module.lookupSymbol<LLVM::GlobalOp>(deviceCodeName);
  if (!code) {
    auto top = OpBuilder::atBlockBegin(module.getBody());
    code = LLVM::GlobalOp::create(top, module.getLoc(), top.getI8Type(),
                                  /*isConstant=*/false, LLVM::Linkage::External,
                                  deviceCodeName, Attribute());
  }
  return LLVM::AddressOfOp::create(builder, code);
}

/// Calls a function that answers with zero or one.
static Value createTest(ImplicitLocOpBuilder &builder, StringRef name,
                        ValueRange arguments) {
  return castInteger(builder,
                     createCall(builder, name, builder.getI64Type(), arguments),
                     builder.getI1Type());
}

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

/// Appends a `NuInterval` that covers `ops`, which are for the fields of one
/// base.
template <typename Op>
static void appendInterval(ImplicitLocOpBuilder &builder, ArrayRef<Op> ops,
                           SmallVectorImpl<Value> &words) {
  Value zero = createWord(builder, 0);
  Value begin = zero;
  Value end = zero;
  auto isEmpty = [&](Value first, Value last) {
    return builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sge, first,
                                               last);
  };
  for (Op op : ops) {
    Value first = toWord(builder, op.getBegin());
    Value last = toWord(builder, op.getEnd());
    Value isFirst = isEmpty(begin, end);
    Value addsNothing = isEmpty(first, last);
    auto widen = [&](Value old, Value added, Value both) {
      return builder.createOrFold<arith::SelectOp>(
          isFirst, added,
          builder.createOrFold<arith::SelectOp>(addsNothing, old, both));
    };
    begin = widen(begin, first, arith::MinSIOp::create(builder, begin, first));
    end = widen(end, last, arith::MaxSIOp::create(builder, end, last));
  }
  words.append({begin, end});
}

/// Appends the bytes of the first slice of groups, and the step to the next.
template <typename Op>
static void appendSlice(ImplicitLocOpBuilder &builder, ArrayRef<Op> ops,
                        int64_t groupSize, SmallVectorImpl<Value> &words) {
  Value zero = createWord(builder, 0);
  if (ops.empty() ||
      llvm::any_of(ops, [](Op op) { return op.getSlice().empty(); }))
    return words.append(3, zero);
  auto get = [&](Op op, unsigned part) {
    return toWord(builder, op.getSlice()[part]);
  };
  Value begin = get(ops[0], 0), end = get(ops[0], 1), step = get(ops[0], 2);
  for (Op op : ops.drop_front()) {
    begin = arith::MinSIOp::create(builder, begin, get(op, 0));
    end = arith::MaxSIOp::create(builder, end, get(op, 1));
    Value agrees = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                         step, get(op, 2));
    step = arith::SelectOp::create(builder, agrees, step, zero);
  }
  Value reach =
      arith::MulIOp::create(builder, step, createWord(builder, groupSize - 1));
  words.append(
      {arith::AddIOp::create(builder, begin,
                             arith::MinSIOp::create(builder, reach, zero)),
       arith::AddIOp::create(builder, end,
                             arith::MaxSIOp::create(builder, reach, zero)),
       arith::AddIOp::create(builder, reach, step)});
}

/// Appends a `NuAccess`.
template <typename Op>
static void appendAccess(ImplicitLocOpBuilder &builder, GridOp grid,
                         ArrayRef<Op> ops, SmallVectorImpl<Value> &words) {
  appendInterval<Op>(builder, ops, words);
  appendSlice<Op>(builder, ops, grid.getGroupSizes()[0], words);
}

/// Their address and their count.
static std::pair<Value, Value> createBuffers(ImplicitLocOpBuilder &builder,
                                             GridOp grid, ArrayRef<Value> bases,
                                             bool setsErrno) {
  SmallVector<Value> words;
  SmallVector<ReadsOp> farReads;
  for (Value base : bases) {
    words.push_back(base);
    SmallVector<WritesOp> writes = findAnnouncements<WritesOp>(grid, base);
    SmallVector<ReadsOp> reads;
    for (ReadsOp op : findAnnouncements<ReadsOp>(grid, base))
      (op.getFar() ? farReads : reads).push_back(op);
    appendAccess<ReadsOp>(builder, grid, reads, words);
    appendAccess<WritesOp>(builder, grid, writes, words);
    Value flags = createWord(builder, 0);
    if (writes.size() == 1)
      flags = builder.createOrFold<arith::SelectOp>(
          writes[0].getWhole(), createWord(builder, NuBufferOverwritten),
          flags);
    words.push_back(flags);
  }
  assert(words.size() * sizeof(int64_t) == bases.size() * sizeof(NuBuffer));
  if (setsErrno) {
    words.append(offsetof(NuBuffer, flags) / sizeof(int64_t),
                 createWord(builder, 0));
    words.push_back(createWord(builder, NuBufferErrors));
  }
  for (ReadsOp op : farReads) {
    words.push_back(op.getBase());
    appendAccess<ReadsOp>(builder, grid, op, words);
    appendAccess<WritesOp>(builder, grid, {}, words);
    words.push_back(createWord(builder, NuBufferMoreReads));
  }
  return {
      createRecord(builder, words),
      createWord(builder, static_cast<int64_t>(words.size() * sizeof(int64_t) /
                                               sizeof(NuBuffer)))};
}

static Value createScalars(ImplicitLocOpBuilder &builder,
                           ArrayRef<Value> scalars) {
  SmallVector<Value> words;
  for (Value scalar : scalars)
    words.append(
        {packScalar(builder, scalar), createWord(builder, sizeof(int64_t))});
  return createRecord(builder, words);
}

/// Replaces `grid` with a launch of the module's kernel `number`.
static void launch(GridOp grid, const KernelArguments &taken, int64_t number) {
  const auto &[bases, scalars, setsErrno, groupMemoryBytes] = taken;

  ImplicitLocOpBuilder builder(grid.getLoc(), grid);
  SmallVector<Value> groups, sizes;
  for (auto [extent, size] : llvm::reverse(
           llvm::zip_equal(grid.getExtents(), grid.getGroupSizes()))) {
    sizes.push_back(createWord(builder, size));
    groups.push_back(builder.createOrFold<arith::CeilDivSIOp>(
        toWord(builder, extent), sizes.back()));
  }
  groups.resize(maxGridRank, createWord(builder, 1));
  sizes.resize(maxGridRank, createWord(builder, 1));

  SmallVector<Value> words{getDeviceCode(builder), createWord(builder, number),
                           createWord(builder, NuChosenDevices)};
  words.append(groups);
  words.append(sizes);
  auto [buffers, bufferCount] = createBuffers(builder, grid, bases, setsErrno);
  words.append({createWord(builder, groupMemoryBytes),
                /*splitDimension=*/
                createWord(builder, std::ssize(grid.getGroupSizes()) - 1),
                buffers, bufferCount, createScalars(builder, scalars),
                createWord(builder, std::ssize(scalars)),
                toWord(builder, grid.getWork())});
  assert(words.size() * sizeof(int64_t) == sizeof(NuLaunch));
  createCall(builder, "__nu_device_launch", Type(),
             createRecord(builder, words));
  grid.erase();
}

/// Makes `grid` run only if there is a device. Returns a builder for what is to
/// run if there is none.
static OpBuilder branchOnDevice(GridOp grid) {
  ImplicitLocOpBuilder builder(grid.getLoc(), grid);
  auto branch = scf::IfOp::create(
      builder, createTest(builder, "__nu_has_device", getDeviceCode(builder)),
      /*withElseRegion=*/true);
  grid->moveBefore(branch.thenYield());
  return branch.getElseBodyBuilder();
}

//===----------------------------------------------------------------------===//
// The host's accesses, and the guard
//===----------------------------------------------------------------------===//

static void announceWrites(ImplicitLocOpBuilder &builder, WritesOp op) {
  Value begin = toWord(builder, op.getBegin());
  Value end = toWord(builder, op.getEnd());
  if (!matchPattern(op.getWhole(), m_Zero()))
    createCall(
        builder, "__nu_host_overwrites", Type(),
        {op.getBase(), begin,
         builder.createOrFold<arith::SelectOp>(op.getWhole(), end, begin)});
  if (!matchPattern(op.getWhole(), m_One()))
    createCall(builder, "__nu_host_writes", Type(), {op.getBase(), begin, end});
}

static void askWhetherItRepays(RepaysOp op, bool fallsBackToThreads) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  SmallVector<Value> words;
  for (Operation &use : *op.getBody())
    words.append({use.getOperand(0), toWord(builder, use.getOperand(1)),
                  toWord(builder, use.getOperand(2)),
                  createWord(builder, isa<WritesOp>(use))});
  Value estimate = createRecord(
      builder,
      {fallsBackToThreads ? getDeviceCode(builder) : createWord(builder, 0),
       toWord(builder, op.getFills()), toWord(builder, op.getCycles()),
       toWord(builder, op.getLaunches()), createRecord(builder, words),
       createWord(builder, llvm::range_size(*op.getBody()))});
  op.replaceAllUsesWith(createTest(builder, "__nu_repays", estimate));
  op.erase();
}

static bool usesFastMath(ModuleOp module) {
  WalkResult result = module.walk([](arith::ArithFastMathInterface op) {
    arith::FastMathFlagsAttr flags = op.getFastMathFlagsAttr();
    return flags && bitEnumContainsAll(flags.getValue(),
                                       arith::FastMathFlags::afn)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return result.wasInterrupted();
}

static void lowerService(Operation *op, bool isFastMath) {
  if (!isa<ReadsOp, WritesOp, WriteBackOp, CanOffloadOp, CanCopyOp>(op))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto getBytes = [&](auto typed) {
    return SmallVector<Value>{typed.getBase(),
                              toWord(builder, typed.getBegin()),
                              toWord(builder, typed.getEnd())};
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](ReadsOp reads) {
        createCall(builder, "__nu_host_reads", Type(), getBytes(reads));
      })
      .Case([&](WritesOp writes) { announceWrites(builder, writes); })
      .Case([&](WriteBackOp all) {
        createCall(builder,
                   all.getResident() ? "__nu_write_back_resident"
                                     : "__nu_write_back",
                   Type(), {});
      })
      .Case([&](CanOffloadOp test) {
        test.replaceAllUsesWith(createTest(builder, "__nu_can_offload",
                                           {toWord(builder, test.getPays()),
                                            createWord(builder, isFastMath)}));
      })
      .Case([&](CanCopyOp test) {
        test.replaceAllUsesWith(
            createTest(builder, "__nu_can_copy", getBytes(test)));
      });
  op->erase();
}

namespace {
struct NuToGPU : nu::impl::NuToGPUPassBase<NuToGPU> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, gpu::GPUDialect, LLVM::LLVMDialect,
                    scf::SCFDialect>();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(checkPlaces(module)))
      return signalPassFailure();
    for (auto [number, grid] : llvm::enumerate(collect<GridOp>(module))) {
      if (fallsBackToThreads && !isForRanks)
        runOnThreads(cast<GridOp>(branchOnDevice(grid).clone(*grid)));
      FailureOr<KernelArguments> taken =
          isForRanks ? outlineForRanks(grid, branchOnDevice(grid))
                     : outlineKernel(grid);
      if (failed(taken))
        return signalPassFailure();
      launch(grid, taken.value_or(KernelArguments()),
             static_cast<int64_t>(number));
    }
    module.walk([&](RepaysOp op) {
      askWhetherItRepays(op, fallsBackToThreads || isForRanks);
    });
    bool isFastMath = usesFastMath(module);
    module.walk([&](Operation *op) { lowerService(op, isFastMath); });
  }

  static LogicalResult checkPlaces(ModuleOp module) {
    for (StringRef name : {kernelModuleName, deviceCodeName})
      if (Operation *taken = module.lookupSymbol(name))
        return taken->emitError("the name '") << name << "' is Nu's own";
    for (GridOp grid : collect<GridOp>(module)) {
      auto function = grid->getParentOfType<FunctionOpInterface>();
      if (!function || function->getParentOp() != module ||
          grid->getParentOfType<GridOp>())
        return grid.emitOpError("must be in a function of the host");
    }
    return success();
  }
};
} // namespace
