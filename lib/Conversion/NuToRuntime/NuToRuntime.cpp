//===- NuToRuntime.cpp - Parallel nests and other services ----------------===//
//
// The functions called here are declared in runtime/Runtime.h.
//
//===----------------------------------------------------------------------===//

#include "Common/Builders.h"
#include "Nu/Conversion/Passes.h"
#include "Nu/Dialect/GuardOps.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/xxhash.h"

namespace mlir::nu {
#define GEN_PASS_DEF_NUTORUNTIMEPASS
#include "Nu/Conversion/Passes.h.inc"
} // namespace mlir::nu

using namespace mlir;
using namespace mlir::nu;

namespace {

/// Moves a parallel loop into a function `(captures, begin, end, thread)` that
/// runs the iterations numbered from `begin` up to `end`.
class Outliner {
public:
  Outliner(DoOp loop, const LLVMTypeConverter &converter)
      : loop(loop), converter(converter), builder(loop.getLoc(), loop),
        i64(builder.getI64Type()),
        pointer(builder.getType<LLVM::LLVMPointerType>()) {}

  LogicalResult outline(SymbolTable &symbols);

private:
  LLVM::LLVMFuncOp createTask(SymbolTable &symbols);
  void moveLoopInto(Block &entry);
  LogicalResult findCaptures(Region &body);
  void loadCaptures(Region &body);
  void keepPointersApart(LLVM::LLVMFuncOp task, SymbolTable &symbols);
  Value storeCaptures();
  Value createIterationCount();
  Value getField(Value record, int32_t position) {
    return LLVM::GEPOp::create(builder, pointer, recordType, record,
                               ArrayRef<LLVM::GEPArg>{0, position});
  }
  Value convert(Value value, Type type) {
    if (value.getType() == type)
      return value;
    return UnrealizedConversionCastOp::create(builder, type, value)
        .getResult(0);
  }

  DoOp loop;
  const LLVMTypeConverter &converter;
  ImplicitLocOpBuilder builder;
  Type i64, pointer;
  SmallVector<Value> captures;
  LLVM::LLVMStructType recordType;
};

} // namespace

LLVM::LLVMFuncOp Outliner::createTask(SymbolTable &symbols) {
  auto parent = loop->getParentOfType<FunctionOpInterface>();
  // The loop's own location may name the parent's debug scope.
  Location loc = builder.getUnknownLoc();
  if (auto line = loop.getLoc()->findInstanceOf<FileLineColLoc>())
    loc = line;
  OpBuilder detached(loop.getContext());
  auto task = LLVM::LLVMFuncOp::create(
      detached, loc, (parent.getName() + ".parallel").str(),
      LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(),
                                  {pointer, i64, i64, i64}),
      LLVM::Linkage::Internal);
  // Short nests call the task directly; a second copy would only cost time.
  task.setNoInline(true);
  if (auto function = dyn_cast<LLVM::LLVMFuncOp>(*parent)) {
    task.setTargetCpuAttr(function.getTargetCpuAttr());
    task.setTuneCpuAttr(function.getTuneCpuAttr());
    task.setTargetFeaturesAttr(function.getTargetFeaturesAttr());
  }
  task.addEntryBlock(detached);
  symbols.insert(task, parent->getIterator());
  return task;
}

void Outliner::moveLoopInto(Block &entry) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(&entry);
  Value thread =
      castInteger(builder, entry.getArgument(3), builder.getIndexType());
  loop.walk([&](ThreadIdOp id) {
    id.replaceAllUsesWith(thread);
    id.erase();
  });
  for (auto alloca : llvm::to_vector(loop.getOps<LLVM::AllocaOp>())) {
    if (!matchPattern(alloca.getArraySize(), m_Constant()))
      continue;
    Operation *size = builder.clone(*alloca.getArraySize().getDefiningOp());
    alloca.getArraySizeMutable().set(size->getResult(0));
    alloca->moveAfter(size);
  }

  auto chunk = DoOp::create(builder, entry.getArgument(1), entry.getArgument(2),
                            createInteger(builder, i64, 1), loop.getLabel());
  LLVM::ReturnOp::create(builder, ValueRange());

  // The product may overflow even though the index does not.
  builder.setInsertionPointToStart(chunk.getBody());
  auto flags = Stepping(builder, loop).hasUnitStride()
                   ? arith::IntegerOverflowFlags::nsw
                   : arith::IntegerOverflowFlags::none;
  Value step = castInteger(builder, loop.getSteps()[0], i64);
  Value first = castInteger(builder, loop.getLowerBounds()[0], i64);
  Value index = arith::AddIOp::create(
      builder, first,
      builder.createOrFold<arith::MulIOp>(chunk.getIndex(), step), flags);
  loop.getIndex().replaceAllUsesWith(
      castInteger(builder, index, loop.getIndex().getType()));
  chunk.getBody()->getOperations().splice(chunk.getBody()->end(),
                                          loop.getBody()->getOperations());
}

