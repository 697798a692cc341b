//===- Records.cpp - Stores that fill records between them ----------------===//

#include "Nu/Analysis/Records.h"

#include "Nu/Analysis/Strides.h"

using namespace mlir;
using namespace mlir::nu;

/// Stands for the distance between cells of different rows.
constexpr int64_t otherRow = std::numeric_limits<int32_t>::max();

/// How many elements `a` lies after `b` in every lane, or `otherRow`.
static std::optional<int64_t> getDistance(const Access &a, const Access &b,
                                          unsigned lanes) {
  if (!a.subscripts || a.array->elementType != b.array->elementType ||
      !llvm::equal(a.array->dimensions, b.array->dimensions,
                   [](const Term &left, const Term &right) {
                     return left.scale == right.scale;
                   }))
    return std::nullopt;
  int64_t bytes = a.array->offset - b.array->offset;
  for (auto [left, right, term] :
       llvm::zip_equal(*a.subscripts, *b.subscripts, a.array->dimensions)) {
    std::optional<int64_t> gap = getGap(left, right);
    if (gap.value_or(0) != 0 && !involves(left, lanes) &&
        &term != &a.array->dimensions.back())
      return otherRow;
    if (!gap || (gap != 0 && !term.scale.getConstant()))
      return std::nullopt;
    bytes += *gap * term.scale.getConstant().value_or(0);
  }
  int64_t size = getBytes(a.array->elementType);
  return bytes % size == 0 ? std::optional(bytes / size) : std::nullopt;
}

/// The stores of the record that starts at `first`, by field, if they fill it
/// and nothing between them needs a field that is waiting.
static SmallVector<const Access *> findFields(ArrayRef<const Access *> uses,
                                              const Access &first,
                                              int64_t count, unsigned lanes) {
  SmallVector<const Access *> fields(count);
  int64_t waiting = 0;
  for (const Access *use : uses) {
    std::optional<int64_t> distance = getDistance(*use, first, lanes);
    bool isField = distance >= 0 && distance < count;
    if (isField && use->isWrite && use->op && !use->isConditional &&
        !fields[distance.value_or(0)]) {
      fields[distance.value_or(0)] = use;
      if (++waiting == count)
        return fields;
    } else if (waiting > 0 && distance != otherRow &&
               (!isField || use->isWrite || fields[distance.value_or(0)])) {
      break;
    }
  }
  return {};
}

DenseMap<Operation *, Field>
nu::findFilledRecords(ArrayRef<const Statement *> statements, unsigned lanes) {
  llvm::MapVector<Value, SmallVector<const Access *>> uses;
  DenseSet<Operation *> seen;
  for (const Statement *statement : statements) {
    for (const Access &access : statement->accesses) {
      // The parts of a split statement share their stores.
      if (access.isWrite && access.op && !seen.insert(access.op).second)
        return DenseMap<Operation *, Field>();
      if (!access.array->isScratch())
        uses[access.array->base].push_back(&access);
    }
  }

  DenseMap<Operation *, Field> found;
  for (auto &[base, list] : uses) {
    for (const Access *first : list) {
      int64_t count =
          first->isWrite ? getElementStride(*first, lanes).value_or(0) : 0;
      if (count < 2 || count > maxInterleaving ||
          first->value.getType() != first->array->elementType)
        continue;
      SmallVector<const Access *> fields =
          findFields(list, *first, count, lanes);
      if (fields.empty() || fields[0] != first ||
          llvm::any_of(fields, [&](const Access *field) {
            return found.contains(field->op) ||
                   field->value.getType() != first->value.getType();
          }))
        continue;
      for (auto [position, field] : llvm::enumerate(fields))
        found[field->op] = {first, static_cast<int64_t>(position), count};
    }
  }
  return found;
}
