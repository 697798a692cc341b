//===- Witness.cpp - One pair of conflicting iterations, in words ---------===//

#include "Nu/Analysis/Dependences.h"

#include "Nu/Analysis/Spelling.h"

using namespace mlir;
using namespace mlir::nu;

/// Narrows `set` to where `function` has the value that is easiest to read, and
/// returns that: the least that is not negative, or else the greatest.
static int64_t fixSimplest(isl::set &set, const isl::pw_aff &function) {
  isl::set values = imageOf(function, set);
  isl::aff value = dimension(values.space(), 0);
  std::optional<int64_t> simplest =
      minimumOf(value, values.intersect(Constraint{value, false}.toSet()));
  if (!simplest)
    simplest = maximumOf(value, values);
  set = set.intersect(
      function.eq_set(constant(set.space(), simplest.value_or(0))));
  return simplest.value_or(0);
}

/// Fixes the iteration of `statement`, whose counters start at `offset` in
/// `pair`, and describes it.
static std::string fixIteration(isl::set &pair, const Statement &statement,
                                unsigned offset) {
  if (statement.loops.empty())
    return "the code outside the loops";
  SmallVector<isl::aff> counters;
  for (unsigned d = 0; d < statement.loops.size(); ++d)
    counters.push_back(dimension(pair.space(), offset + d));
  SmallVector<std::string> parts;
  for (auto [loop, index] : llvm::zip(statement.loops, statement.indices))
    parts.push_back(llvm::formatv(
        "{0}={1}", loop->label,
        fixSimplest(pair, index.pullback(tupleOf(pair.space(), counters)))));
  return "iteration (" + llvm::join(parts, ", ") + ")";
}

/// Fixes the parameters in the subscripts of `conflict`, and describes them.
static std::string fixParameters(isl::set &pair, const Conflict &conflict) {
  SmallVector<std::string> parts;
  isl::space space = pair.space();
  for (int d = 0; d < isl_space_dim(space.get(), isl_dim_param); ++d) {
    auto isInvolved = [&](const isl::pw_aff &subscript) {
      return isl_pw_aff_involves_dims(subscript.get(), isl_dim_param, d, 1) ==
             isl_bool_true;
    };
    auto isUsed = [&](const Access *access) {
      return access->subscripts &&
             llvm::any_of(*access->subscripts, isInvolved);
    };
    if (!isUsed(conflict.source) && !isUsed(conflict.sink))
      continue;
    isl::id id = space.dim_id(isl::dim::param, d);
    parts.push_back(
        llvm::formatv("{0}={1}", id.name(),
                      fixSimplest(pair, isl::pw_aff::param_on_domain(
                                            isl::set::universe(space), id))));
  }
  return parts.empty() ? "" : ", when " + llvm::join(parts, " and ");
}

/// The subscripts that the source would write for the cell that the model has
/// at `subscripts`. Nothing if that depends on the length of a row.
static std::optional<SmallVector<int64_t>>
getWrittenSubscripts(const Array &array, ArrayRef<int64_t> subscripts) {
  if (array.original)
    return getWrittenSubscripts(*array.original, subscripts);
  // The first subscripts of scratch choose an iteration's copy.
  if (array.isScratch())
    return llvm::to_vector(subscripts.take_back(array.localRank));
  subscripts = subscripts.take_back(array.dimensions.size());
  SmallVector<int64_t> written;
  int64_t bytes = array.offset;
  for (auto [term, subscript] : llvm::zip(array.dimensions, subscripts)) {
    if (std::optional<int64_t> stride = term.scale.getConstant())
      bytes += *stride * subscript;
    else if (term.scale.getContent() == array.writtenStrides.front())
      written.push_back(subscript);
    else
      return std::nullopt;
  }
  for (int64_t stride : array.writtenStrides) {
    written.push_back(llvm::divideFloorSigned(bytes, stride));
    bytes = llvm::mod(bytes, stride);
  }
  return written;
}

/// Fixes the cell that both accesses of `conflict` touch, and describes it.
static std::string fixCell(isl::set &pair, const Conflict &conflict,
                           unsigned sinkDepth) {
  const Array &array = *conflict.source->array;
  if (array.isScalar)
    return array.name;
  std::optional<SmallVector<int64_t>> written;
  if (conflict.source->subscripts && conflict.sink->subscripts) {
    SmallVector<int64_t> subscripts;
    for (const isl::pw_aff &subscript : *conflict.source->subscripts)
      subscripts.push_back(
          fixSimplest(pair, subscript.add_dims(isl::dim::in, sinkDepth)));
    written = getWrittenSubscripts(array, subscripts);
  }
  std::optional<ArrayRef<int64_t>> lowerBounds =
      findLowerBounds(conflict.source->op);
  if (lowerBounds && lowerBounds->empty() && written == SmallVector<int64_t>{0})
    return array.name;
  if (!written || (lowerBounds && lowerBounds->size() != written->size()))
    return "an element of " + array.name;
  if (lowerBounds) {
    SmallVector<std::string> parts;
    for (auto [subscript, first] :
         llvm::zip(llvm::reverse(*written), *lowerBounds))
      parts.push_back(std::to_string(subscript + first));
    return spellFortranElement(array.name, parts);
  }
  std::string cell = array.name;
  for (int64_t subscript : *written)
    cell += llvm::formatv("[{0}]", subscript);
  return cell;
}

Remark nu::describeWitness(const Statement &source, const Statement &sink,
                           const Conflict &conflict, const isl::set &pairs) {
  isl::set pair = pairs;
  std::string first = fixIteration(pair, source, 0);
  std::string second = fixIteration(pair, sink, source.loops.size());
  std::string parameters = fixParameters(pair, conflict);
  std::string cell = fixCell(pair, conflict, sink.loops.size());

  bool isExact = conflict.source->subscripts && conflict.sink->subscripts;
  auto verb = [](const Access *access, bool isCertain) {
    StringRef stem = access->isWrite ? "write" : "read";
    return (isCertain ? stem + "s" : "may " + stem).str();
  };
  return {Use{&source, conflict.source}.getLoc(),
          llvm::formatv(
              "{0} {1} {2}, which {3} {4} afterwards{5}", first,
              verb(conflict.source, !conflict.source->isConditional), cell,
              second,
              verb(conflict.sink, isExact && !conflict.sink->isConditional),
              parameters),
          {},
          /*dependsOnBounds=*/true};
}
