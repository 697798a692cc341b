//===- Guard.cpp - What a piece does before its loop ----------------------===//

#include "Guard.h"

#include "LaneCost.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace llvm::nu::lanes {

/// For all the lanes' copies of the private arrays, and for one scratch array.
constexpr int64_t maxStackBytes = 16 << 10, maxScratchBytes = 256 << 10;

namespace {
class GuardEmitter {
public:
  GuardEmitter(Piece &piece, const LanePlan &plan)
      : piece(piece), plan(plan), model(plan.model),
        preheader(model.loop.getLoopPreheader()),
        emitter(preheader->getTerminator()), tests(plan.conflicts.tests) {
    if (!plan.conflicts.usesPromise)
      tests.append(plan.conflicts.loneTests);
  }

  DenseMap<Value *, Relocation> run();

private:
  Value *getField(size_t touch, size_t offset) {
    return emitter.CreatePtrAdd(
        touches, emitter.getInt64(touch * sizeof(Touch) + offset));
  }
  Value *loadField(size_t touch, size_t offset) {
    return emitter.CreateLoad(emitter.getInt64Ty(), getField(touch, offset));
  }
  Value *expand(const SCEV *expression);
  void describeFootprints();
  void layOutCopies();
  void require(Value *condition, StringRef reason, Value *buffer = nullptr);
  void emitTests();
  Value *emitIndependence(Value *testCount);
  Value *emitBuffer();
  void relocate(Value *buffer);
  void fenceAccesses();

  Piece &piece;
  const LanePlan &plan;
  const LaneModel &model;
  BasicBlock *preheader;
  Emitter emitter;
  SmallVector<TouchTest> tests;
  Value *touches = nullptr, *count = nullptr, *work = nullptr;
  /// Of the buffer, for one thread. Null if there is none.
  Value *bufferBytes = nullptr;
  Value *isSmall = nullptr;
  MapVector<Value *, Value *> offsets;
  DenseMap<Value *, Relocation> relocations;
};
} // namespace

Value *GuardEmitter::expand(const SCEV *expression) {
  SCEVExpander expander(model.analyses.evolution, "");
  expression = protectDivisions(expression, model.analyses.evolution);
  Value *value =
      expander.expandCodeFor(expression, nullptr, emitter.GetInsertPoint());
  return emitter.CreateFreeze(
      emitter.CreateBitOrPointerCast(value, emitter.getInt64Ty()));
}

void GuardEmitter::describeFootprints() {
  ArrayRef<Footprint> footprints = plan.conflicts.footprints;
  size_t words = footprints.size() * sizeof(Touch) / sizeof(int64_t);
  touches = emitter.addSlot(ArrayType::get(emitter.getInt64Ty(), words));
  emitter.CreateMemSet(touches, emitter.getInt8(0), words * sizeof(int64_t),
                       Align(8));
  DenseSet<size_t> tested;
  for (TouchTest test : tests)
    tested.insert_range(ArrayRef<size_t>{test.first, test.second});

  for (auto [index, footprint] : enumerate(footprints)) {
    if (!tested.contains(index) &&
        model.arrays.find(footprint.base)->second.role != Array::Scratch)
      continue;
    auto set = [&, index = index](size_t offset, Value *value) {
      emitter.CreateStore(value, getField(index, offset));
    };
    const std::optional<Sweep> &sweep = footprint.model->sweep;
    const SCEV *start =
        sweep ? sweep->start : model.analyses.evolution.getSCEV(footprint.base);
    set(offsetof(Touch, start),
        emitter.CreateAdd(expand(start), emitter.getInt64(footprint.low)));
    set(offsetof(Touch, bytes),
        emitter.getInt64(footprint.high - footprint.low));
    if (!sweep) {
      set(offsetof(Touch, reach), emitter.getInt64(INT64_MAX));
      continue;
    }
    set(offsetof(Touch, stride), expand(footprint.model->stride));
    size_t offset = offsetof(Touch, loops);
    for (auto [step, last] : sweep->loops)
      for (const SCEV *term : {step, last})
        set(std::exchange(offset, offset + sizeof(int64_t)), expand(term));
  }
}

