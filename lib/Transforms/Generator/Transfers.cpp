//===- Transfers.cpp - The bytes that kernels and the host touch ----------===//
//
// Each array travels as one interval, from the first cell that is touched to
// the last. Both ends are exact, since memory may end there.
//
//===----------------------------------------------------------------------===//

#include "Footprints.h"
#include "Offloading.h"

using namespace mlir;
using namespace mlir::nu;

namespace {

/// Bytes from a base, and the cells that they start and end with.
struct Interval {
  Value begin, end;
  SmallVector<Value> first, last;
};

} // namespace

static bool hasConstantStrides(const Array &array) {
  return llvm::all_of(array.dimensions, [](const Term &term) {
    return term.scale.getConstant().has_value();
  });
}

bool nu::needsShapeToCopy(const Plan &plan, const Array &array) {
  return hasKernels(plan.schedule) && !hasConstantStrides(array) &&
         llvm::all_of(array.dimensions, std::mem_fn(&Term::isBounded));
}

/// With constant strides, puts each cell's address before its subscripts. The
/// order of cells is then that of memory, as it otherwise is under the guard.
static isl::map sortByAddress(const Array &array, const isl::map &cells) {
  if (array.isWritten || array.dimensions.size() < 2 ||
      !hasConstantStrides(array))
    return cells;
  isl::space space = cells.range().space();
  SmallVector<isl::aff> parts{constant(space, 0)};
  for (auto [d, term] : llvm::enumerate(array.dimensions)) {
    parts.push_back(dimension(space, d));
    parts[0] =
        parts[0].add(scale(parts.back(), term.scale.getConstant().value_or(0)));
  }
  return cells.apply_range(tupleOf(space, parts).as_map());
}

static ViewOp getView(Emission &emission, const Array &array) {
  return emission.views.at(&array).getDefiningOp<ViewOp>();
}

static SmallVector<Value> emitCell(Emission &emission, const Array &array,
                                   isl_pw_multi_aff *function) {
  isl::pw_multi_aff cell = isl::manage(isl_pw_multi_aff_coalesce(function));
  int end = isl_pw_multi_aff_dim(cell.get(), isl_dim_out);
  SmallVector<Value> subscripts;
  for (int d = end - static_cast<int>(array.dimensions.size()); d < end; ++d)
    subscripts.push_back(emission.indices.emit(
        isl::manage(isl_pw_multi_aff_get_at(cell.get(), d)).coalesce()));
  return subscripts;
}

Value nu::emitOffset(Emission &emission, const Array &array,
                     ValueRange subscripts, int64_t extra) {
  ImplicitLocOpBuilder &builder = emission.builder;
  Value offset = emission.indices.getConstant(array.offset + extra);
  for (auto [subscript, stride] :
       llvm::zip_equal(subscripts, getView(emission, array).getStrides())) {
    std::optional<int64_t> known = getConstantIntValue(stride);
    Value bytes =
        known ? emission.indices.getConstant(*known) : cast<Value>(stride);
    offset = builder.createOrFold<arith::AddIOp>(
        builder.createOrFold<arith::MulIOp>(subscript, bytes), offset);
  }
  return offset;
}

/// The bytes of `cells`, given that the outer loops are in `context`.
static Interval emitInterval(Emission &emission, const Array &array,
                             const isl::map &cells, const isl::set &context) {
  isl::map sorted = sortByAddress(array, cells.intersect_domain(context));
  Interval interval;
  interval.first =
      emitCell(emission, array, isl_map_lexmin_pw_multi_aff(sorted.copy()));
  interval.last =
      emitCell(emission, array, isl_map_lexmax_pw_multi_aff(sorted.copy()));
  interval.begin = emitOffset(emission, array, interval.first, 0);
  Value end =
      emitOffset(emission, array, interval.last, getBytes(array.elementType));
  Value exists =
      emission.indices.emitTest(cells.domain().coalesce().gist(context));
  interval.end = emission.builder.createOrFold<arith::SelectOp>(exists, end,
                                                                interval.begin);
  return interval;
}

