//===- Bundles.cpp - Neighbouring fields that move together ---------------===//

#include "Bundles.h"

#include "Piece.h"

namespace llvm::nu::lanes {

namespace {
struct Field {
  int64_t offset;
  Instruction *inst;
};
} // namespace

/// Whether `access` may move to the place of `target`, in the same block.
static bool canMove(Instruction *access, Instruction *target,
                    BatchAAResults &aliases) {
  MemoryLocation location = MemoryLocation::get(access);
  bool isLoad = isa<LoadInst>(access);
  auto passed = isLoad
                    ? make_range(target->getIterator(), access->getIterator())
                    : make_range(access->getIterator(), target->getIterator());
  return none_of(passed, [&](Instruction &other) {
    if (&other == access ||
        !(isLoad ? other.mayWriteToMemory() : other.mayReadOrWriteMemory()))
      return false;
    ModRefInfo effect = aliases.getModRefInfo(&other, location);
    return Piece::isExit(other) ||
           (isLoad ? isModSet(effect) : isModOrRefSet(effect));
  });
}

/// Loads gather at the first of them, and stores at the last.
static bool gather(ArrayRef<Field> fields, AAResults &analysis) {
  bool isLoad = isa<LoadInst>(fields.front().inst);
  const Field &anchor =
      *min_element(fields, [&](const Field &lhs, const Field &rhs) {
        return lhs.inst->comesBefore(rhs.inst) == isLoad;
      });
  BatchAAResults aliases(analysis);
  if (!all_of(fields, [&](const Field &field) {
        return canMove(field.inst, anchor.inst, aliases);
      }))
    return false;

  Instruction *next = anchor.inst->getNextNode();
  Value *pointer = getLoadStorePointerOperand(anchor.inst);
  IRBuilder<> builder(anchor.inst);
  for (const Field &field : fields)
    if (isLoad)
      field.inst->setOperand(
          0, builder.CreatePtrAdd(
                 pointer, builder.getInt64(field.offset - anchor.offset)));
  for (const Field &field : fields)
    if (field.inst != next)
      field.inst->moveBefore(next->getIterator());
  return true;
}

static void bundleFields(MutableArrayRef<Field> fields, int64_t bytes,
                         unsigned width, AAResults &aliases,
                         SmallVectorImpl<Bundle> &bundles) {
  // A cell may come again later in the block, and then starts another round.
  while (!fields.empty()) {
    SmallDenseSet<int64_t, 16> seen;
    size_t count = 0;
    while (count < fields.size() && seen.insert(fields[count].offset).second)
      ++count;
    MutableArrayRef<Field> round = fields.take_front(count);
    fields = fields.drop_front(count);
    sort(round, [](const Field &lhs, const Field &rhs) {
      return lhs.offset < rhs.offset;
    });
    for (size_t size = 0; !round.empty(); round = round.drop_front(size)) {
      size = std::min<size_t>(bit_floor(round.size()), width);
      while (size > 1 && (round[size - 1].offset - round[0].offset !=
                              int64_t(size - 1) * bytes ||
                          !gather(round.take_front(size), aliases)))
        size /= 2;
      if (size > 1)
        append_range(
            bundles.emplace_back(),
            map_range(round.take_front(size), std::mem_fn(&Field::inst)));
    }
  }
}

SmallVector<Bundle, 0> bundleAccesses(LaneModel &model, unsigned width) {
  using Key = std::tuple<BasicBlock *, const SCEV *, Type *, unsigned>;
  MapVector<Key, SmallVector<Field>> records;
  for (const Array &array : make_second_range(model.arrays)) {
    for (const Access &access : array.accesses) {
      // Subscripts are wanted lane by lane in any case.
      if (array.role != Array::Shared || access.isStill() ||
          access.isContiguous() || access.getType()->isPointerTy() ||
          (!access.isWrite() && reachesAddress(*access.inst)))
        continue;
      auto [start, offset] =
          splitOffset(access.address, model.analyses.evolution);
      if (offset % access.getBytes() == 0)
        records[{access.inst->getParent(), start, access.getType(),
                 access.isWrite()}]
            .push_back({offset, access.inst});
    }
  }
  SmallVector<Bundle, 0> bundles;
  for (auto &[key, fields] : records)
    bundleFields(fields, std::get<Type *>(key)->getPrimitiveSizeInBits() / 8,
                 width, model.analyses.aliases, bundles);
  return bundles;
}

} // namespace llvm::nu::lanes