void GuardEmitter::layOutCopies() {
  isSmall = emitter.getTrue();
  int64_t stackBytes = 0;
  for (const auto &[base, array] : model.arrays) {
    if (!array.isCopied() || plan.width == 1)
      continue;
    Value *bytes = nullptr;
    if (array.role == Array::Private) {
      int64_t size = cast<AllocaInst>(base)
                         ->getAllocationSize(preheader->getDataLayout())
                         ->getFixedValue();
      relocations[base].from = base;
      if (stackBytes + size * plan.width <= maxStackBytes) {
        stackBytes += size * plan.width;
        AllocaInst *copies = emitter.addSlot(
            ArrayType::get(emitter.getInt8Ty(), size * plan.width));
        copies->setAlignment(Align(64));
        relocations[base].to = copies;
        continue;
      }
      bytes = emitter.getInt64(size);
    } else {
      ArrayRef<Footprint> all = plan.conflicts.footprints;
      auto isOwn = [base = base](const Footprint &footprint) {
        return footprint.base == base;
      };
      size_t first = find_if(all, isOwn) - all.begin();
      bytes = emitter.callRuntime(
          "__nu_cover", emitter.getInt64Ty(),
          {getField(first, 0), emitter.getInt64(count_if(all, isOwn))});
      relocations[base].from = emitter.CreateIntToPtr(
          loadField(first, offsetof(Touch, low)), emitter.getPtrTy());
      isSmall = emitter.CreateAnd(
          isSmall,
          emitter.CreateICmpULE(bytes, emitter.getInt64(maxScratchBytes)));
    }
    offsets[base] = bufferBytes ? bufferBytes : emitter.getInt64(0);
    bufferBytes = emitter.CreateAdd(
        offsets[base],
        emitter.CreateMul(
            emitter.CreateAnd(emitter.CreateAdd(bytes, emitter.getInt64(63)),
                              -64),
            emitter.getInt64(plan.width)));
  }
}

/// Leaves all the iterations to the original loop unless `condition` holds.
void GuardEmitter::require(Value *condition, StringRef reason, Value *buffer) {
  emitter.emitIf(emitter.CreateNot(condition), [&] {
    if (buffer)
      emitter.callRuntime("__nu_release", emitter.getVoidTy(), buffer);
    emitter.callRuntime("__nu_count_fallback", emitter.getVoidTy(), {});
    emitter.callRuntime(
        "__nu_explain_fallback", emitter.getVoidTy(),
        {emitter.CreateGlobalString(plan.place + '\0' + reason.str()),
         emitter.getInt32(1), emitter.getInt32(0)});
    emitter.CreateRet(piece.get(Piece::Begin));
  });
}

void GuardEmitter::emitTests() {
  const Conflicts &conflicts = plan.conflicts;
  auto decline = [&](Value *condition) {
    emitter.emitIf(condition,
                   [&] { emitter.CreateRet(piece.get(Piece::Begin)); });
  };
  Value *testCount = emitter.getInt64(conflicts.tests.size());
  if (model.promise.kind == Promise::Team &&
      (conflicts.usesPromise || !conflicts.loneTests.empty())) {
    Value *isAlone = emitter.CreateICmpEQ(
        emitter.callRuntime("omp_get_num_threads", emitter.getInt32Ty(), {}),
        emitter.getInt32(1));
    if (conflicts.usesPromise)
      decline(isAlone);
    else
      testCount = emitter.CreateSelect(isAlone, emitter.getInt64(tests.size()),
                                       testCount);
  }
  if (!tests.empty())
    emitter.emitIf(emitter.CreateIsNotNull(testCount), [&] {
      // Only a part of the work can be saved.
      int64_t effort = 4 * conflicts.getEffort();
      decline(emitter.CreateIsNull(
          emitter.callRuntime("__nu_is_worth", emitter.getInt64Ty(),
                              {work, emitter.getInt64(effort)})));
      require(emitter.CreateIsNotNull(emitIndependence(testCount)),
              "its iterations may touch the same memory");
    });
  require(isSmall, "its scratch is too large to copy for each lane");
}

Value *GuardEmitter::emitIndependence(Value *testCount) {
  SmallVector<uint16_t> words;
  for (TouchTest test : tests)
    words.append({test.kind, test.first, test.second});
  Constant *contents = ConstantDataArray::get(emitter.getContext(), words);
  auto *table = new GlobalVariable(*preheader->getModule(), contents->getType(),
                                   /*isConstant=*/true,
                                   GlobalValue::PrivateLinkage, contents);
  return emitter.callRuntime(
      "__nu_are_independent", emitter.getInt64Ty(),
      {touches, emitter.getInt64(plan.conflicts.footprints.size()), table,
       testCount, count,
       plan.hasThreads ? count : emitter.getInt64(plan.width)});
}

