//===- ChangeLayout.cpp - `aos_to_soa` and `linearize` on a nest ----------===//
//
// The model has an array for each field already. Each gets scratch, which the
// generator lays out densely, and a nest of copies before and after the region.
//
//===----------------------------------------------------------------------===//

#include "../Editing.h"
#include "../StatementEditor.h"
#include "Directives.h"

using namespace mlir;
using namespace mlir::nu;

/// Whether `array` is the variable `name`, or one of its fields.
static bool belongsTo(const Array &array, StringRef name) {
  StringRef rest = array.name;
  return rest.consume_front(name) &&
         (rest.empty() || rest.starts_with(".") || rest.starts_with("%"));
}

/// How many values `term` takes from its least to its greatest, if that is a
/// constant.
static std::optional<int64_t> getExtent(const Term &term) {
  isl::aff value = dimension(term.values.space(), 0);
  std::optional<int64_t> least = minimumOf(value, term.values);
  std::optional<int64_t> greatest = maximumOf(value, term.values);
  return least && greatest ? std::optional(*greatest - *least + 1)
                           : std::nullopt;
}

/// Whether the elements of `array` are known to follow each other without gaps.
static bool isDense(const Array &array) {
  std::optional<int64_t> expected = getBytes(array.elementType);
  for (const Term &term : llvm::reverse(array.dimensions)) {
    if (!expected || term.scale.getConstant() != expected)
      return false;
    std::optional<int64_t> extent = getExtent(term);
    expected = extent ? std::optional(*expected * *extent) : std::nullopt;
  }
  return true;
}

/// How many of the last subscripts go along a short array within a record.
static unsigned countMemberDimensions(const Array &array) {
  constexpr int64_t maxMemberExtent = 16;
  unsigned count = 0;
  while (count + 1 < array.dimensions.size()) {
    const Term &term = array.dimensions.end()[-1 - static_cast<int>(count)];
    if (getExtent(term).value_or(maxMemberExtent + 1) > maxMemberExtent)
      break;
    ++count;
  }
  return count;
}

namespace {
class LayoutChanger {
public:
  LayoutChanger(Schedule &schedule, ArrayRef<const Array *> fields,
                bool splitsRecords)
      : schedule(schedule), model(schedule.getModel()), fields(fields),
        splitsRecords(splitsRecords) {}

  Refusal run();

private:
  isl::set findExisting(const Array &array) const;
  Refusal move(const Array &array, const isl::set &existing);
  Access redirect(Access access, const Array &copy) const;
  Leaf buildCopy(const Use &example, const Array &copy, const isl::set &cells,
                 bool isBack);

  Schedule &schedule;
  Model &model;
  ArrayRef<const Array *> fields;
  bool splitsRecords;
  std::vector<Leaf> before, after;
};
} // namespace

/// The cells that are sure to be there: those that the nest always touches, and
/// the other fields of their records.
isl::set LayoutChanger::findExisting(const Array &array) const {
  auto haveOneStride = [](const Term &a, const Term &b) {
    return a.scale == b.scale;
  };
  isl::set cells;
  for (const Use &use : findUses(schedule, &array))
    cells = isl::set::empty(use.access->cells.range().space());
  for (const Array *field : fields) {
    std::optional<int64_t> recordBytes =
        array.dimensions.back().scale.getConstant();
    // Offsets are of one record if the model has not moved a subscript to them.
    auto isInFirstRecord = [&](const Array &one) {
      return one.offset >= 0 && one.offset < recordBytes.value_or(0);
    };
    if (field != &array &&
        !(field->base == array.base && field->name != array.name &&
          isInFirstRecord(array) && isInFirstRecord(*field) &&
          llvm::equal(field->dimensions, array.dimensions, haveOneStride)))
      continue;
    for (const Use &use : findUses(schedule, field))
      if (use.access->subscripts && !use.access->isConditional)
        cells = cells.unite(use.access->cells.range()).coalesce();
  }
  return cells;
}

/// The subscripts of members come first, so that the records run fastest.
Access LayoutChanger::redirect(Access access, const Array &copy) const {
  unsigned members = splitsRecords ? countMemberDimensions(*access.array) : 0;
  SmallVector<isl::pw_aff> &subscripts = *access.subscripts;
  std::rotate(subscripts.begin(), subscripts.end() - members, subscripts.end());
  isl::space space = access.cells.range().space();
  SmallVector<isl::aff> order;
  for (unsigned d : llvm::seq<unsigned>(subscripts.size()))
    order.push_back(dimension(space, d));
  std::rotate(order.begin(), order.end() - members, order.end());
  access.cells = access.cells.apply_range(tupleOf(space, order).as_map());
  access.array = &copy;
  return access;
}

