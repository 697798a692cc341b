//===- Conflicts.cpp - The cheap test of independence ---------------------===//

#include "Conflicts.h"

#include "llvm/Analysis/ValueTracking.h"

namespace llvm::nu::lanes {

constexpr unsigned maxFootprints = 400, maxTests = 8000;

namespace {
class ConflictFinder {
public:
  explicit ConflictFinder(const LaneModel &model) : model(model) {}

  std::optional<Conflicts> run();

private:
  void addFootprints(Value *base, const Array &array);
  bool mayAlias(const Footprint &first, const Footprint &second) const;
  bool addTest(unsigned first, unsigned second);
  size_t findEnd(ArrayRef<Instruction *> stops) const;
  bool findUndone();
  bool tryToDefer(unsigned footprint, const Access &store);
  bool addProbes(SmallVectorImpl<TouchTest> &tests);
  bool checkSpeculation();
  bool isPromised(const Footprint &footprint) const {
    return all_of(footprint.accesses, [&](const Access *access) {
      return model.promise.covers(*access);
    });
  }
  const Array &getArray(const Footprint &footprint) const {
    return model.arrays.find(footprint.base)->second;
  }

  const LaneModel &model;
  Conflicts conflicts;
  SetVector<unsigned> fenced;
  DenseSet<std::pair<unsigned, unsigned>> keptApart;
  /// In the order of the lanes' code.
  DenseMap<const Instruction *, size_t> positions;
};
} // namespace

void ConflictFinder::addFootprints(Value *base, const Array &array) {
  size_t first = conflicts.footprints.size();
  bool isShared = array.role == Array::Shared && array.isWritten();
  for (const Access &access : array.accesses) {
    int64_t low = access.sweep ? access.sweep->offset : 0;
    int64_t high = low + access.getBytes();
    auto fits = [&](const Footprint &known) {
      const std::optional<Sweep> &sweep = known.model->sweep;
      if (!sweep || !access.sweep)
        return !sweep && !access.sweep;
      // Offsets that reach into the next iteration must be judged one by one.
      int64_t room = access.getConstantStride().value_or(INT64_MAX);
      return sweep->start == access.sweep->start &&
             sweep->loops == access.sweep->loops &&
             known.model->stride == access.stride &&
             (!isShared ||
              std::max(high, known.high) - std::min(low, known.low) <=
                  std::abs(room));
    };
    auto *found = find_if(drop_begin(conflicts.footprints, first), fits);
    if (found == conflicts.footprints.end())
      found = &conflicts.footprints.emplace_back(
          Footprint{base, &access, low, high, false});
    found->low = std::min(found->low, low);
    found->high = std::max(found->high, high);
    found->isWritten |= access.isWrite();
    found->accesses.push_back(&access);
  }
}

bool ConflictFinder::mayAlias(const Footprint &first,
                              const Footprint &second) const {
  auto locate = [](const Footprint &footprint) {
    AAMDNodes tags = footprint.model->inst->getAAMetadata();
    for (const Access *access : footprint.accesses)
      tags = tags.merge(access->inst->getAAMetadata());
    return MemoryLocation::getBeforeOrAfter(footprint.base, tags);
  };
  BatchAAResults aliases(model.analyses.aliases);
  aliases.enableCrossIterationMode();
  return !aliases.isNoAlias(locate(first), locate(second));
}

/// Returns false if the two might conflict, whatever a test says.
bool ConflictFinder::addTest(unsigned first, unsigned second) {
  const Footprint &lhs = conflicts.footprints[first];
  const Footprint &rhs = conflicts.footprints[second];
  Array::Role lhsRole = getArray(lhs).role, rhsRole = getArray(rhs).role;
  bool areShared = lhsRole == Array::Shared && rhsRole == Array::Shared;
  bool isOneArray = lhs.base == rhs.base;
  // An unused load stands for one that was hoisted.
  auto keepsOrder = [&](const Footprint &footprint) {
    return getArray(footprint).role == Array::Ordered &&
           none_of(footprint.accesses, [](const Access *access) {
             return !access->isWrite() && access->inst->use_empty();
           });
  };
  if (keepsOrder(lhs) && keepsOrder(rhs))
    return true;
  if ((isOneArray && lhsRole == Array::Scratch) ||
      (!isOneArray && !mayAlias(lhs, rhs)))
    return true;
  if (first == second && lhs.model->sweep && lhs.model->sweep->loops.empty() &&
      lhs.high - lhs.low <=
          std::abs(lhs.model->getConstantStride().value_or(0)))
    return true;
  // Memory that one of them shares with the team is shared by both.

  if (areShared && (isPromised(lhs) || isPromised(rhs))) {
    if (model.promise.kind == Promise::Team && lhs.model->sweep &&
        rhs.model->sweep && conflicts.loneTests.size() < maxTests)
      conflicts.loneTests.push_back(
          {IterationsApart, uint16_t(first), uint16_t(second)});
    else
      conflicts.usesPromise = true;
    return true;
  }

  for (unsigned index : {first, second}) {
    const Footprint &footprint = conflicts.footprints[index];
    if (footprint.model->sweep)
      continue;
    if (isOneArray || !model.loop.isLoopInvariant(footprint.base))
      return false;
    fenced.insert(index);
  }
  conflicts.tests.push_back(
      {uint16_t(areShared ? IterationsApart : WhollyApart), uint16_t(first),
       uint16_t(second)});
  return conflicts.tests.size() <= maxTests;
}

/// The position from which on none of `stops` can follow.
size_t ConflictFinder::findEnd(ArrayRef<Instruction *> stops) const {
  size_t end = 0;
  for (Instruction *stop : stops)
    end = std::max(end, positions.at(stop));
  for (Loop *inner : model.loop)
    if (any_of(stops, [&](Instruction *stop) { return inner->contains(stop); }))
      for (BasicBlock *block : inner->blocks())
        end = std::max(end, positions.at(block->getTerminator()));
  return end;
}

/// Taking a store back means reading first, which makes a fresh page fault
/// twice.
bool ConflictFinder::tryToDefer(unsigned footprint, const Access &store) {
  BasicBlock *block = store.inst->getParent();
  if (!store.sweep || model.analyses.loops.getLoopFor(block) != &model.loop ||
      !model.analyses.dominators.dominates(block, model.loop.getLoopLatch()))
    return false;
  auto isPassed = [&](const Access *access) {
    return positions.at(access->inst) > positions.at(store.inst) &&
           !is_contained(conflicts.deferred, access->inst);
  };
  const Footprint &own = conflicts.footprints[footprint];
  SmallVector<unsigned> passed;
  for (auto [index, other] : enumerate(conflicts.footprints)) {
    if (none_of(other.accesses, isPassed) ||
        (other.base != own.base && !mayAlias(own, other)))
      continue;
    if (other.base == own.base || !other.model->sweep)
      return false;
    passed.push_back(index);
  }
  for (unsigned other : passed)
    if (keptApart.insert({footprint, other}).second)
      conflicts.tests.push_back(
          {WhollyApart, uint16_t(footprint), uint16_t(other)});
  conflicts.deferred.push_back(store.inst);
  return true;
}

bool ConflictFinder::findUndone() {
  SmallVector<Instruction *> stops = model.exits;
  for (unsigned index : fenced) {
    for (const Access *access : conflicts.footprints[index].accesses) {
      if (model.ordered.contains(dyn_cast<Instruction>(access->getPointer())))
        return false;
      conflicts.fenced.emplace_back(access, index);
      stops.push_back(access->inst);
    }
  }
  // The last iteration would leave scratch as it should be only by chance.
  if (!stops.empty() && model.has(Array::Scratch))
    return false;
  size_t end = findEnd(stops);
  SmallVector<std::tuple<size_t, unsigned, const Access *>> early;
  for (auto [index, footprint] : enumerate(conflicts.footprints))
    for (const Access *access : footprint.accesses)
      if (getArray(footprint).role == Array::Shared && access->isWrite() &&
          positions.at(access->inst) < end)
        early.emplace_back(positions.at(access->inst), index, access);
  sort(early, std::greater());
  for (auto [position, index, store] : early)
    if (!tryToDefer(index, *store))
      conflicts.undone.insert(store->inst);
  return all_of(conflicts.undone, [&](Instruction *store) {
    return model.analyses.loops.getLoopFor(store->getParent()) == &model.loop;
  });
}

/// Lanes run ahead of one that will end the program, and must not fault or hang
/// meanwhile.
bool ConflictFinder::addProbes(SmallVectorImpl<TouchTest> &tests) {
  size_t end = findEnd(model.exits);
  auto isAhead = [&](Instruction &inst) {
    return positions.at(&inst) < end && !model.ordered.contains(&inst) &&
           (model.divergence.varies(&inst) ||
            !model.divergence.isFull(inst.getParent()));
  };
  for (BasicBlock *block : model.loop.blocks()) {
    Loop *inner = model.analyses.loops.getLoopFor(block);
    for (Instruction &inst : make_filter_range(*block, isAhead))
      if ((inst.isIntDivRem() && !isSafeToSpeculativelyExecute(&inst)) ||
          !findLastIteration(*inner, model.loop, model.analyses.evolution))
        return false;
  }
  auto isCertainWrite = [&](const Access *access) {
    BasicBlock *block = access->inst->getParent();
    return access->isWrite() &&
           model.analyses.dominators.dominates(
               block, model.analyses.loops.getLoopFor(block)->getLoopLatch());
  };
  for (auto [index, footprint] : enumerate(conflicts.footprints)) {
    if (none_of(footprint.accesses,
                [&](const Access *access) { return isAhead(*access->inst); }))
      continue;
    // A probe commits the pages, so it is only for those that are written
    // anyway.
    if (!footprint.model->sweep ||
        (footprint.isWritten && none_of(footprint.accesses, isCertainWrite)))
      return false;
    tests.push_back({uint16_t(footprint.isWritten ? Writable : Readable),
                     uint16_t(index), uint16_t(index)});
  }
  return all_of(make_second_range(model.arrays), [&](const Array &array) {
    return array.role != Array::Private ||
           none_of(array.accesses, [&](const Access &access) {
             return !access.sweep && isAhead(*access.inst);
           });
  });
}

bool ConflictFinder::checkSpeculation() {
  if (model.exits.empty())
    return true;
  // Under OpenMP, other threads might run those iterations in any case.
  if (model.promise.kind != Promise::None &&
      all_of(conflicts.footprints,
             std::bind_front(&ConflictFinder::isPromised, this))) {
    conflicts.usesPromise |=
        model.promise.kind == Promise::Simd || !addProbes(conflicts.loneTests);
    return true;
  }
  size_t before = conflicts.tests.size();
  bool isSafe = addProbes(conflicts.tests);
  conflicts.probesMemory = conflicts.tests.size() > before;
  return isSafe;
}

std::optional<Conflicts> ConflictFinder::run() {
  for (BasicBlock *block : model.divergence.getPreorder())
    for (Instruction &inst : *block)
      positions.try_emplace(&inst, positions.size());
  for (const auto &[base, array] : model.arrays)
    if (array.role != Array::Private)
      addFootprints(base, array);
  ArrayRef<Footprint> footprints = conflicts.footprints;
  if (footprints.size() > maxFootprints)
    return std::nullopt;
  for (unsigned first = 0; first < footprints.size(); ++first)
    for (unsigned second = first; second < footprints.size(); ++second)
      if ((footprints[first].isWritten || footprints[second].isWritten) &&
          !addTest(first, second))
        return std::nullopt;
  if (!findUndone() || !checkSpeculation())
    return std::nullopt;
  return conflicts;
}

std::optional<Conflicts> findConflicts(const LaneModel &model) {
  return ConflictFinder(model).run();
}

} // namespace llvm::nu::lanes