/// Copies the constants that `body` uses into it, and lists the other values.
LogicalResult Outliner::findCaptures(Region &body) {
  SetVector<Value> outside;
  body.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (!body.isAncestor(operand.getParentRegion()))
        outside.insert(operand);
  });
  auto top = OpBuilder::atBlockBegin(&body.front());
  SmallVector<Type> fields;
  for (Value value : outside) {
    if (matchPattern(value, m_Constant())) {
      Value copy = top.clone(*value.getDefiningOp())->getResult(0);
      replaceAllUsesInRegionWith(value, copy, body);
      continue;
    }
    captures.push_back(value);
    fields.push_back(converter.convertType(value.getType()));
    if (!fields.back())
      return loop.emitOpError("cannot pass a ")
             << value.getType() << " to its threads";
  }
  recordType = LLVM::LLVMStructType::getLiteral(loop.getContext(), fields);
  return success();
}

void Outliner::loadCaptures(Region &body) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(&body.front());
  for (auto [position, value] : llvm::enumerate(captures)) {
    Value copy = LLVM::LoadOp::create(builder, recordType.getBody()[position],
                                      getField(body.getArgument(0), position));
    replaceAllUsesInRegionWith(value, convert(copy, value.getType()), body);
  }
}

/// Whether what is written through `pointer` is reached through no other.
static bool isExclusive(Value pointer) {
  auto argument = dyn_cast<BlockArgument>(pointer);
  if (!argument)
    return pointer.getDefiningOp<ScratchOp>();
  auto function =
      dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return function && argument.getOwner()->isEntryBlock() &&
         function.getArgAttr(argument.getArgNumber(),
                             LLVM::LLVMDialect::getNoAliasAttrName());
}

/// LLVM knows nothing of pointers that come from a record, so the task passes
/// them on to a function whose arguments say that they are apart.
void Outliner::keepPointersApart(LLVM::LLVMFuncOp task, SymbolTable &symbols) {
  Block &entry = task.front();
  SmallVector<Value> passed(entry.getArguments());
  for (auto [load, value] : llvm::zip(entry.getOps<LLVM::LoadOp>(), captures))
    if (isExclusive(value))
      passed.push_back(load);
  if (passed.size() == entry.getNumArguments())
    return;

  LLVM::LLVMFuncOp inner = task.cloneWithoutRegions();
  inner.setNoInline(false);
  inner.setAlwaysInline(true);
  inner.setFunctionType(LLVM::LLVMFunctionType::get(
      task.getFunctionType().getReturnType(),
      llvm::to_vector(ValueRange(passed).getTypes())));
  symbols.insert(inner, task->getIterator());
  inner.getBody().takeBody(task.getBody());

  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(task.addEntryBlock(builder));
  SmallVector<Value> arguments(task.getArguments());
  for (Value load : llvm::drop_begin(passed, arguments.size())) {
    Operation *field = load.getDefiningOp()->getOperand(0).getDefiningOp();
    field->moveBefore(builder.getBlock(), builder.getInsertionPoint());
    field->setOperand(0, task.getArgument(0));
    load.getDefiningOp()->moveAfter(field);
    load.replaceAllUsesWith(entry.addArgument(pointer, load.getLoc()));
    inner.setArgAttr(arguments.size(), LLVM::LLVMDialect::getNoAliasAttrName(),
                     builder.getUnitAttr());
    arguments.push_back(load);
  }
  LLVM::CallOp::create(builder, inner, arguments);
  LLVM::ReturnOp::create(builder, ValueRange());
}

Value Outliner::storeCaptures() {
  Value record = createAlloca(getEntryBlock(loop), loop.getLoc(), recordType,
                              /*alignment=*/0);
  for (auto [position, value] : llvm::enumerate(captures)) {
    Value field = convert(value, recordType.getBody()[position]);
    LLVM::StoreOp::create(builder, field, getField(record, position));
  }
  return record;
}

