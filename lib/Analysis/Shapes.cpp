//===- Shapes.cpp - Arrays and subscripts from byte offsets ---------------===//

#include "Shapes.h"

#include "Nu/Dialect/DeclaredStrides.h"
#include "Nu/Dialect/RowTables.h"

#include <numeric>
#include <set>

using namespace mlir;
using namespace mlir::nu;

/// A smaller constant factor is taken for a step within a row.
constexpr int64_t minRowLength = 8;
/// How far a subscript may reach before its row, into ghost cells.
constexpr int64_t maxHalo = 8;

namespace {

/// A factor that may be a stride, and how strongly the references suggest it.
struct Candidate {
  Polynomial stride;
  unsigned votes;
};

/// Finds the shape of one field. Offsets and strides count records, not bytes.
class FieldShape {
public:
  FieldShape(ArrayRef<Reference *> references, Symbols &symbols, Array &array,
             int64_t recordBytes)
      : references(references), symbols(symbols), array(array),
        recordBytes(recordBytes) {}

  void recover();

private:
  Polynomial getRecord(const Reference &reference) const {
    return (reference.offset - array.offset).divide(recordBytes).first;
  }
  void apply(ArrayRef<Polynomial> strides);
  void addRows();
  void addFortranStrides(SmallVectorImpl<Polynomial> &strides) const;

  bool canHold(ArrayRef<Polynomial> strides) const;
  void preferWrittenRows(SmallVectorImpl<Polynomial> &strides) const;

  ArrayRef<Reference *> references;
  Symbols &symbols;
  Array &array;
  int64_t recordBytes;
};

} // namespace

static Polynomial getPrimitivePart(const Polynomial &polynomial) {
  return polynomial.divide(polynomial.getContent()).first;
}

static SmallVector<Candidate> collectCandidates(ArrayRef<Polynomial> offsets,
                                                const Symbols &symbols) {
  SmallVector<Candidate> candidates;
  for (const Polynomial &offset : offsets) {
    std::map<Symbol, Polynomial> factors;
    for (const auto &[term, coefficient] : offset.getTerms()) {
      Monomial monomial = term;
      auto *index = llvm::find_if(
          monomial, [&](Symbol symbol) { return symbols.varies(symbol); });
      // A loop over one row must still tell it from the other rows.
      if (index == monomial.end() && !llvm::all_equal(offsets))
        index = llvm::find_if(monomial, [&](Symbol symbol) {
          return symbols.isOuterIndex(symbol);
        });
      if (index == monomial.end())
        continue;
      Polynomial &factor = factors[*index];
      monomial.erase(index);
      factor = factor + Polynomial(monomial, coefficient);
    }
    for (auto &[index, factor] : factors) {
      if (factor.getTerms().begin()->second < 0)
        factor = factor * -1;
      auto *known = llvm::find_if(candidates, [&](const Candidate &other) {
        return factor.getDegree() > 0
                   ? getPrimitivePart(other.stride) == getPrimitivePart(factor)
                   : other.stride == factor;
      });
      if (known == candidates.end())
        known = &candidates.emplace_back(Candidate{factor, 0});
      known->stride = getPrimitivePart(factor) *
                      std::gcd(known->stride.getContent(), factor.getContent());
      // A lone index may walk a diagonal.
      known->votes += factors.size() > 1 ? 100 : 1;
    }
  }
  // In `(n - 2 * t) * ld`, every second row is still a row.
  for (Candidate &candidate : candidates) {
    auto [factors, length] = *candidate.stride.getTerms().begin();
    if (factors.empty() || candidate.stride.getTerms().size() > 1)
      continue;
    for (const Polynomial &offset : offsets)
      for (const auto &[term, coefficient] : offset.getTerms())
        if (term.size() > factors.size() &&
            std::ranges::includes(term, factors) &&
            !symbols.varies(Polynomial(term, 1)))
          length = std::gcd(length, coefficient);
    candidate.stride = Polynomial(factors, length);
  }
  // `(2 * i + 1) * n` shows that the rows are shorter than the loop's step.
  for (const Polynomial &offset : offsets)
    for (const auto &[monomial, coefficient] : offset.getTerms())
      for (Candidate &candidate : candidates)
        if (!monomial.empty() &&
            getPrimitivePart(candidate.stride) == Polynomial(monomial, 1))
          candidate.stride = Polynomial(
              monomial, std::gcd(candidate.stride.getContent(), coefficient));
  return candidates;
}

