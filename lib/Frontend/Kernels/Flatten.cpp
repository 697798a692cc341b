//===- Flatten.cpp - A kernel as one function that a device can run -------===//

#include "Kernel.h"

#include "../PreparedFunction.h"
#include "../Probes.h"

#include "Nu/Dialect/DeviceOps.h"
#include "Nu/Dialect/Markers.h"
#include "Nu/Target/Devices.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

namespace llvm::nu {

constexpr unsigned maxInstructions = 200'000;
constexpr uint64_t maxPrivateBytes = 16 << 10;

static std::string quote(const Function &function) {
  const DISubprogram *source = function.getSubprogram();
  std::string name =
      source ? source->getName().str() : demangle(function.getName());
  // The C library renames some of its functions.
  StringRef plain = name;
  return ("'" +
          (plain.starts_with("__isoc") ? plain.rsplit('_').second : plain) +
          "'")
      .str();
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

namespace {
class Inliner {
public:
  Inliner(Function &body, SmallPtrSetImpl<Function *> &inlined,
          Refusals &refusals)
      : body(body), inlined(inlined), refusals(refusals) {}

  LogicalResult run();

private:
  LogicalResult inlineCall(CallBase &call);
  LogicalResult checkRecursion(Function &function,
                               SetVector<Function *> &active);

  Function &body;
  SmallPtrSetImpl<Function *> &inlined;
  Refusals &refusals;
  SmallPtrSet<Function *, 8> checked;
  uint64_t size = 0;
};
} // namespace

/// The function that `call` can be replaced with, or null.
static Function *getDefinition(CallBase &call) {
  Function *callee = call.getCalledFunction();
  return callee && !callee->isDeclaration() && !callee->isInterposable()
             ? callee
             : nullptr;
}

LogicalResult Inliner::checkRecursion(Function &function,
                                      SetVector<Function *> &active) {
  if (!checked.insert(&function).second)
    return success();
  active.insert(&function);
  for (CallBase *call : collect<CallBase>(function)) {
    Function *callee = getDefinition(*call);
    if (callee && active.contains(callee))
      return refusals.add(*call, "a kernel cannot call " + quote(*callee) +
                                     " recursively; write a loop");
    if (callee && failed(checkRecursion(*callee, active)))
      return failure();
  }
  active.pop_back();
  return success();
}

LogicalResult Inliner::inlineCall(CallBase &call) {
  Function &callee = *call.getCalledFunction();
  inlined.insert(&callee);
  SetVector<Function *> active;
  if (failed(checkRecursion(callee, active)))
    return failure();
  if ((size += callee.getInstructionCount()) > maxInstructions)
    return refusals.add(
        call,
        formatv("a kernel has at most {0} instructions, with all that it calls",
                maxInstructions));
  if (callee.hasFnAttribute(Attribute::StrictFP))
    return refusals.add(call, "a kernel cannot use strict floating point");
  InlineFunctionInfo info;
  InlineResult result = isInlineViable(callee);
  if (result.isSuccess())
    result = InlineFunction(call, info);
  if (result.isSuccess())
    return success();
  return refusals.add(call, "a kernel cannot call " + quote(callee) + ": " +
                                result.getFailureReason());
}

LogicalResult Inliner::run() {
  for (;;) {
    // Nothing in a kernel throws.
    for (InvokeInst *invoke : collect<InvokeInst>(body))
      changeToCall(invoke);
    removeUnreachableBlocks(body);
    SmallVector<CallBase *> calls =
        filter_to_vector(collect<CallBase>(body),
                         [](CallBase *call) { return getDefinition(*call); });
    if (calls.empty())
      return success();
    for (CallBase *call : calls)
      if (failed(inlineCall(*call)))
        return failure();
  }
}

//===----------------------------------------------------------------------===//
// Markers
//===----------------------------------------------------------------------===//

/// Without barriers, the work-items past the grid's end need not run.
static void bindIds(Kernel &kernel) {
  kernel.hasGlobalBarrier =
      !findCalls(*kernel.body, markers::globalBarrier).empty();
  kernel.hasBarrier = kernel.hasGlobalBarrier ||
                      !findCalls(*kernel.body, markers::barrier).empty();
  IRBuilder<> host(kernel.site);
  if (kernel.hasBarrier)
    for (unsigned axis = 0; axis < axes; ++axis)
      kernel.grid[axis] =
          host.CreateMul(kernel.groups[axis], kernel.groupSize[axis]);

  const Extents sizes[] = {kernel.grid, kernel.groupSize, kernel.groups};
  for (auto [position, name] : enumerate(itemFunctions)) {
    bool isId = position < std::size(sizes);
    for (CallInst *call : findCalls(*kernel.body, name)) {
      IRBuilder<> builder(call);
      Value *asked = builder.CreateSExtOrTrunc(call->getArgOperand(0),
                                               builder.getInt32Ty());
      Value *answer = builder.getInt64(!isId);
      for (unsigned axis = 0; axis < axes; ++axis)
        answer = builder.CreateSelect(
            builder.CreateICmpEQ(asked, builder.getInt32(axis)),
            isId ? kernel.getId(static_cast<Id>(position), axis)
                 : kernel.addInput(sizes[position - std::size(sizes)][axis]),
            answer);
      call->replaceAllUsesWith(
          builder.CreateSExtOrTrunc(answer, call->getType()));
      call->eraseFromParent();
    }
  }
}

static uint64_t countBytes(const AllocaInst &variable) {
  return variable.getAllocationSize(variable.getDataLayout())
      .value_or(TypeSize::getZero());
}

static void bindMemoryClasses(Kernel &kernel) {
  auto placeInGroup = [&](Value &address, const AllocaInst &variable) {
    // Under `-ftrivial-auto-var-init`, each work-item would clear it.
    for (Instruction *inst : collect<Instruction>(*kernel.body))
      if (inst->hasMetadata(LLVMContext::MD_annotation) &&
          inst->mayWriteToMemory() &&
          getUnderlyingObject(inst->getOperand(isa<StoreInst>(inst))) ==
              &address)
        inst->eraseFromParent();
    IRBuilder<> builder(&*kernel.body->front().getFirstInsertionPt());
    address.replaceAllUsesWith(builder.CreateInBoundsPtrAdd(
        kernel.getGroupMemory(), builder.getInt64(kernel.groupMemoryBytes)));
    kernel.groupMemoryBytes += alignTo(countBytes(variable), maxAlignment);
  };
  for (AllocaInst *variable : collect<AllocaInst>(*kernel.body))
    if (findMarkerOn(*variable, markers::local))
      placeInGroup(*variable, *variable);

  // A team may use those that are declared before it.
  for (Argument &parameter : kernel.body->args()) {
    auto *variable = dyn_cast_or_null<AllocaInst>(kernel.getInput(parameter));
    if (variable && findMarkerOn(*variable, markers::local)) {
      placeInGroup(parameter, *variable);
    } else if (variable && findMarkerOn(*variable, markers::privateToItem)) {
      IRBuilder<> builder(&*kernel.body->front().getFirstInsertionPt());
      Instruction *copy = builder.Insert(variable->clone());
      copy->setDebugLoc({});
      parameter.replaceAllUsesWith(copy);
      builder.CreateMemCpy(copy, variable->getAlign(), &parameter,
                           variable->getAlign(), countBytes(*variable));
    }
  }
}

/// Erases the markers that are done with, and makes conditions `llvm.assume`.
static LogicalResult readMarkers(Kernel &kernel, Refusals &refusals) {
  for (CallInst *call : collect<CallInst>(*kernel.body)) {
    StringRef name = getCalleeName(*call), directive;
    if (name == markers::team || name == markers::call)
      return refusals.add(*call, "a kernel cannot launch another");
    if (name == markers::directive || name == markers::innerDirective)
      getConstantStringInfo(call->getArgOperand(0), directive);
    if (!directive.empty() && !directive.starts_with("assume"))
      return refusals.add(*call, "'" + directive.split(' ').first +
                                     "' cannot apply in a kernel or a team, "
                                     "whose loops run as written");
    if (name == markers::assume || directive == "assume") {
      IRBuilder<> builder(call);
      builder.CreateAssumption(
          builder.CreateIsNotNull(call->getArgOperand(call->arg_size() - 1)));
    }
    if (name == markers::barrier || name == markers::globalBarrier) {
      call->setConvergent();
      call->setCannotMerge();
    } else if (name == markers::image || name == markers::extent) {
      call->setOnlyAccessesInaccessibleMemory();
    } else if (name.starts_with("__nu_write_back") ||
               call->isLifetimeStartOrEnd() ||
               isa<NoAliasScopeDeclInst>(call) || !directive.empty() ||
               is_contained({markers::assume, markers::local,
                             markers::privateToItem, markers::cut,
                             markers::end},
                            name)) {
      call->eraseFromParent();
    }
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

static bool isDeviceType(Type *type) {
  if (auto *vector = dyn_cast<FixedVectorType>(type);
      vector && is_contained({2U, 4U}, vector->getNumElements()))
    type = vector->getElementType();
  return type->isVoidTy() || type->isLabelTy() || type->isFloatTy() ||
         type->isDoubleTy() ||
         type == PointerType::getUnqual(type->getContext()) ||
         (type->isIntegerTy() &&
          is_contained({1U, 8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

/// A record that is passed in registers may be a vector, or fill several words.
static void passWideInputsInWords(Kernel &kernel) {
  for (unsigned position = 0; position < kernel.firstId; ++position) {
    Value *input = kernel.inputs[position];
    Type *type = input->getType();
    if (isDeviceType(type) && !type->isVectorTy())
      continue;
    IRBuilder<> host(kernel.site), builder(&kernel.body->front().front());
    Type *word = host.getInt32Ty();
    auto *words = ArrayType::get(
        word, divideCeil(kernel.body->getDataLayout().getTypeAllocSize(type),
                         sizeof(int32_t)));
    Value *sent = host.CreateAlloca(words),
          *received = builder.CreateAlloca(words);
    host.CreateAlignedStore(input, sent, Align::Of<int32_t>());
    for (uint64_t next = 0; next < words->getNumElements(); ++next)
      builder.CreateStore(
          kernel.addInput(host.CreateFreeze(host.CreateLoad(
              word, host.CreateConstGEP1_64(word, sent, next)))),
          builder.CreateConstGEP1_64(word, received, next));
    kernel.body->getArg(position)->replaceAllUsesWith(
        builder.CreateAlignedLoad(type, received, Align::Of<int32_t>()));
  }
}

static void expandIntoLoop(MemIntrinsic &fill) {
  auto *copy = dyn_cast<MemCpyInst>(&fill);
  Align word =
      std::min({fill.getDestAlign().valueOrOne(), Align(8),
                copy ? copy->getSourceAlign().valueOrOne() : Align(8)});
  word = commonAlignment(
      word, uint64_t{1} << std::min(
                computeKnownBits(fill.getLength(), fill.getDataLayout())
                    .countMinTrailingZeros(),
                3U));
  IRBuilder<> builder(&fill);
  Type *type = builder.getIntNTy(8 * word.value());
  // The type of the address shows how far the stores go, if that is known.
  auto *length = dyn_cast<ConstantInt>(fill.getLength());
  Type *words =
      ArrayType::get(type, length ? length->getZExtValue() / word.value() : 0);
  createLoop(
      builder, builder.CreateLShr(fill.getLength(), Log2(word)),
      [&](Value *index) {
        Value *value = nullptr;
        if (copy)
          value = builder.CreateAlignedLoad(
              type,
              builder.CreateInBoundsGEP(type, copy->getRawSource(), index),
              word);
        else
          value = builder.CreateMul(
              builder.CreateZExt(cast<MemSetInst>(fill).getValue(), type),
              ConstantInt::get(type,
                               APInt::getSplat(8 * word.value(), APInt(8, 1))));
        builder.CreateAlignedStore(
            value,
            builder.CreateInBoundsGEP(words, fill.getRawDest(),
                                      {builder.getInt64(0), index}),
            word);
      });
  fill.eraseFromParent();
}

/// Fuses exactly where the host does, and lets no back end decide otherwise.
static void settleArithmetic(Kernel &kernel) {
  Function &body = *kernel.body;
  for (Instruction &inst : instructions(body)) {
    kernel.usesReals |=
        isa<BinaryOperator, CallInst, FPTruncInst, SIToFPInst, UIToFPInst>(
            inst) &&
        inst.getType()->isFPOrFPVectorTy();
    kernel.isFastMath |= isa<FPMathOperator>(inst) && inst.hasApproxFunc();
  }
  kernel.isFastMath |=
      body.getFnAttribute("no-signed-zeros-fp-math").getValueAsBool();
  for (CallInst *call : collect<CallInst>(body)) {
    if (call->getIntrinsicID() != Intrinsic::fmuladd)
      continue;
    IRBuilder<> builder(call);
    Value *a = call->getArgOperand(0), *b = call->getArgOperand(1),
          *c = call->getArgOperand(2);
    call->replaceAllUsesWith(
        hasFusedMultiplyAdd(body)
            ? builder.CreateFMA(a, b, c)
            : builder.CreateFAdd(builder.CreateFMul(a, b), c));
    call->eraseFromParent();
  }
  for (Instruction &inst : instructions(body))
    if (isa<FPMathOperator>(inst))
      inst.copyFastMathFlags(FastMathFlags());
}

static LogicalResult checkCall(CallBase &call, Refusals &refusals) {
  if (call.isInlineAsm())
    return refusals.add(call, "a kernel cannot hold assembly");
  Function *callee = call.getCalledFunction();
  if (!callee)
    return refusals.add(call, "a kernel cannot call through a pointer");
  if (isa<AssumeInst>(call) || mlir::nu::isPortableIntrinsic(*callee) ||
      findMathFunction(call) ||
      is_contained({markers::barrier, markers::globalBarrier, markers::extent,
                    markers::image},
                   callee->getName()))
    return success();
  if (callee->getName() == "__errno_location" ||
      callee->getIntrinsicID() == Intrinsic::threadlocal_address)
    return refusals.add(
        call, "a kernel cannot use a thread-local variable, such as 'errno'");
  if (callee->isIntrinsic())
    return refusals.add(call,
                        "a kernel cannot use '" +
                            Intrinsic::getBaseName(callee->getIntrinsicID())
                                .drop_front(strlen("llvm.")) +
                            "'");
  return refusals.add(
      call, "a kernel cannot call " + quote(*callee) +
                ", only <math.h> and the functions that its file defines");
}

static LogicalResult checkOperations(Function &body, Refusals &refusals) {
  for (CallBase *call : collect<CallBase>(body))
    if (failed(checkCall(*call, refusals)))
      return failure();
  uint64_t privateBytes = 0;
  for (Instruction &inst : instructions(body)) {
    if (auto *variable = dyn_cast<AllocaInst>(&inst)) {
      if (!variable->isStaticAlloca())
        return refusals.add(inst, "an array in a kernel needs a constant size");
      if ((privateBytes += countBytes(*variable)) > maxPrivateBytes)
        return refusals.add(
            *cast<Instruction>(variable->user_back()),
            formatv("a work-item has at most {0} KB of private arrays",
                    maxPrivateBytes >> 10));
    }
    auto *update = dyn_cast<AtomicRMWInst>(&inst);
    if (inst.isAtomic() &&
        !(update && update->getOrdering() == AtomicOrdering::Monotonic))
      return refusals.add(
          inst, "a kernel has no atomics but those of '#pragma nu atomic'");
    SmallVector<Value *> values(inst.operand_values());
    values.push_back(&inst);
    for (Value *value : values)
      if (!isDeviceType(value->getType()))
        return refusals.add(
            inst, formatv("a kernel cannot compute with the type '{0}'",
                          *value->getType()));
  }
  return success();
}

std::optional<mlir::nu::MathFunction> findMathFunction(const CallBase &call) {
  Type *type = call.getType();
  if (!(type->isFloatTy() || type->isDoubleTy()) ||
      any_of(call.args(),
             [&](Value *argument) { return argument->getType() != type; }))
    return std::nullopt;
  StringRef name = getCalleeName(call);
  if (name.consume_front("llvm."))
    name = name.split('.').first;
  else if (type->isFloatTy() && !name.consume_back("f"))
    return std::nullopt;
  return mlir::nu::findMathFunction(name, call.arg_size());
}

LogicalResult flatten(Kernel &kernel, SmallPtrSetImpl<Function *> &inlined,
                      Refusals &refusals) {
  auto sizes = map_to_vector(kernel.groupSize, [](Value *size) {
    return isa<ConstantInt>(size) ? cast<ConstantInt>(size)->getSExtValue() : 1;
  });
  if (std::optional<std::string> fault = mlir::nu::checkGroupSizes(sizes))
    return refusals.add(*kernel.site, *fault);
  passWideInputsInWords(kernel);
  if (failed(Inliner(*kernel.body, inlined, refusals).run()))
    return failure();
  removeProbes(*kernel.body);
  bindIds(kernel);
  bindMemoryClasses(kernel);
  if (failed(readMarkers(kernel, refusals)))
    return failure();
  // Despite `restrict`, other work-items write to the arrays between barriers.
  if (kernel.hasBarrier)
    for (Instruction &inst : instructions(kernel.body))
      inst.setMetadata(LLVMContext::MD_noalias, nullptr);
  simplify(*kernel.body);
  for (MemIntrinsic *fill : collect<MemIntrinsic>(*kernel.body))
    if (!isa<MemMoveInst>(fill))
      expandIntoLoop(*fill);
  widenOddIntegers(*kernel.body);
  settleArithmetic(kernel);
  return checkOperations(*kernel.body, refusals);
}

} // namespace llvm::nu