Value Outliner::createIterationCount() {
  Stepping stepping(builder, loop);
  Value first = loop.getLowerBounds()[0];
  Value distance = stepping.getDistance(first);
  Value count =
      builder.createOrFold<arith::CeilDivUIOp>(distance, stepping.getStride());
  if (count.getType().isIndex())
    count = castInteger(builder, count, i64);
  else if (count.getType() != i64)
    count = arith::ExtUIOp::create(builder, i64, count);
  Value entered = stepping.isInside(first);
  return arith::SelectOp::create(builder, entered, count,
                                 createInteger(builder, i64, 0));
}

LogicalResult Outliner::outline(SymbolTable &symbols) {
  LLVM::LLVMFuncOp task = createTask(symbols);
  moveLoopInto(task.front());
  if (failed(findCaptures(task.getBody())))
    return failure();
  loadCaptures(task.getBody());
  keepPointersApart(task, symbols);

  constexpr int64_t unknownWork = std::numeric_limits<int64_t>::max();
  createCall(builder, "__nu_parallel", Type(),
             {LLVM::AddressOfOp::create(builder, task), storeCaptures(),
              createIterationCount(),
              loop.getWork() ? castInteger(builder, loop.getWork(), i64)
                             : createInteger(builder, i64, unknownWork)});
  loop.erase();
  return success();
}

/// The address of `words`, each of which ends in a zero.
static Value createWords(ImplicitLocOpBuilder &builder, Operation *user,
                         ArrayAttr words) {
  std::string text;
  for (StringRef word : words.getAsValueRange<StringAttr>())
    (text += word) += '\0';
  std::string name = llvm::formatv("nu.words.{0:x-}", llvm::xxh3_64bits(text));
  auto module = user->getParentOfType<ModuleOp>();
  if (!module.lookupSymbol(name)) {
    auto top = OpBuilder::atBlockBegin(module.getBody());
    LLVM::GlobalOp::create(
        top, top.getUnknownLoc(),
        LLVM::LLVMArrayType::get(top.getI8Type(), text.size()),
        /*isConstant=*/true, LLVM::Linkage::Private, name,
        top.getStringAttr(text));
  }
  return LLVM::AddressOfOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(), name);
}

/// Lowers `op` if it is a service of the runtime.
static void lowerService(Operation *op) {
  if (!isa<ScratchOp, ReleaseOp, ThreadCountOp, ThreadIdOp, ProbeOp,
           CountFallbackOp, ExplainFallbackOp, AvoidsOp>(op))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Type i64 = builder.getI64Type(), index = builder.getIndexType();
  Value result =
      TypeSwitch<Operation *, Value>(op)
          .Case([&](ScratchOp scratch) {
            return createCall(builder, "__nu_scratch", scratch.getType(),
                              castInteger(builder, scratch.getBytes(), i64));
          })
          .Case([&](ReleaseOp release) {
            return createCall(builder, "__nu_release", Type(),
                              release.getScratch());
          })
          .Case([&](ThreadCountOp) {
            return castInteger(
                builder, createCall(builder, "__nu_thread_count", i64, {}),
                index);
          })
          .Case([&](ThreadIdOp) { return createInteger(builder, index, 0); })
          .Case([&](ProbeOp) {
            return createCall(builder, "__nu_probe", Type(), op->getOperands());
          })
          .Case([&](ExplainFallbackOp explain) {
            return createCall(builder, "__nu_explain_fallback", Type(),
                              {createWords(builder, op, explain.getWords()),
                               explain.getReason(), explain.getOther()});
          })
          .Case([&](AvoidsOp avoids) -> Value {
            return arith::TruncIOp::create(
                builder, avoids.getType(),
                createCall(builder, "__nu_avoids", i64,
                           {avoids.getEffects(), avoids.getLow(),
                            avoids.getHigh(),
                            createInteger(builder, i64, avoids.getWritten())}));
          })
          .Case([&](CountFallbackOp) {
            return createCall(builder, "__nu_count_fallback", Type(), {});
          });
  if (result)
    op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

namespace {
struct NuToRuntime : nu::impl::NuToRuntimePassBase<NuToRuntime> {
  void runOnOperation() override {
    // Parallel nests inside these stay on their thread, and keep its id.
    SmallVector<DoOp> outermost;
    getOperation().walk<WalkOrder::PreOrder>([&](DoOp loop) {
      if (!loop.getParallel())
        return WalkResult::advance();
      outermost.push_back(loop);
      return WalkResult::skip();
    });

    LLVMTypeConverter converter(&getContext());
    for (DoOp loop : outermost) {
      splitLevels(loop);
      SymbolTable symbols(SymbolTable::getNearestSymbolTable(loop));
      if (failed(Outliner(loop, converter).outline(symbols)))
        return signalPassFailure();
    }
    getOperation().walk(lowerService);
  }
};
} // namespace