/// Whether two factors are too alike to be strides of different dimensions.
static bool areRivals(const Polynomial &a, const Polynomial &b) {
  auto [leftTerm, left] = *a.getTerms().begin();
  auto [rightTerm, right] = *b.getTerms().begin();
  return leftTerm == rightTerm &&
         (!leftTerm.empty() ||
          std::max(left, right) < 4 * std::min(left, right));
}

static void sortStrides(MutableArrayRef<Polynomial> strides) {
  auto magnitude = [](const Polynomial &stride) {
    return std::pair(stride.getDegree(), stride.getConstant().value_or(0));
  };
  llvm::sort(strides, [&](const Polynomial &a, const Polynomial &b) {
    return magnitude(a) > magnitude(b);
  });
}

SmallVector<Polynomial> nu::guessStrides(ArrayRef<Polynomial> offsets,
                                         const Symbols &symbols) {
  SmallVector<Candidate> candidates = collectCandidates(offsets, symbols);
  SmallVector<Polynomial> strides;
  for (const Candidate &candidate : candidates) {
    bool isBeaten = llvm::any_of(candidates, [&](const Candidate &other) {
      return areRivals(candidate.stride, other.stride) &&
             std::pair(other.votes, &candidate) >
                 std::pair(candidate.votes, &other);
    });
    if (!isBeaten &&
        candidate.stride.getConstant().value_or(minRowLength) >= minRowLength)
      strides.push_back(candidate.stride);
  }
  sortStrides(strides);
  strides.push_back(1);
  return strides;
}

/// Division reads the end of a row, `i * n + n - 1`, as `[i + 1][-1]`.
static void borrowRows(Reference &reference, ArrayRef<Polynomial> strides,
                       Symbols &symbols) {
  for (size_t d = strides.size() - 1; d > 0; --d) {
    auto [length, rest] = strides[d - 1].divide(strides[d]);
    if (rest != 0)
      continue;
    isl::set values =
        symbols.getValues(reference.subscripts[d], reference.domain);
    isl::aff subscript = dimension(values.space(), 0);
    if (maximumOf(subscript, values).value_or(0) < 0 ||
        (length.getConstant() &&
         minimumOf(subscript, values).value_or(0) < -maxHalo)) {
      reference.subscripts[d] = reference.subscripts[d] + length;
      reference.subscripts[d - 1] = reference.subscripts[d - 1] - 1;
    }
  }
}

void FieldShape::apply(ArrayRef<Polynomial> strides) {
  array.dimensions.clear();
  for (const Polynomial &stride : strides)
    array.dimensions.push_back(
        {stride * recordBytes,
         isl::set::empty(widen(symbols.getUniverse(), 1).space())});
  for (Reference *reference : references) {
    reference->array = &array;
    reference->subscripts.clear();
    Polynomial rest = getRecord(*reference);
    for (const Polynomial &stride : strides)
      std::tie(reference->subscripts.emplace_back(), rest) =
          rest.divide(stride);
    borrowRows(*reference, strides, symbols);
    for (auto [term, subscript] :
         llvm::zip_equal(array.dimensions, reference->subscripts)) {
      isl::set values = symbols.getValues(subscript, reference->domain);
      term.values = term.values.unite(symbols.toParameters(values)).coalesce();
    }
  }
}

/// False if the guard could never confirm the shape.
bool FieldShape::canHold(ArrayRef<Polynomial> strides) const {
  for (size_t d = 1; d < strides.size(); ++d) {
    const isl::set &values = array.dimensions[d].values;
    if (!array.dimensions[d].isBounded())
      return false;
    Polynomial row = strides[d - 1].divide(strides[d]).first;
    if (row.getDegree() > 0 &&
        symbols.getDegreeOfBounds(values) > row.getDegree())
      return false;
    std::optional<int64_t> length = row.getConstant();
    std::optional<Window> window =
        length > 0 ? findWindow(values) : std::nullopt;
    if (window && window->size > length)
      return false;
  }
  return true;
}

