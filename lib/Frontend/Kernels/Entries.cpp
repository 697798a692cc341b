//===- Entries.cpp - The code around a body, on threads and devices -------===//

#include "Kernel.h"

#include "Kernels.h"
#include "Nu/Dialect/Markers.h"
#include "Nu/Frontend/LowerKernels.h"
#include "Nu/Target/Placeholders.h"

#include "llvm/Transforms/Utils/Cloning.h"

namespace llvm::nu {

namespace placeholders = mlir::nu::placeholders;

namespace {
/// Builds a function that runs a kernel's work-items.
class EntryBuilder {
public:
  EntryBuilder(const Kernel &kernel, bool stopsAtGroupBarriers)
      : builder(kernel.body->getContext()), kernel(kernel),
        resumable(makeResumable(kernel, stopsAtGroupBarriers)) {}

  /// Starts the function, and places the builder before its return.
  Function &start(Type *result, ArrayRef<Type *> parameters);
  void bind(Value *input, Value *value) { values[input] = value; }
  /// The same, for the 64 bits that hold a scalar.
  void bindBits(Value *input, Value *bits);
  Value *lookUp(Value *input) const {
    return isa<ConstantData>(input) ? input : values.at(input);
  }
  /// The position of `ids` among `extents`, with x the fastest.
  Value *linearize(const Extents &ids, const Extents &extents);
  Value *getGlobalId(const Extents &group, const Extents &local, unsigned axis);
  /// It starts with the barrier at which the work-item waits, or zero once that
  /// has ended.
  Value *getFrame(Value *frames, const Extents &local);
  /// Runs a work-item from `barrier` on, if `isDue`. `stopsAt` emits what
  /// follows if it reaches another.
  void runItem(const Extents &group, const Extents &local, Value *groupMemory,
               Value *frame, Value *barrier, Value *isDue,
               function_ref<void(Value *)> stopsAt);
  Entry finish();