void GuardEmitter::relocate(Value *buffer) {
  for (auto [base, offset] : offsets)
    relocations[base].to = emitter.CreatePtrAdd(buffer, offset);
}

Value *GuardEmitter::emitBuffer() {
  if (!bufferBytes)
    return Constant::getNullValue(emitter.getPtrTy());
  Value *bytes = bufferBytes;
  if (plan.hasThreads)
    bytes =
        emitter.CreateMul(bytes, emitter.callRuntime("__nu_thread_count",
                                                     emitter.getInt64Ty(), {}));
  Value *buffer =
      emitter.callRuntime("__nu_scratch", emitter.getPtrTy(), bytes);
  require(emitter.CreateIsNotNull(buffer),
          "there is no memory for its scratch");
  if (!model.has(Array::Scratch))
    return buffer;
  // The marks take the room of one lane.
  Value *lanes = emitter.getInt64(plan.width);
  for (auto [base, offset] : offsets)
    relocations[base].to =
        emitter.CreatePtrAdd(buffer, emitter.CreateUDiv(offset, lanes));
  emitter.CreateMemSet(buffer, emitter.getInt8(0),
                       emitter.CreateUDiv(bufferBytes, lanes), Align(64));
  require(emitScratchTrial(emitter, model, relocations),
          "an iteration reads scratch that it has not written", buffer);
  return buffer;
}

void GuardEmitter::fenceAccesses() {
  for (auto [access, touch] : plan.conflicts.fenced) {
    Value *reach = loadField(touch, offsetof(Touch, reach));
    Emitter here(access->inst);
    Value *offset = here.getDistance(access->getPointer(),
                                     plan.conflicts.footprints[touch].base);
    Piece::emitExit(here, here.CreateICmpUGE(offset, reach));
  }
}

DenseMap<Value *, Relocation> GuardEmitter::run() {
  Value *begin = piece.get(Piece::Begin), *thread = piece.get(Piece::Thread);
  count = emitter.CreateSub(piece.get(Piece::End), begin);
  work = emitter.CreateMul(
      expand(estimateWork(model)),
      emitter.CreateBinaryIntrinsic(Intrinsic::umin, count,
                                    emitter.getInt64(INT32_MAX)));
  describeFootprints();
  layOutCopies();

  BasicBlock *start = preheader->splitBasicBlock(preheader->getTerminator());
  preheader->getTerminator()->eraseFromParent();
  emitter.SetInsertPoint(preheader);
  AllocaInst *own = emitter.addSlot(emitter.getPtrTy());
  emitter.CreateStore(
      emitter.CreatePtrAdd(piece.get(Piece::Buffer),
                           bufferBytes ? emitter.CreateMul(thread, bufferBytes)
                                       : emitter.getInt64(0)),
      own);
  Value *isCaller = plan.hasThreads && plan.width > 1
                        ? emitter.CreateIsNeg(thread)
                        : emitter.getTrue();
  emitter.emitIf(isCaller, [&] {
    emitTests();
    Value *buffer = emitBuffer();
    emitter.CreateStore(buffer, own);
    if (!plan.hasThreads)
      return;
    emitter.CreateStore(buffer, piece.get(Piece::Captures));
    emitter.callRuntime(
        "__nu_parallel", emitter.getVoidTy(),
        {piece.get(Piece::Task), piece.get(Piece::Captures),
         emitter.CreateUDiv(count, emitter.getInt64(plan.width)),
         emitter.CreateUDiv(work,
                            emitter.getInt64(std::max(plan.speedUp, 1.)))});
    if (bufferBytes)
      emitter.callRuntime("__nu_release", emitter.getVoidTy(), buffer);
    emitter.CreateRet(piece.get(Piece::End));
  });
  Value *buffer = emitter.read(own);
  relocate(buffer);
  fenceAccesses();
  emitter.CreateBr(start);

  if (bufferBytes && !plan.hasThreads)
    Emitter(model.loop.getExitBlock()->getTerminator())
        .callRuntime("__nu_release", emitter.getVoidTy(), buffer);
  return relocations;
}

DenseMap<Value *, Relocation> emitGuard(Piece &piece, const LanePlan &plan) {
  return GuardEmitter(piece, plan).run();
}

} // namespace llvm::nu::lanes