/// A loop that takes every third row suggests rows three times as long.
void FieldShape::preferWrittenRows(SmallVectorImpl<Polynomial> &strides) const {
  for (Polynomial &stride : strides) {
    std::optional<int64_t> records = stride.getConstant();
    const auto *row = llvm::find_if(array.writtenStrides, [&](int64_t bytes) {
      return records && bytes % recordBytes == 0 &&
             bytes / recordBytes >= minRowLength &&
             *records % (bytes / recordBytes) == 0;
    });
    if (row != array.writtenStrides.end())
      stride = *row / recordBytes;
  }
  strides.erase(llvm::unique(strides), strides.end());
}

/// Fortran declares its dimensions, so `x(i, 1)` and `x(i, 2)` are in different
/// columns although no loop steps from one to the other.
void FieldShape::addFortranStrides(SmallVectorImpl<Polynomial> &strides) const {
  if (!references.front()->view->hasAttr(lowerBoundsAttrName))
    return;
  std::map<Monomial, int64_t> products;
  for (const Reference *reference : references) {
    Polynomial record = getRecord(*reference);
    for (const auto &[term, coefficient] : record.getTerms()) {
      Monomial extents = term;
      llvm::erase_if(extents,
                     [&](Symbol symbol) { return !symbols.isExtent(symbol); });
      if (!extents.empty())
        products[extents] = std::gcd(products[extents], coefficient);
    }
  }
  SmallVector<Polynomial> declared;
  for (const auto &[extents, factor] : products)
    declared.emplace_back(extents, factor);
  for (int64_t bytes : array.writtenStrides)
    if (bytes % recordBytes == 0 && bytes / recordBytes >= minRowLength)
      declared.push_back(bytes / recordBytes);
  for (const Polynomial &stride : declared) {
    llvm::erase_if(strides, std::bind_front(areRivals, stride));
    strides.push_back(stride);
  }
  sortStrides(strides);
}

void FieldShape::recover() {
  SmallVector<Polynomial> strides =
      guessStrides(llvm::map_to_vector(references,
                                       [&](const Reference *reference) {
                                         return getRecord(*reference);
                                       }),
                   symbols);
  preferWrittenRows(strides);
  addFortranStrides(strides);
  apply(strides);
  // Give up dimensions from the inside, constant ones first.
  while (array.isWritten && !canHold(strides)) {
    strides.erase(strides.end() - 2);
    apply(strides);
  }
  if (references.front()->row)
    addRows();
}

void FieldShape::addRows() {
  Term rows{nominalRowBytes,
            isl::set::empty(widen(symbols.getUniverse(), 1).space())};
  for (Reference *reference : references) {
    Polynomial row = reference->row.value_or(0);
    reference->subscripts.insert(reference->subscripts.begin(), row);
    isl::set values = symbols.getValues(row, reference->domain);
    rows.values = rows.values.unite(symbols.toParameters(values)).coalesce();
  }
  array.dimensions.insert(array.dimensions.begin(), rows);
  array.writtenStrides.insert(array.writtenStrides.begin(), nominalRowBytes);
}

/// The distance at which the pattern of the references repeats.
static int64_t getRecordBytes(ArrayRef<Reference *> references) {
  int64_t bytes = 0;
  for (Reference *reference : references) {
    for (const auto &[monomial, coefficient] : reference->offset.getTerms())
      if (!monomial.empty())
        bytes = std::gcd(bytes, coefficient);
  }
  // With constant offsets alone, any size that holds each element serves.
  return bytes ? bytes : 8;
}

static int64_t getConstantTerm(const Polynomial &polynomial) {
  auto term = polynomial.getTerms().find({});
  return term == polynomial.getTerms().end() ? 0 : term->second;
}

