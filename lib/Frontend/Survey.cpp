//===- Survey.cpp - A glance at how a nest walks through memory -----------===//

#include "Survey.h"

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

namespace llvm::nu {

constexpr size_t maxReorderedSize = 300;
constexpr uint64_t maxShortFields = 4, maxRecordBytes = 256;
constexpr uint64_t unknownPace = UINT32_MAX, irregularPace = UINT64_MAX;

/// Roughly how far `value` moves in an iteration of `loop`.
static uint64_t findPace(const Value *value, const Loop &loop,
                         DenseMap<const Value *, uint64_t> &known) {
  const auto *inst = dyn_cast<Instruction>(value);
  if (!inst || !loop.contains(inst))
    return 0;
  if (isa<PHINode>(inst) && inst->getParent() == loop.getHeader())
    return 1;
  if (auto [entry, isNew] = known.try_emplace(inst, 0); !isNew)
    return entry->second;
  uint64_t pace = 0;
  if (const auto *address = dyn_cast<GetElementPtrInst>(inst)) {
    pace = findPace(address->getPointerOperand(), loop, known);
    for (auto index = gep_type_begin(address); index != gep_type_end(address);
         ++index)
      if (index.isSequential())
        pace = std::max(
            pace, SaturatingMultiply<uint64_t>(
                      findPace(index.getOperand(), loop, known),
                      index.getSequentialElementStride(inst->getDataLayout())));
    return known[inst] = pace;
  }
  for (const Value *operand : inst->operand_values())
    pace = std::max(pace, findPace(operand, loop, known));
  if (pace && isa<LoadInst>(inst))
    pace = irregularPace;
  else if (pace && inst->getOpcode() == Instruction::Mul) {
    const auto *factor = find_if(inst->operands(), IsaPred<ConstantInt>);
    pace = factor == inst->op_end()
               ? std::max(pace, unknownPace)
               : SaturatingMultiply(pace, cast<ConstantInt>(factor)
                                              ->getValue()
                                              .abs()
                                              .getLimitedValue());
  }
  return known[inst] = pace;
}

static uint64_t findPaceOf(const Value *value, const Loop &loop) {
  DenseMap<const Value *, uint64_t> known;
  return findPace(value, loop, known);
}

/// Whether `store` feeds a load of a neighbouring cell in a later iteration.
static bool feedsRecurrence(const Instruction &store, const Loop &loop) {
  if (!isa<StoreInst>(store))
    return false;
  const Value *cell = getLoadStorePointerOperand(&store);
  SetVector<const Value *> sources;
  sources.insert(store.getOperand(0));
  for (size_t next = 0; next < sources.size(); ++next) {
    const auto *inst = dyn_cast<Instruction>(sources[next]);
    if (!inst || !loop.contains(inst))
      continue;
    const Value *read = getLoadStorePointerOperand(inst);
    if (!read)
      sources.insert_range(inst->operand_values());
    else if (read != cell &&
             getUnderlyingObject(read) == getUnderlyingObject(cell) &&
             findPaceOf(read, loop) ==
                 inst->getDataLayout().getTypeStoreSize(inst->getType()))
      return true;
  }
  return false;
}

Survey survey(const Loop &nest, const LoopInfo &loops) {
  size_t size = 0;
  bool hasChains = false, gathers = false;
  unsigned moving = 0, repeated = 0, across = 0, fields = 0;
  // By how many the stores that no loop makes dense outnumber the others.
  int scatters = 0;
  DenseMap<const Loop *, DenseMap<const Value *, uint64_t>> paces;
  for (const BasicBlock *block : nest.blocks()) {
    size += block->size();
    const Loop *inner = loops.getLoopFor(block);
    hasChains |= inner != &nest && inner->getHeader() == block &&
                 any_of(block->phis(), [](const PHINode &phi) {
                   return phi.getType()->isFloatingPointTy();
                 });
    for (const Instruction &inst : *block) {
      const Value *pointer = getLoadStorePointerOperand(&inst);
      if (!pointer || !inner->isInnermost())
        continue;
      SmallVector<uint64_t> steps;
      for (const Loop *loop = inner; nest.contains(loop);
           loop = loop->getParentLoop())
        steps.push_back(findPace(pointer, *loop, paces[loop]));
      if (*max_element(steps) == 0)
        continue;
      uint64_t bytes =
          inst.getDataLayout().getTypeStoreSize(getLoadStoreType(&inst));
      if (isa<StoreInst>(inst))
        scatters += any_of(steps,
                           [&](uint64_t step) {
                             return step && step <= maxShortFields * bytes;
                           })
                        ? -1
                        : 1;
      if (isa<AllocaInst>(getUnderlyingObject(pointer)))
        continue;
      ++moving;
      hasChains |= inner != &nest && size <= maxReorderedSize &&
                   feedsRecurrence(inst, *inner);
      gathers |= steps[0] == irregularPace;
      repeated += is_contained(steps, 0U);
      across += steps[0] > maxRecordBytes && is_contained(steps, bytes);
      fields += steps[0] > maxShortFields * bytes && steps[0] <= maxRecordBytes;
    }
  }
  return {.size = size,
          .wantsReordering =
              size <= maxReorderedSize &&
              ((scatters <= 0 && (across || (hasChains && !gathers))) ||
               (repeated && 2 * repeated >= moving)),
          .hasLongRecords = fields > 2 * maxShortFields};
}

static uint64_t countAtMost(const Loop &nest, ScalarEvolution &evolution) {
  uint64_t inside = 1, trips = evolution.getSmallConstantMaxTripCount(&nest);
  for (const Loop *inner : nest)
    inside = SaturatingAdd(inside, countAtMost(*inner, evolution));
  return trips ? SaturatingMultiply(trips, inside) : UINT64_MAX;
}

bool isTiny(const Loop &nest, PreparedFunction &function) {
  constexpr uint64_t minIterations = 256;
  if (nest.isOutermost())
    return false;
  AssumptionCache assumptions(function.copy);
  ScalarEvolution evolution(
      function.copy,
      function.manager.getResult<TargetLibraryAnalysis>(function.original),
      assumptions, function.dominators, function.loops);
  return countAtMost(nest, evolution) < minIterations;
}

} // namespace llvm::nu