/// A nest over `cells` that copies them to `copy`, or back.
Leaf LayoutChanger::buildCopy(const Use &example, const Array &copy,
                              const isl::set &cells, bool isBack) {
  constexpr int farAway = Statement::spacing << 20;
  Location loc = model.region.getLoc();
  Statement &statement = model.statements.emplace_back(
      Statement{loc, isBack ? farAway : -farAway, {}, cells});
  Leaf leaf{&statement, cells};
  SmallVector<isl::aff> counters;
  for (unsigned d : llvm::seq(countDims(cells))) {
    counters.push_back(dimension(cells.space(), d));
    statement.loops.push_back(
        &model.loops.emplace_back(SourceLoop{"copy", nullptr, loc}));
    statement.indices.emplace_back(counters.back());
    leaf.levels.push_back({schedule.addLoop("copy", loc), counters.back()});
    schedule[leaf.levels.back().loop].source = statement.loops.back();
  }
  Access original{
      .array = example.access->array,
      .isWrite = isBack,
      .value = example.access->value,
      .subscripts = statement.indices,
      .cells =
          tupleOf(cells.space(), counters).as_map().intersect_domain(cells)};
  Access moved = redirect(original, copy);
  moved.isWrite = !isBack;
  statement.accesses = {isBack ? moved : original, isBack ? original : moved};
  return leaf;
}

Refusal LayoutChanger::move(const Array &array, const isl::set &existing) {
  SmallVector<Use> uses = findUses(schedule, &array);
  isl::set read = isl::set::empty(existing.space()), written = read;
  for (const Use &use : uses) {
    const Access &access = *use.access;
    if (!access.subscripts)
      return Remark{use.getLoc(), "this subscript depends on data"};
    if (access.value.getType() != uses.front().access->value.getType())
      return Remark{use.getLoc(),
                    "this access has another type than the first"};
    isl::set cells = access.cells.range();
    if (!cells.is_subset(existing).is_true())
      return Remark{use.getLoc(), "whether this element is there to be copied "
                                  "depends on data"};
    // A write that is skipped must leave the old value.
    if (!access.isWrite || access.isConditional)
      read = read.unite(cells).coalesce();
    if (access.isWrite)
      written = written.unite(cells).coalesce();
  }
  if (Refusal refusal = checkUnstaged(schedule, uses))
    return refusal;

  Array &copy = model.arrays.emplace_back(Array{array.name, array.elementType});
  copy.isWritten = true;
  if (!splitsRecords || countMemberDimensions(array) == 0)
    copy.original = &array;
  if (!isEmpty(read))
    before.push_back(buildCopy(uses.front(), copy, read, /*isBack=*/false));
  if (!isEmpty(written))
    after.push_back(buildCopy(uses.front(), copy, written, /*isBack=*/true));
  Replacements replacements;
  for (const Use &use : uses) {
    if (replacements.contains(use.statement))
      continue;
    Statement rewritten = *use.statement;
    for (Access &access : rewritten.accesses)
      if (access.array == &array)
        access = redirect(access, copy);
    replacements[use.statement] = {addStatement(model, rewritten)};
  }
  replaceStatements(schedule, replacements);
  return std::nullopt;
}

Refusal LayoutChanger::run() {
  SmallVector<isl::set> existing = llvm::map_to_vector(
      fields, [&](const Array *field) { return findExisting(*field); });
  for (auto [field, cells] : llvm::zip_equal(fields, existing))
    if (Refusal refusal = move(*field, cells))
      return refusal;
  schedule.leaves.insert(schedule.leaves.begin(), before.begin(), before.end());
  llvm::append_range(schedule.leaves, after);
  return findViolation(schedule, schedule.getRoot());
}

Refusal nu::changeLayout(Schedule &schedule, Location loc, StringRef name,
                         bool splitsRecords) {
  SetVector<const Array *> named;
  for (const Leaf &leaf : schedule.leaves)
    for (const Access &access : leaf.statement->accesses)
      if (belongsTo(*access.array, name))
        named.insert(access.array);
  if (named.empty())
    return Remark{loc, llvm::formatv("the nest uses no array '{0}'", name)};
  // What is scratch, or one cell, or dense already, has the layout.
  SmallVector<const Array *> fields =
      llvm::filter_to_vector(named, [&](const Array *array) {
        return !array->isScratch() && !array->dimensions.empty() &&
               !isDense(*array);
      });
  Schedule changed = schedule;
  if (Refusal refusal = LayoutChanger(changed, fields, splitsRecords).run())
    return refusal;
  schedule = changed;
  return std::nullopt;
}
