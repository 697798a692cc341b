//===- RangeLister.cpp - Code that lists what other code touches ----------===//

#include "RangeLister.h"

#include "../Effects.h"
#include "Library.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

namespace llvm::nu {

using namespace PatternMatch;

RangeLister::Bounds RangeLister::getAll(Type *type) {
  unsigned width = type->getIntegerBitWidth();
  return {getConstant(APInt::getSignedMinValue(width)),
          getConstant(APInt::getSignedMaxValue(width))};
}

RangeLister::Bounds RangeLister::choose(Value *condition, Bounds ifTrue,
                                        Bounds ifFalse) {
  return {builder.CreateSelect(condition, ifTrue.low, ifFalse.low),
          builder.CreateSelect(condition, ifTrue.high, ifFalse.high)};
}

/// What is left of `bounds` once the value has wrapped around to `type`.
RangeLister::Bounds RangeLister::fit(Bounds bounds, Type *type) {
  Bounds all = getAll(type);
  Value *fromBelow = builder.CreateICmpSGE(bounds.low, all.low);
  Value *fromAbove = builder.CreateICmpSLE(bounds.high, all.high);
  return choose(builder.CreateAnd(fromBelow, fromAbove), bounds, all);
}

RangeLister::Bounds RangeLister::unite(Bounds a, Bounds b) {
  return {builder.CreateBinaryIntrinsic(Intrinsic::smin, a.low, b.low),
          builder.CreateBinaryIntrinsic(Intrinsic::smax, a.high, b.high)};
}

RangeLister::Bounds RangeLister::add(Bounds a, Bounds b) {
  return {builder.CreateAdd(a.low, b.low), builder.CreateAdd(a.high, b.high)};
}

RangeLister::Bounds RangeLister::multiply(Bounds a, Bounds b) {
  auto scale = [&](Value *factor) {
    Value *first = builder.CreateMul(a.low, factor);
    Value *second = builder.CreateMul(a.high, factor);
    return unite({first, second}, {second, first});
  };
  Bounds least = scale(b.low);
  return b.low == b.high ? least : unite(least, scale(b.high));
}

/// The values that `counter` has once its loop's test has let it through.
RangeLister::Bounds RangeLister::boundCounter(PHINode &counter) {
  Bounds all = getAll(counter.getType());
  const Loop *loop = loops ? loops->getLoopFor(counter.getParent()) : nullptr;
  CmpPredicate test;
  Value *limit = nullptr;
  BasicBlock *body = nullptr, *exit = nullptr;
  const APInt *step = nullptr;
  if (!loop || loop->getHeader() != counter.getParent() ||
      !loop->isLoopSimplifyForm() ||
      !match(loop->getHeader()->getTerminator(),
             m_Br(m_ICmp(test, m_Specific(&counter), m_Value(limit)), body,
                  exit)) ||
      loop->contains(exit) || ICmpInst::isEquality(test))
    return all;
  Value *next = counter.getIncomingValueForBlock(loop->getLoopLatch());
  bool isStrict = ICmpInst::isStrictPredicate(test);
  bool ascends = ICmpInst::isLT(ICmpInst::getStrictPredicate(test));
  if (!match(next, m_Add(m_Specific(&counter), m_APInt(step))) ||
      step->isNegative() == ascends ||
      !(cast<Instruction>(next)->hasNoSignedWrap() ||
        (isStrict && step->abs().isOne())))
    return all;

  Bounds first =
      getBounds(counter.getIncomingValueForBlock(loop->getLoopPreheader()));
  Bounds last = getBounds(limit);
  Value *areNatural = builder.CreateIsNotNeg(unite(first, last).low);
  Value *gap = getConstant(isStrict);
  Bounds bounds = ascends
                      ? Bounds{first.low, builder.CreateSub(last.high, gap)}
                      : Bounds{builder.CreateAdd(last.low, gap), first.high};
  // A loop that does not run touches nothing, so any order of the ends is
  // right.
  if (ICmpInst::isSigned(test))
    return bounds;
  return ascends ? choose(areNatural, bounds, all) : all;
}

RangeLister::Bounds RangeLister::boundOperation(Instruction &inst) {
  auto get = [&](unsigned operand) {
    return getBounds(inst.getOperand(operand));
  };
  Type *type = inst.getType();
  if (auto *counter = dyn_cast<PHINode>(&inst))
    return boundCounter(*counter);
  if (isa<SelectInst>(inst)) {
    Bounds ifTrue = get(1);
    return unite(ifTrue, get(2));
  }
  if (isa<SExtInst, TruncInst>(inst) &&
      inst.getOperand(0)->getType()->getIntegerBitWidth() <= 64)
    return fit(get(0), type);
  if (isa<ZExtInst>(inst)) {
    Bounds narrow = get(0);
    unsigned width = inst.getOperand(0)->getType()->getIntegerBitWidth();
    return choose(
        builder.CreateIsNotNeg(narrow.low), narrow,
        {getConstant(0), getConstant(APInt::getLowBitsSet(64, width))});
  }
  unsigned opcode = inst.getOpcode();
  if (!is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                    opcode))
    return getAll(type);
  Bounds a = get(0), b = get(1);
  if (opcode == Instruction::Sub)
    b = {builder.CreateNeg(b.high), builder.CreateNeg(b.low)};
  return fit(opcode == Instruction::Mul ? multiply(a, b) : add(a, b), type);
}