  IRBuilder<> builder;
  const Kernel &kernel;
  Resumable resumable;

private:
  Function *function = nullptr;
  DenseMap<Value *, Value *> values;
};
} // namespace

Function &EntryBuilder::start(Type *result, ArrayRef<Type *> parameters) {
  function = Function::Create(
      FunctionType::get(result, parameters, /*isVarArg=*/false),
      GlobalValue::InternalLinkage,
      kernel.site->getFunction()->getName() + ".kernel",
      kernel.body->getParent());
  builder.SetInsertPoint(
      BasicBlock::Create(builder.getContext(), "", function));
  builder.SetInsertPoint(
      result->isVoidTy() ? builder.CreateRetVoid()
                         : builder.CreateRet(Constant::getNullValue(result)));
  return *function;
}

void EntryBuilder::bindBits(Value *input, Value *bits) {
  Type *type = input->getType();
  bind(input, builder.CreateBitCast(
                  builder.CreateTrunc(
                      bits, builder.getIntNTy(type->getScalarSizeInBits())),
                  type));
}

Value *EntryBuilder::linearize(const Extents &ids, const Extents &extents) {
  Value *position = ids[axes - 1];
  for (unsigned axis = axes - 1; axis-- > 0;)
    position = builder.CreateNSWAdd(
        builder.CreateNSWMul(position, lookUp(extents[axis])), ids[axis]);
  return position;
}

Value *EntryBuilder::getGlobalId(const Extents &group, const Extents &local,
                                 unsigned axis) {
  return builder.CreateNSWAdd(
      builder.CreateNSWMul(group[axis], lookUp(kernel.groupSize[axis])),
      local[axis]);
}

Value *EntryBuilder::getFrame(Value *frames, const Extents &local) {
  return builder.CreateInBoundsPtrAdd(
      frames, builder.CreateNSWMul(linearize(local, kernel.groupSize),
                                   builder.getInt64(resumable.frameBytes)));
}

void EntryBuilder::runItem(const Extents &group, const Extents &local,
                           Value *groupMemory, Value *frame, Value *barrier,
                           Value *isDue, function_ref<void(Value *)> stopsAt) {
  SmallVector<Value *> ids;
  for (unsigned axis = 0; axis < axes; ++axis)
    ids.push_back(getGlobalId(group, local, axis));
  append_range(ids, concat<Value *const>(local, group));
  SmallVector<Value *> arguments = kernel.getArguments(
      ids, groupMemory, std::bind_front(&EntryBuilder::lookUp, this));
  if (resumable.barriers.empty()) {
    arguments.append(
        {PoisonValue::get(builder.getPtrTy()), builder.getInt32(0)});
    builder.CreateCall(resumable.step, arguments);
    return;
  }

  arguments.append({frame, barrier});
  createIf(builder, isDue, [&] {
    Value *next = builder.CreateCall(resumable.step, arguments);
    builder.CreateStore(next, frame);
    createIf(builder, builder.CreateIsNotNull(next), [&] { stopsAt(next); });
  });
}

Entry EntryBuilder::finish() {
  for (User *call : to_vector(resumable.step->users())) {
    InlineFunctionInfo info;
    InlineFunction(*cast<CallBase>(call), info, /*MergeAttributes=*/false,
                   /*CalleeAAR=*/nullptr, /*InsertLifetime=*/false);
  }
  resumable.step->eraseFromParent();
  hoistAllocas(*function);
  return {function, resumable.frameBytes};
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

/// Emits loops over the work-items of `group` that lie in the grid.
static void forEachItem(EntryBuilder &entry, const Extents &group,
                        function_ref<void(const Extents &)> emit) {
  IRBuilder<> &builder = entry.builder;
  Extents local, counts;
  local.fill(builder.getInt64(0));
  for (unsigned axis = 0; axis < axes; ++axis) {
    counts[axis] = entry.lookUp(entry.kernel.groupSize[axis]);
    if (!entry.kernel.hasBarrier)
      counts[axis] = builder.CreateBinaryIntrinsic(
          Intrinsic::smin, counts[axis],
          builder.CreateSub(entry.lookUp(entry.kernel.grid[axis]),
                            entry.getGlobalId(group, local, axis)));
  }
  createLoop(builder, counts[2], [&](Value *z) {
    createLoop(builder, counts[1], [&](Value *y) {
      createLoop(builder, counts[0], [&](Value *x) { emit({x, y, z}); });
    });
  });
}

/// Emits the stretches of a group that go on from `barrier`. Each has loops of
/// its own, which hold only its code. Gives the barrier that they reach.
static Value *runStretches(EntryBuilder &entry, const Extents &group,
                           Value *groupMemory, Value *frames, Value *barrier) {
  IRBuilder<> &builder = entry.builder;
  Type *number = barrier->getType();
  Value *reached = builder.CreateAlloca(number), *zero = builder.getInt32(0);
  builder.CreateStore(zero, reached);
  // Work-items may wait at different global barriers, and all go on. Negating
  // their numbers tells them from those that arrive in this round.
  Value *isGlobal =
      builder.CreateAnd(builder.CreateIsNotNull(barrier),
                        builder.CreateIsNull(builder.CreateAnd(barrier, 1)));
  if (entry.kernel.hasGlobalBarrier)
    createIf(builder, isGlobal, [&] {
      forEachItem(entry, group, [&](const Extents &local) {
        Value *frame = entry.getFrame(frames, local);
        builder.CreateStore(
            builder.CreateNeg(builder.CreateLoad(number, frame)), frame);
      });
    });

  SmallVector<unsigned> starts = entry.resumable.barriers;
  starts.push_back(0);
  for (unsigned start : starts) {
    bool isAfterGlobal = start && start % 2 == 0;
    Value *own = builder.getInt32(start);
    auto runItem = [&](const Extents &local) {
      Value *frame = entry.getFrame(frames, local);
      Value *isDue = start ? builder.CreateICmpEQ(
                                 builder.CreateLoad(number, frame),
                                 isAfterGlobal ? builder.CreateNeg(own) : own)
                           : builder.getTrue();
      entry.runItem(group, local, groupMemory, frame, own, isDue,
                    [&](Value *next) { builder.CreateStore(next, reached); });
    };
    createIf(builder,
             isAfterGlobal ? isGlobal : builder.CreateICmpEQ(barrier, own),
             [&] { forEachItem(entry, group, runItem); });
  }
  return builder.CreateLoad(number, reached);
}

Entry buildGroupFunction(const Kernel &kernel) {
  EntryBuilder entry(kernel, /*stopsAtGroupBarriers=*/true);
  IRBuilder<> &builder = entry.builder;
  Type *pointer = builder.getPtrTy(), *word = builder.getInt64Ty(),
       *number = builder.getInt32Ty();
  Function &function =
      entry.start(number, {pointer, pointer, pointer, pointer, number});
  Value *groupMemory = function.getArg(2), *frames = function.getArg(3),
        *barrier = function.getArg(4);
  function.addFnAttrs(AttrBuilder(function.getContext(),
                                  kernel.body->getAttributes().getFnAttrs()));
  function.addFnAttr(compiledAttribute);
  for (unsigned position : {2, 3})
    function.addParamAttr(position, Attribute::NoAlias);

  // The arrays follow the scalars.
  auto load = [&](Type *type, unsigned list, uint64_t position) {
    return builder.CreateLoad(type, builder.CreateConstGEP1_64(
                                        word, function.getArg(list), position));
  };
  uint64_t position = 0;
  for (Value *scalar : kernel.getScalars())
    entry.bindBits(scalar, load(word, 0, position++));
  for (Argument *array : kernel.getArrays())
    entry.bind(kernel.getInput(*array), load(pointer, 0, position++));
  Extents group{load(word, 1, 0), load(word, 1, 1), load(word, 1, 2)};

  Value *reached = runStretches(entry, group, groupMemory, frames, barrier);
  builder.GetInsertPoint()->setOperand(0, reached);
  Entry result = entry.finish();
  runPasses(function, "mem2reg,simplifycfg");
  return result;
}

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

/// Has what is computed from a cast to the plain address space use its operand.
static void removeCast(AddrSpaceCastInst &cast) {
  Value *source = cast.getPointerOperand();
  SetVector<Value *> derived;
  derived.insert(&cast);
  for (size_t next = 0; next < derived.size(); ++next) {
    derived[next]->mutateType(source->getType());
    for (User *user : derived[next]->users())
      if (isa<GetElementPtrInst, SelectInst>(user))
        derived.insert(user);
  }
  cast.replaceAllUsesWith(source);
  cast.eraseFromParent();
}

static std::string getDeviceName(CallInst &call) {
  if (std::optional<mlir::nu::MathFunction> function = findMathFunction(call))
    return (function->isExact
                ? function->getIntrinsic()
                : (placeholders::mathPrefix + function->name).str()) +
           (call.getType()->isFloatTy() ? ".f32" : ".f64");
  return (getCalleeName(call) == markers::barrier
              ? StringRef(placeholders::barrier)
              : getCalleeName(call))
      .str();
}

static void moveToDevice(Function &function, Module &device) {
  for (AddrSpaceCastInst *cast : collect<AddrSpaceCastInst>(function))
    removeCast(*cast);
  // PoCL needs loops that have one entry.
  runPasses(function, "simplifycfg,lower-switch,fix-irreducible,adce");
  function.removeFromParent();
  function.setName(
      formatv("nu_kernel{0}", count_if(device, [](Function &other) {
                return !other.isDeclaration();
              })));
  function.setLinkage(GlobalValue::ExternalLinkage);
  function.setDSOLocal(false);
  device.getFunctionList().push_back(&function);
  for (CallInst *call : collect<CallInst>(function)) {
    auto *type = call->getType()->isVoidTy()
                     ? FunctionType::get(call->getType(), /*isVarArg=*/false)
                     : call->getFunctionType();
    call->setCalledFunction(
        device.getOrInsertFunction(getDeviceName(*call), type));
    call->setAttributes({});
  }
  for (Instruction &inst : instructions(function))
    inst.dropUnknownNonDebugMetadata(
        {LLVMContext::MD_loop, LLVMContext::MD_tbaa});
}

static void describeKernel(Function &function, const Kernel &kernel) {
  int64_t items = 1;
  for (Value *size : kernel.groupSize)
    items *= isa<ConstantInt>(size) ? cast<ConstantInt>(size)->getSExtValue()
                                    : mlir::nu::maxGroupSize;
  function.addFnAttr(placeholders::groupItems,
                     std::to_string(std::min(items, mlir::nu::maxGroupSize)));
  function.addFnAttr(placeholders::location, kernel.getLocation());
}

Entry buildDeviceKernel(const Kernel &kernel, Module &device) {
  EntryBuilder entry(kernel, /*stopsAtGroupBarriers=*/false);
  IRBuilder<> &builder = entry.builder;
  Type *word = builder.getInt64Ty();
  SmallVector<Argument *> arrays = kernel.getArrays();
  SetVector<Value *> scalars = kernel.getScalars();
  // Work-group memory does not outlive a launch.
  bool isSplit = kernel.hasGlobalBarrier,
       hasGroupMemory = kernel.groupMemoryBytes && !isSplit;

  SmallVector<Type *> types;
  for (size_t buffer = 0; buffer < arrays.size() + isSplit; ++buffer)
    types.append({builder.getPtrTy(mlir::nu::globalMemorySpace), word});
  types.append(scalars.size() + isSplit + axes, word);
  types.append(hasGroupMemory, builder.getPtrTy(mlir::nu::groupMemorySpace));
  Function &function = entry.start(builder.getVoidTy(), types);
  describeKernel(function, kernel);

  Argument *next = function.arg_begin();
  auto takeBuffer = [&] {
    Value *memory = next++;
    return builder.CreateAddrSpaceCast(builder.CreatePtrAdd(memory, next++),
                                       builder.getPtrTy());
  };
  for (Argument *array : arrays) {
    // These let a GPU read through its cache for constant data.
    if (kernel.images.contains(kernel.getInput(*array)))
      for (Attribute::AttrKind kind : {Attribute::NoAlias, Attribute::ReadOnly})
        next->addAttr(kind);
    entry.bind(kernel.getInput(*array), takeBuffer());
  }
  Value *saved = isSplit ? takeBuffer() : nullptr;
  for (Value *scalar : scalars)
    entry.bindBits(scalar, next++);
  Value *status = isSplit ? next++ : nullptr;
  Extents group, local;
  for (unsigned axis = 0; axis < axes; ++axis) {
    group[axis] = builder.CreateAdd(createCall(builder, placeholders::groupId,
                                               word, builder.getInt32(axis)),
                                    next++);
    local[axis] = createCall(builder, placeholders::localId, word,
                             builder.getInt32(axis));
  }
  Value *groupMemory =
      hasGroupMemory ? builder.CreateAddrSpaceCast(next++, builder.getPtrTy())
                     : PoisonValue::get(builder.getPtrTy());

  if (isSplit) {
    Value *blockBytes = builder.getInt64(entry.resumable.frameBytes);
    for (Value *size : kernel.groupSize)
      blockBytes = builder.CreateMul(blockBytes, entry.lookUp(size));
    blockBytes = builder.CreateAdd(blockBytes,
                                   builder.getInt64(kernel.groupMemoryBytes));
    groupMemory = builder.CreatePtrAdd(
        saved, builder.CreateAdd(
                   builder.CreateMul(entry.linearize(group, kernel.groups),
                                     blockBytes),
                   builder.getInt64(NuStatusBytes)));
    Value *frame = entry.getFrame(
        builder.CreatePtrAdd(groupMemory,
                             builder.getInt64(kernel.groupMemoryBytes)),
        local);
    // The status counts the launches. Each work-item goes on from its own
    // barrier.
    Value *isFirst = builder.CreateIsNull(status);
    Value *barrier =
        builder.CreateSelect(isFirst, builder.getInt32(0),
                             builder.CreateLoad(builder.getInt32Ty(), frame));
    entry.runItem(group, local, groupMemory, frame, barrier,
                  builder.CreateOr(isFirst, builder.CreateIsNotNull(barrier)),
                  [&](Value *) {
                    builder.CreateStore(
                        builder.CreateAdd(status, builder.getInt64(1)), saved);
                  });
  } else {
    Value *isInside = builder.getTrue();
    for (unsigned axis = 0; axis < axes && !kernel.hasBarrier; ++axis)
      isInside = builder.CreateAnd(
          builder.CreateICmpSLT(entry.getGlobalId(group, local, axis),
                                entry.lookUp(kernel.grid[axis])),
          isInside);
    createIf(builder, isInside, [&] {
      entry.runItem(group, local, groupMemory, nullptr, nullptr, nullptr,
                    nullptr);
    });
  }
  Entry result = entry.finish();
  moveToDevice(function, device);
  return result;
}

} // namespace llvm::nu
