//===- RecordStores.cpp - The fields of records, stored together ----------===//

#include "RecordStores.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::nu;

RecordStores::RecordStores(Emission &emission, const Node &node,
                           const isl::set &context)
    : emission(emission) {
  unsigned depth = node.depth;
  ArrayRef<PlacedLeaf> leaves = emission.plan.getLeaves(node);
  if (!node.loop || emission.rowBlocks ||
      !llvm::all_of(leaves, [&](const PlacedLeaf &leaf) {
        // Copies would read what another has yet to store.
        return leaf.getDepth() == depth && leaf.lanes.size() == 1 &&
               leaf.isVector() &&
               leaf.lanes[0].count == leaves[0].lanes[0].count;
      }))
    return;
  fields = findFilledRecords(
      llvm::map_to_vector(
          leaves, [](const PlacedLeaf &leaf) { return &leaf.statement; }),
      depth);
  if (!fields.empty() && !llvm::all_of(leaves, [&](const PlacedLeaf &leaf) {
        return leaf.isWhole(context);
      }))
    fields.clear();
}

void RecordStores::store(const Access &access, Value value) {
  ImplicitLocOpBuilder &builder = emission.builder;
  IndexEmitter &indices = emission.indices;
  auto [first, position, count] = fields.at(access.op);
  SmallVector<Value> &values =
      waiting[{first, getConstantIntValue(indices.dims.back()).value_or(0)}];
  values.resize(count);
  values[position] = indices.broadcast(value);
  if (llvm::is_contained(values, nullptr))
    return;

  int64_t width = indices.width;
  Value all = values[0];
  for (int64_t field = 1; field < count; ++field)
    all = vector::ShuffleOp::create(
        builder, all, values[field],
        llvm::to_vector(llvm::seq((field + 1) * width)));
  SmallVector<int64_t> picks;
  for (int64_t element = 0; element < count * width; ++element)
    picks.push_back(element % count * width + element / count);
  Value records = vector::ShuffleOp::create(builder, all, all, picks);

  llvm::SaveAndRestore scalar(indices.width, int64_t{0});
  StoreOp::create(builder, records, emission.views.at(first->array),
                  llvm::map_to_vector(*first->subscripts,
                                      [&](const isl::pw_aff &subscript) {
                                        return indices.emit(subscript);
                                      }));
}
