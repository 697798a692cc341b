//===- Launch.cpp - The host's side of a launch ---------------------------===//
//
// The records and functions here are those of runtime/Kernels.h.
//
//===----------------------------------------------------------------------===//

#include "Ranges.h"

#include "Kernels.h"
#include "Nu/Frontend/LowerKernels.h"

#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

namespace llvm::nu {

using Words = SmallVector<Value *>;

/// Puts `words`, each a pointer or an `i64`, on the stack.
static Value *createRecord(IRBuilder<> &builder, ArrayRef<Value *> words) {
  Type *word = builder.getInt64Ty();
  Value *record = builder.CreateAlloca(ArrayType::get(word, words.size()));
  for (auto [position, value] : enumerate(words))
    builder.CreateStore(value,
                        builder.CreateConstGEP1_64(word, record, position));
  return record;
}

static Value *createGrid(IRBuilder<> &builder, const Kernel &kernel,
                         Entry entry, bool hasArrays) {
  Words values;
  for (Value *scalar : kernel.getScalars())
    values.push_back(builder.CreateZExt(
        builder.CreateBitCast(
            scalar,
            builder.getIntNTy(scalar->getType()->getScalarSizeInBits())),
        builder.getInt64Ty()));
  if (hasArrays)
    for (Argument *array : kernel.getArrays())
      values.push_back(kernel.getInput(*array));

  Words words{builder.CreateGlobalString(kernel.getLocation())};
  append_range(words, concat<Value *const>(kernel.groups, kernel.groupSize));
  words.append({builder.getInt64(kernel.groupMemoryBytes),
                builder.getInt64(entry.frameBytes),
                builder.getInt64(kernel.hasGlobalBarrier),
                createRecord(builder, values),
                builder.getInt64(values.size())});
  assert(words.size() * sizeof(int64_t) == sizeof(NuGrid));
  return createRecord(builder, words);
}

namespace {
/// Further than any address lies from another.
constexpr int64_t far = int64_t{1} << 60;

/// The bytes from `begin` up to `end`.
struct Hull {
  explicit Hull(Number any) : begin(any.with(far)), end(any.with(-far)) {}

  void add(Value *condition, Number first, Number last) {
    begin = begin.min(first.max(begin.with(-far))).ifElse(condition, begin);
    end = end.max(last.min(end.with(far))).ifElse(condition, end);
  }

  Number begin, end;
};

/// What a launch may do to one array.
struct Reach {
  explicit Reach(Number any)
      : reads(any), writes(any), certain(any), filled(any) {}

  void add(const Access &access, const Range &offsets);