/// The constant strides of the views that share the name of `named`.
static SmallVector<int64_t> getWrittenStrides(ArrayRef<Reference *> references,
                                              ViewOp named) {
  if (auto declared =
          named->getAttrOfType<DenseI64ArrayAttr>(declaredStridesAttrName);
      declared && !declared.empty() &&
      *llvm::min_element(declared.asArrayRef()) > 0)
    return llvm::to_vector(declared.asArrayRef());
  if (named->hasAttr(lowerBoundsAttrName))
    return {named.getType().getElementBytes()};
  std::set<int64_t, std::greater<>> strides;
  for (Reference *reference : references)
    if (reference->view.getName() == named.getName())
      for (int64_t stride : reference->view.getStaticStrides())
        if (stride > 0)
          strides.insert(stride);
  if (strides.empty())
    return {named.getType().getElementBytes()};
  return llvm::to_vector(strides);
}

Refusal nu::recoverShapes(ArrayRef<Reference *> references, Symbols &symbols,
                          Model &model) {
  int64_t recordBytes = getRecordBytes(references);
  // Each field by its offset in the record and its size.
  std::map<std::pair<int64_t, int64_t>, SmallVector<Reference *>> fields;
  for (Reference *reference : references)
    fields[{llvm::mod(getConstantTerm(reference->offset), recordBytes),
            reference->view.getType().getElementBytes()}]
        .push_back(reference);

  auto isWrite = [](const Reference *reference) { return reference->isWrite; };
  bool isWritten = llvm::any_of(references, isWrite);
  // The field before the first is the last of the previous record.
  auto [lastOffset, lastBytes] = fields.rbegin()->first;
  int64_t previousEnd = lastOffset + lastBytes - recordBytes;
  for (auto &[field, members] : fields) {
    ViewOp view = members.front()->view;
    if (isWritten && field.first < previousEnd)
      return Remark{view.getLoc(),
                    llvm::formatv("'{0}' is accessed in pieces that overlap",
                                  view.getName())};
    previousEnd = field.first + field.second;

    Array &array = model.arrays.emplace_back(
        Array{view.getName().str(), view.getType().getElementType(),
              view.getBase(), field.first});
    array.isWritten = llvm::any_of(members, isWrite);
    array.writtenStrides = getWrittenStrides(references, view);
    FieldShape(members, symbols, array, recordBytes).recover();
  }
  return std::nullopt;
}

void nu::recoverLocalShape(ArrayRef<Reference *> references, Symbols &symbols,
                           Model &model) {
  auto positions = llvm::map_to_vector(
      references, [](Reference *each) { return each->subscripts.back(); });
  if (llvm::all_of(positions,
                   [&](const Polynomial &position) {
                     return symbols.toAffine(position).has_value();
                   }) ||
      llvm::any_of(positions, [&](const Polynomial &position) {
        return !position.isValid() || symbols.dependsOnData(position);
      }))
    return;
  SmallVector<Polynomial> strides = guessStrides(positions, symbols);
  SmallVector<Reference, 0> shaped(llvm::make_pointee_range(references));
  SmallVector<isl::set> forbidden;
  for (auto [reference, rest] : llvm::zip_equal(shaped, positions)) {
    reference.subscripts.clear();
    for (const Polynomial &stride : strides)
      std::tie(reference.subscripts.emplace_back(), rest) = rest.divide(stride);
    borrowRows(reference, strides, symbols);
    for (size_t d = 1; d < strides.size(); ++d) {
      auto [length, odd] = strides[d - 1].divide(strides[d]);
      std::optional<isl::pw_aff> at = symbols.toAffine(reference.subscripts[d]);
      std::optional<isl::pw_aff> end = symbols.toAffine(length);
      if (odd != 0 || !at || !end ||
          symbols.getDegreeOfBounds(
              symbols.getValues(reference.subscripts[d], reference.domain)) >
              std::max(length.getDegree(), 1U))
        return;
      forbidden.push_back(symbols.toParameters(reference.domain.intersect(
          at->lt_set(symbols.getConstant(0)).unite(at->ge_set(*end)))));
    }
  }
  model.guard.forbidden.append(forbidden);
  for (auto [reference, own] : llvm::zip_equal(references, shaped)) {
    reference->subscripts.pop_back();
    reference->subscripts.append(own.subscripts);
  }
  for (Array &array : model.arrays)
    if (&array == references.front()->array)
      array.localRank = strides.size();
}