/// `integer` has at most 64 bits.
RangeLister::Bounds RangeLister::getBounds(Value *integer) {
  // A value that depends on itself finds this entry.
  if (auto [entry, isNew] =
          known.try_emplace(integer, getAll(integer->getType()));
      !isNew)
    return entry->second;
  Bounds bounds = getAll(integer->getType());
  if (Value *exact = getExact(integer))
    bounds.low = bounds.high =
        builder.CreateSExt(builder.CreateFreeze(exact), builder.getInt128Ty());
  else if (auto *inst = dyn_cast<Instruction>(integer))
    bounds = boundOperation(*inst);
  return known[integer] = bounds;
}

std::optional<RangeLister::Bounds> RangeLister::getAddresses(Value *pointer) {
  if (Value *exact = getExact(pointer)) {
    Value *address =
        builder.CreateSExt(builder.CreatePtrToInt(builder.CreateFreeze(exact),
                                                  builder.getInt64Ty()),
                           builder.getInt128Ty());
    return Bounds{address, address};
  }
  auto *gep = dyn_cast<GetElementPtrInst>(pointer);
  SmallMapVector<Value *, APInt, 4> indices;
  APInt offset(64, 0);
  if (!gep || !gep->collectOffset(gep->getDataLayout(), 64, indices, offset))
    return std::nullopt;
  std::optional<Bounds> base = getAddresses(gep->getPointerOperand());
  if (!base)
    return std::nullopt;
  Bounds sum = add(*base, {getConstant(offset), getConstant(offset)});
  for (auto &[index, stride] : indices) {
    if (index->getType()->getIntegerBitWidth() > 64)
      return std::nullopt;
    sum = fit(add(sum, multiply(getBounds(index),
                                {getConstant(stride), getConstant(stride)})),
              builder.getInt64Ty());
  }
  return sum;
}

bool RangeLister::list(const Touch &touch) {
  if (touch.pointer->getType() != builder.getPtrTy() ||
      (touch.count && touch.count->getType()->getIntegerBitWidth() > 64))
    return false;
  auto [pointer, isWrite, bytes, count] = touch;
  auto *global = dyn_cast<GlobalVariable>(getUnderlyingObject(pointer));
  if (global && global->isConstant())
    return true;
  // The whole of a variable needs no subscripts, and so no loads.
  if (global && global->hasDefinitiveInitializer() &&
      !global->isThreadLocal() && !isa<Constant>(pointer))
    std::tie(pointer, count, bytes) = std::tuple(
        global, nullptr,
        global->getDataLayout().getTypeAllocSize(global->getValueType()));
  if (!listed.insert({pointer, count, bytes, isWrite}).second)
    return true;

  std::optional<Bounds> start = getAddresses(pointer);
  if (!start)
    return false;
  Value *length = getConstant(bytes);
  if (count)
    length = builder.CreateMul(getBounds(count).high, length);
  Type *i64 = builder.getInt64Ty();
  auto [low, high] = fit(
      add(*start, {getConstant(0), builder.CreateSub(length, getConstant(1))}),
      i64);
  auto *type = FunctionType::get(builder.getVoidTy(),
                                 {builder.getPtrTy(), i64, i64, i64}, false);
  builder
      .CreateCall(type, builder.CreateLoad(builder.getPtrTy(), visitor),
                  {visitor, builder.CreateTrunc(low, i64),
                   builder.CreateTrunc(high, i64), builder.getInt64(isWrite)})
      ->setDoesNotThrow();
  return true;
}

bool RangeLister::listCall(CallBase &call, Value *mayLoad) {
  if (!summaries.mayKnow(call))
    return false;
  if (auto touches = findLibraryTouches(call))
    return all_of(*touches, [&](const Touch &touch) { return list(touch); });
  SmallVector<Value *> arguments{visitor, mayLoad};
  for (auto [position, argument] : enumerate(call.args())) {
    if (!argument->getType()->isIntOrPtrTy())
      continue;
    Value *exact = getExact(argument);
    if (!exact || call.isPassPointeeByValueArgument(position))
      return false;
    arguments.push_back(builder.CreateFreeze(exact));
  }
  isComplete = builder.CreateAnd(
      builder.CreateCall(summaries.find(*call.getCalledFunction()), arguments),
      isComplete);
  return true;
}

bool RangeLister::list(Instruction &inst, Value *mayLoad) {
  if (inst.isAtomic() || inst.isVolatile())
    return false;
  auto *call = dyn_cast<CallBase>(&inst);
  if (isHint(inst) || (call && isMathCall(*call)) ||
      (!inst.mayReadOrWriteMemory() && !inst.mayHaveSideEffects()))
    return true;
  // In a loop's header, its counter has yet to pass the test.
  if (loops && loops->isLoopHeader(inst.getParent()) &&
      !all_of(inst.operand_values(), [&](Value *operand) {
        return !operand->getType()->isIntOrPtrTy() || getExact(operand);
      }))
    return false;
  if (Value *pointer = getLoadStorePointerOperand(&inst)) {
    TypeSize bytes =
        inst.getDataLayout().getTypeStoreSize(getLoadStoreType(&inst));
    return bytes.isFixed() &&
           list({pointer, isa<StoreInst>(inst),
                 static_cast<int64_t>(bytes.getFixedValue())});
  }
  if (auto *fill = dyn_cast<MemIntrinsic>(&inst)) {
    auto *copy = dyn_cast<MemTransferInst>(fill);
    return list({fill->getRawDest(), true, 1, fill->getLength()}) &&
           (!copy || list({copy->getRawSource(), false, 1, copy->getLength()}));
  }
  return call && listCall(*call, mayLoad);
}

} // namespace llvm::nu