/// Whether every byte of `interval`, which bounds the writes, is written.
static Value emitIsWhole(Emission &emission, const Array &array,
                         const Footprint &footprint, const Interval &interval) {
  ImplicitLocOpBuilder &builder = emission.builder;
  IndexEmitter &indices = emission.indices;
  if (footprint.certainWrites.is_null() ||
      !footprint.writes.is_subset(footprint.certainWrites).is_true() ||
      !isBox(footprint.writes, indices.dims.size(), array.dimensions.size()))
    return indices.getBool(false);
  Value bytes = indices.getConstant(getBytes(array.elementType));
  for (auto [first, last] : llvm::zip_equal(interval.first, interval.last))
    bytes = builder.createOrFold<arith::MulIOp>(
        builder.createOrFold<arith::AddIOp>(
            builder.createOrFold<arith::SubIOp>(last, first),
            indices.getConstant(1)),
        bytes);
  return builder.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::eq, bytes,
      builder.createOrFold<arith::SubIOp>(interval.end, interval.begin));
}

/// States `footprints` with `announcer`, the reads first. `emitSlice` gives the
/// slice of a kernel's reads or writes.
static void
announce(Emission &emission, const Footprints &footprints,
         const isl::set &context, OpBuilder &announcer,
         function_ref<SmallVector<Value>(const Array &, const isl::map &)>
             emitSlice) {
  Location loc = emission.builder.getLoc();
  unsigned depth = emission.indices.dims.size();
  for (const auto &[array, footprint] : footprints) {
    if (footprint.reads.is_null() ||
        (footprint.reads.is_empty().is_true() && !footprint.writes.is_null()))
      continue;
    Interval bytes = emitInterval(emission, *array,
                                  keepOuter(footprint.reads, depth), context);
    ReadsOp::create(announcer, loc, getView(emission, *array).getBase(),
                    bytes.begin, bytes.end, emitSlice(*array, footprint.reads));
  }
  for (const auto &[array, footprint] : footprints) {
    if (footprint.writes.is_null())
      continue;
    Footprint all{{},
                  keepOuter(footprint.writes, depth),
                  keepOuter(footprint.certainWrites, depth)};
    Interval bytes = emitInterval(emission, *array, all.writes, context);
    Value isWhole = emitIsWhole(emission, *array, all, bytes);
    WritesOp::create(announcer, loc, getView(emission, *array).getBase(),
                     bytes.begin, bytes.end, isWhole,
                     emitSlice(*array, footprint.writes));
  }
}

/// The bytes around the `cells` of the kernel's first iteration, which has the
/// counter `first`, and how far those of each next one lie on. Any slopes give
/// bounds that hold; the right ones give tight bounds.
static SmallVector<Value> emitSlice(Emission &emission, const Node &node,
                                    Value first, const Array &array,
                                    const isl::map &cells,
                                    SmallVector<int64_t> slopes = {}) {
  if (slopes.empty())
    slopes = guessSlopes(emission.plan, node, array, cells);
  if (llvm::all_of(slopes, std::logical_not()))
    return {};
  ImplicitLocOpBuilder &builder = emission.builder;
  IndexEmitter &indices = emission.indices;
  unsigned level = node.getLevel();
  isl::set points = cells.wrap().flatten().remove_divs();
  isl::space space = points.space();
  SmallVector<Value> lowest, highest, steps;
  for (auto [d, slope] : llvm::enumerate(slopes)) {
    SmallVector<isl::aff> parts;
    for (unsigned outer = 0; outer < level; ++outer)
      parts.push_back(dimension(space, outer));
    parts.push_back(dimension(space, level + 1 + d)
                        .sub(scale(dimension(space, level), slope)));
    isl::set offsets = points.apply(tupleOf(space, parts).as_map()).coalesce();
    steps.push_back(indices.getConstant(slope));
    Value start = builder.createOrFold<arith::MulIOp>(first, steps.back());
    lowest.push_back(builder.createOrFold<arith::AddIOp>(
        indices.emitLowest(offsets, level), start));
    highest.push_back(builder.createOrFold<arith::AddIOp>(
        indices.emitHighest(offsets, level), start));
  }
  return {emitOffset(emission, array, lowest, 0),
          emitOffset(emission, array, highest, getBytes(array.elementType)),
          emitOffset(emission, array, steps, -array.offset)};
}