  Hull reads, writes, certain;
  /// A stretch without gaps that is certainly written.
  Hull filled;
  bool isBounded = true;
};
} // namespace

void Reach::add(const Access &access, const Range &offsets) {
  IRBuilder<> &builder = *offsets.low.builder;
  Value *happens = offsets.low <= offsets.high,
        *isCertain = builder.CreateAnd(happens, offsets.isExact);
  Number bytes = offsets.low.with(static_cast<int64_t>(access.bytes)),
         end = offsets.high + bytes;
  isBounded &= offsets.hasLow && offsets.hasHigh;
  certain.add(isCertain, offsets.low, end);
  if (!isa<StoreInst>(access.inst))
    reads.add(happens, offsets.low, end);
  if (!isa<LoadInst>(access.inst))
    writes.add(happens, offsets.low, end);
  if (isa<StoreInst>(access.inst)) {
    Value *fills = builder.CreateAnd(isCertain, offsets.gap <= bytes);
    filled.begin = offsets.low.ifElse(fills, filled.begin);
    filled.end = end.ifElse(fills, filled.end);
  }
}

static Reach findReach(const Kernel &kernel, Argument &array, Ranges &ranges) {
  Reach reach(ranges.getConstant(0));
  for (const Access &access : kernel.accesses)
    if (is_contained(access.arrays, &array))
      reach.add(access, ranges.getOffsets(access));
  return reach;
}

/// A `NuInterval` for the variable or the allocation that `pointer` is in.
static std::array<Value *, 2> findObject(IRBuilder<> &builder, Value *pointer) {
  Module &module = *builder.GetInsertBlock()->getModule();
  TargetLibraryInfoImpl functions(module.getTargetTriple());
  TargetLibraryInfo library(functions);
  ObjectSizeOpts options;
  options.EvalMode = ObjectSizeOpts::Mode::ExactUnderlyingSizeAndOffset;
  SizeOffsetValue object =
      ObjectSizeOffsetEvaluator(module.getDataLayout(), &library,
                                module.getContext(), options)
          .compute(pointer);
  if (!object.bothKnown())
    return {builder.getInt64(0), builder.getInt64(0)};
  return {builder.CreateNeg(object.Offset),
          builder.CreateSub(object.Size, object.Offset)};
}

/// Appends a `NuArray`.
static void appendArray(IRBuilder<> &builder, Kernel &kernel, Argument &array,
                        Ranges &ranges, Words &words) {
  Value *base = kernel.getInput(array), *zero = builder.getInt64(0);
  std::array<Value *, 2> object = findObject(builder, base);
  Value *declared = kernel.declaredBytes.lookup_or(base, zero);
  Reach reach = findReach(kernel, array, ranges);
  // Reading the indices costs a pass over them, so it is the last resort.
  std::optional<Ranges> scanning;
  if (!reach.isBounded && object[1] == zero && declared == zero)
    reach = findReach(kernel, array, scanning.emplace(kernel, base));

  std::string name = kernel.names.lookup(base);
  words.append(
      {base, builder.CreateGlobalString(name.empty() ? "array" : name)});
  for (const Hull &hull : {reach.reads, reach.writes, reach.certain})
    for (Number bound : {hull.begin, hull.end})
      words.push_back(builder.CreateTrunc(bound.value, builder.getInt64Ty()));
  append_range(words, object);
  Value *isOverwritten =
      builder.CreateAnd(reach.filled.begin <= reach.writes.begin,
                        reach.writes.end <= reach.filled.end);
  int64_t flags = reach.isBounded ? 0 : NuArrayUnbounded;
  words.append({zero, declared,
                builder.CreateSelect(
                    isOverwritten, builder.getInt64(flags | NuArrayOverwritten),
                    builder.getInt64(flags))});
}

static Value *createArrays(Kernel &kernel) {
  Ranges ranges(kernel);
  IRBuilder<> builder(kernel.site);
  Words words;
  for (Argument *array : kernel.getArrays())
    appendArray(builder, kernel, *array, ranges, words);
  assert(words.size() * sizeof(int64_t) ==
         kernel.getArrays().size() * sizeof(NuArray));
  return createRecord(builder, words);
}

/// Moves the blocks from `start` up to `end` into a function. So the host's own
/// has one call for a launch, past which arrays can stay on the device.
static CallInst *extract(BasicBlock *start, BasicBlock *end) {
  SetVector<BasicBlock *> blocks;
  blocks.insert(start);
  for (size_t next = 0; next < blocks.size(); ++next)
    blocks.insert_range(
        make_filter_range(successors(blocks[next]),
                          [&](BasicBlock *block) { return block != end; }));
  Function &host = *start->getParent();
  Function *launch = CodeExtractor(blocks.getArrayRef(), /*DT=*/nullptr,
                                   /*AggregateArgs=*/false, /*BFI=*/nullptr,
                                   /*BPI=*/nullptr, /*AC=*/nullptr,
                                   /*AllowVarArgs=*/false, /*AllowAlloca=*/true,
                                   /*AllocationBlock=*/nullptr, "launch")
                         .extractCodeRegion(CodeExtractorAnalysisCache(host));
  launch->addFnAttr(compiledAttribute);
  simplify(*launch);
  return cast<CallInst>(launch->user_back());
}

static void requireGroupSize(IRBuilder<> &builder, const Kernel &kernel) {
  Value *most = builder.getInt64(mlir::nu::maxGroupSize),
        *items = builder.getInt64(1), *fits = builder.getTrue();
  for (Value *size : kernel.groupSize) {
    items = builder.CreateMul(items, size);
    for (Value *count : {size, items})
      fits = builder.CreateAnd(builder.CreateICmpSLE(count, most), fits);
  }
  kernel.require(builder, fits,
                 formatv("has more than {0} work-items in a group",
                         mlir::nu::maxGroupSize));
}

/// Whether a device would round and flush as the caller does.
static Value *createHasDeviceModes(IRBuilder<> &builder, const Kernel &kernel) {
  if (!kernel.usesReals)
    return builder.getTrue();
  return builder.CreateIsNotNull(
      createCall(builder, "__nu_can_offload", builder.getInt64Ty(),
                 {builder.getInt64(1), builder.getInt64(kernel.isFastMath)}));
}

CallInst *emitLaunch(Kernel &kernel, Entry onThreads, Entry onDevice,
                     Constant *deviceCode, int64_t number) {
  Value *arrays = onDevice.function ? createArrays(kernel) : nullptr;
  IRBuilder<> builder(kernel.site);
  Instruction *forThreads = kernel.site, *forDevice = kernel.site;
  requireGroupSize(builder, kernel);
  if (onThreads.function && onDevice.function) {
    Value *hasDevice = builder.CreateIsNotNull(createCall(
        builder, "__nu_has_device", builder.getInt64Ty(), deviceCode));
    SplitBlockAndInsertIfThenElse(
        builder.CreateAnd(hasDevice, createHasDeviceModes(builder, kernel)),
        kernel.site->getIterator(), &forDevice, &forThreads);
  } else if (onDevice.function) {
    kernel.require(
        builder, createHasDeviceModes(builder, kernel),
        "is launched under a rounding or flush mode that devices "
        "lack\nnote: add 'cpu' to --nu-target, to run it on threads");
  }
  if (onThreads.function) {
    builder.SetInsertPoint(forThreads);
    if (kernel.announcesLoads)
      createCall(builder, "__nu_write_back_resident", builder.getVoidTy(), {});
    createCall(builder, "__nu_run_kernel", builder.getVoidTy(),
               {createGrid(builder, kernel, onThreads, /*hasArrays=*/true),
                onThreads.function});
  }
  if (onDevice.function) {
    builder.SetInsertPoint(forDevice);
    createCall(builder, "__nu_call_kernel", builder.getVoidTy(),
               {createGrid(builder, kernel, onDevice, /*hasArrays=*/false),
                deviceCode, builder.getInt64(number), kernel.device, arrays,
                builder.getInt64(kernel.getArrays().size())});
  }
  BasicBlock *end = kernel.site->getParent()->splitBasicBlock(kernel.site);
  kernel.site->eraseFromParent();
  return extract(kernel.start, end);
}

} // namespace llvm::nu