/// Scratch has been cut down to what is live, and so travels whole, but for the
/// slices that ranks take. `first` is null unless `node` is spread.
static void announceScratch(Emission &emission, const Storage &storage,
                            const Node &node, Value first,
                            OpBuilder &announcer) {
  llvm::MapVector<const Array *, bool> areWritten;
  for (const PlacedLeaf &leaf : emission.plan.getLeaves(node))
    for (const Access &access : leaf.statement.accesses)
      if (access.array->isScratch() &&
          emission.plan.buffers.lookup(access.array).isOnDevice)
        areWritten[access.array] |= access.isWrite;
  Location loc = emission.builder.getLoc();
  Value zero = emission.indices.getConstant(0);
  Value isWhole = emission.indices.getBool(false);
  for (auto [array, isWritten] : areWritten) {
    auto [base, bytes] = storage.getExtent(array);
    SmallVector<Value> slice;
    if (first)
      slice = emitSlice(emission, node, first, *array,
                        getScratchCells(emission.plan, node, *array));
    for (size_t end = 0; end + 1 < slice.size(); ++end)
      slice[end] = emission.builder.createOrFold<arith::AddIOp>(
          slice[end], storage.getOffset(array));
    ReadsOp::create(announcer, loc, base, zero, bytes, slice);
    if (isWritten)
      WritesOp::create(announcer, loc, base, zero, bytes, isWhole, slice);
  }
}

bool nu::isHostCodeAmongKernels(const Plan &plan, const Node &parent,
                                const Node &child) {
  auto holdsKernel = [&](const Node &node) {
    return llvm::any_of(plan.getLeaves(node), [&](const PlacedLeaf &leaf) {
      return plan.findGridLevel(leaf).has_value();
    });
  };
  return !holdsKernel(child) && holdsKernel(parent);
}

void nu::announceHostAccesses(Emission &emission, const Storage &storage,
                              const Node &node, const isl::set &context) {
  for (const PlacedLeaf &leaf : emission.plan.getLeaves(node))
    for (const Access &access : leaf.statement.accesses)
      if (!access.array->isScratch() &&
          !llvm::all_of(access.array->dimensions,
                        std::mem_fn(&Term::isBounded))) {
        WriteBackOp::create(emission.builder, /*resident=*/true);
        return;
      }
  Footprints footprints;
  addPart(emission.plan, node, emission.indices.dims.size(), footprints);
  announce(
      emission, footprints, context, emission.builder,
      [](const Array &, const isl::map &) { return SmallVector<Value>(); });
  announceScratch(emission, storage, node, nullptr, emission.builder);
}

void nu::announceKernelAccesses(Emission &emission, const Storage &storage,
                                const Node &node, const isl::set &context,
                                Value first, Block &body) {
  OpBuilder announcer(emission.builder.getContext());
  announcer.setInsertionPointToStart(&body);
  Footprints footprints = getKernelFootprints(emission.plan, node);
  announce(emission, footprints, context, announcer,
           [&](const Array &array, const isl::map &cells) {
             return emitSlice(emission, node, first, array, cells);
           });
  for (const auto &[array, footprint] : footprints) {
    auto announceFar = [&](const isl::map &cells, ValueRange slice) {
      Interval bytes = emitInterval(emission, *array,
                                    keepOuter(cells, node.getLevel()), context);
      ReadsOp::create(announcer, emission.builder.getLoc(),
                      getView(emission, *array).getBase(), bytes.begin,
                      bytes.end, slice, /*far=*/true);
    };
    for (const isl::map &cells : footprint.farReads)
      announceFar(cells, emitSlice(emission, node, first, *array, cells,
                                   footprint.slopes));
    if (!footprint.commonReads.is_null())
      announceFar(footprint.commonReads, {});
  }
  announceScratch(emission, storage, node,
                  isSpread(emission.plan, node) ? first : nullptr, announcer);
}

void nu::requireUncertainMemory(Emission &emission,
                                CheckedArithmetic &checked) {
  llvm::MapVector<const Array *, isl::map> uncertain;
  for (const Access *access : findUncertainAccesses(emission.plan.schedule))
    addTo(uncertain[access->array], keepOuter(access->cells, 0));
  isl::set context = widen(emission.model.guard.assumed, 0);
  for (const auto &[array, cells] : uncertain) {
    checked.require(emission.emitIfOrZero(checked.isValid(), [&] {
      Interval bytes = emitInterval(emission, *array, cells, context);
      return CanCopyOp::create(emission.builder, emission.builder.getI1Type(),
                               getView(emission, *array).getBase(), bytes.begin,
                               bytes.end);
    }));
  }
}

void nu::emitWriteBack(Emission &emission, const Storage &storage) {
  if (!hasKernels(emission.plan.schedule))
    return;
  Value zero = emission.indices.getConstant(0);
  Value isDead = emission.indices.getBool(true);
  for (const auto &[array, buffer] : emission.plan.buffers) {
    if (!buffer.isOnDevice)
      continue;
    auto [base, bytes] = storage.getExtent(array);
    WritesOp::create(emission.builder, base, zero, bytes, isDead, ValueRange());
  }
  WriteBackOp::create(emission.builder, /*resident=*/false);
}
