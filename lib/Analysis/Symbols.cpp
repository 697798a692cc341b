//===- Symbols.cpp - The variables of a model under construction ----------===//

#include "Symbols.h"

#include "Nu/Analysis/Spelling.h"
#include "Nu/Dialect/Directives.h"
#include "Nu/Dialect/Utils.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::nu;

/// A heavier function of bounded parameters could overflow 64 bits.
constexpr double maxWeight = 1 << 21;
/// More cases make a function opaque.
constexpr size_t maxCases = 9;

unsigned nu::getWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

Symbols::Symbols(Model &model)
    : model(model),
      universe(isl::set::universe(isl::space::unit(model.isl.get()))) {}

Symbol Symbols::addParameter(StringRef name) {
  Symbol symbol = entries.size();
  // The name may repeat; the user pointer identifies the symbol.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto *user = reinterpret_cast<void *>(static_cast<uintptr_t>(symbol));
  isl::id id = isl::id::alloc(model.isl.get(), name.str(), user);
  ids[symbol] = id;
  entries.push_back({isl::pw_aff::param_on_domain(universe, id), universe});
  return symbol;
}

SmallVector<Symbol> Symbols::getSymbols(const isl::space &space) {
  SmallVector<Symbol> symbols;
  for (int i = 0; i < isl_space_dim(space.get(), isl_dim_param); ++i)
    symbols.push_back(reinterpret_cast<uintptr_t>(
        space.dim_id(isl::dim::param, i).get_user()));
  return symbols;
}

Symbol Symbols::addIndex(StringRef name) { return addParameter(name); }

Polynomial Symbols::getInvariant(Value value) {
  auto [entry, isNew] = invariants.try_emplace(value, entries.size());
  Symbol symbol = entry->second;
  if (isNew) {
    std::string name = spell(value);
    addParameter(StringRef(name).contains('?')
                     ? "p" + std::to_string(invariants.size() - 1)
                     : name);
    entries.back().isInvariant = true;
    entries.back().factors = {symbol};
    model.invariants[symbol] = value;
  }
  return {{symbol}, 1};
}

Symbol Symbols::getProduct(const Monomial &factors) {
  auto [entry, isNew] = products.try_emplace(factors, entries.size());
  if (isNew) {
    addParameter(llvm::join(
        llvm::map_to_vector(
            factors, [&](Symbol factor) { return ids.lookup(factor).name(); }),
        "*"));
    entries.back().isInvariant = true;
    entries.back().factors = factors;
  }
  return entry->second;
}

Polynomial Symbols::addDerived(const isl::pw_aff &function,
                               ArrayRef<Polynomial> operands) {
  Entry entry{function.coalesce(), universe};
  if (piecesOf(entry.function).size() > maxCases)
    return addUnknown();
  for (const Polynomial &operand : operands) {
    entry.facts = entry.facts.intersect(getFacts(operand));
    entry.dependsOnData |= dependsOnData(operand);
    entry.weight = std::max(entry.weight, getWeight(operand));
  }
  entries.push_back(entry);
  return {{static_cast<Symbol>(entries.size() - 1)}, 1};
}

Polynomial
Symbols::addUnknown(function_ref<isl::set(const isl::pw_aff &)> describe,
                    ArrayRef<Polynomial> operands) {
  Symbol symbol = addParameter("data");
  isl::set facts = describe ? describe(entries[symbol].function) : universe;
  for (const Polynomial &operand : operands)
    facts = facts.intersect(getFacts(operand));
  if (piecesOf(facts).size() <= maxCases)
    entries[symbol].facts = facts;
  entries[symbol].dependsOnData = true;
  return {{symbol}, 1};
}

static SmallVector<Symbol> symbolsOf(const Polynomial &polynomial) {
  SmallVector<Symbol> symbols;
  for (const auto &[monomial, coefficient] : polynomial.getTerms())
    symbols.append(monomial);
  return symbols;
}

bool Symbols::varies(const Polynomial &polynomial) const {
  return llvm::any_of(symbolsOf(polynomial),
                      [&](Symbol symbol) { return varies(symbol); });
}

bool Symbols::isOuterIndex(Symbol symbol) const {
  auto index = dyn_cast_or_null<BlockArgument>(model.invariants.lookup(symbol));
  if (!index)
    return false;
  Operation *owner = index.getOwner()->getParentOp();
  auto function = dyn_cast<FunctionOpInterface>(owner);
  bool isIndex =
      function && index.getOwner()->isEntryBlock()
          ? bool(function.getArgAttr(index.getArgNumber(), outerIndexAttrName))
          : isa<DoOp>(owner);
  return isIndex && contains<DirectiveOp>(model.region);
}

bool Symbols::isExtent(Symbol symbol) const {
  return nu::isExtent(model.invariants.lookup(symbol));
}

bool Symbols::dependsOnData(const Polynomial &polynomial) const {
  return llvm::any_of(symbolsOf(polynomial), [&](Symbol symbol) {
    return entries[symbol].dependsOnData;
  });
}

isl::set Symbols::getFacts(const Polynomial &polynomial) const {
  isl::set facts = universe;
  for (Symbol symbol : symbolsOf(polynomial))
    if (entries[symbol].dependsOnData)
      facts = facts.intersect(entries[symbol].facts);
  return facts;
}

double Symbols::getWeight(const Polynomial &polynomial, int64_t modulus) const {
  double sum = 0;
  for (const auto &[monomial, coefficient] : polynomial.getTerms()) {
    if (monomial.empty())
      continue;
    int64_t factor = std::abs(coefficient);
    if (modulus)
      factor = std::min(factor % modulus, modulus - factor % modulus);
    sum += static_cast<double>(factor) * entries[monomial[0]].weight;
  }
  return sum;
}

isl::pw_aff Symbols::getConstant(int64_t value) const {
  return constant(universe.space(), value);
}

std::optional<isl::pw_aff> Symbols::toAffine(const Polynomial &polynomial) {
  if (!polynomial.isValid() || getWeight(polynomial) > maxWeight)
    return std::nullopt;
  isl::pw_aff sum = getConstant(0);
  for (const auto &[monomial, coefficient] : polynomial.getTerms()) {
    isl::pw_aff term = getConstant(coefficient);
    if (!monomial.empty()) {
      bool isProduct = monomial.size() > 1;
      if (isProduct && varies(Polynomial(monomial, 1)))
        return std::nullopt;
      Symbol symbol = isProduct ? getProduct(monomial) : monomial[0];
      term = term.mul(entries[symbol].function);
    }
    sum = sum.add(term);
    if (piecesOf(sum).size() > maxCases)
      return std::nullopt;
  }
  return sum;
}

isl::set Symbols::getTypeRanges(const isl::set &set) const {
  isl::set ranges = universe;
  for (Symbol symbol : getSymbols(set.space())) {
    Value value = model.invariants.lookup(symbol);
    if (!value || getWidth(value.getType()) > 32)
      continue;
    unsigned width = getWidth(value.getType());
    const isl::pw_aff &parameter = entries[symbol].function;
    ranges =
        ranges.intersect(parameter.ge_set(getConstant(llvm::minIntN(width))))
            .intersect(parameter.le_set(getConstant(llvm::maxIntN(width))));
  }
  return ranges;
}

unsigned Symbols::getDegreeOfBounds(const isl::set &values) const {
  isl::set bounds = isl::manage(isl_set_drop_constraints_not_involving_dims(
      values.copy(), isl_dim_set, 0, 1));
  size_t degree = 0;
  for (auto [position, symbol] : llvm::enumerate(getSymbols(bounds.space())))
    if (bounds.involves_dims(isl::dim::param, position, 1).is_true())
      degree = std::max(degree, entries[symbol].factors.size());
  return degree;
}

isl::set Symbols::getValues(const Polynomial &polynomial,
                            const isl::set &domain) {
  std::optional<isl::pw_aff> function = toAffine(polynomial);
  isl::set values = function
                        ? isl::manage(isl_set_from_pw_aff(function->release()))
                        : widen(universe, 1);
  return values.intersect_params(domain).intersect_params(getFacts(polynomial));
}

isl::multi_id Symbols::getIds(ArrayRef<Symbol> indices) const {
  isl::id_list list(model.isl.get(), static_cast<int>(indices.size()));
  for (Symbol index : indices)
    list = list.add(ids.lookup(index));
  return isl::multi_id(universe.space().add_unnamed_tuple(indices.size()),
                       list);
}

template <typename Object>
Object Symbols::forgetVarying(Object object) {
  SmallVector<Symbol> symbols = getSymbols(object.space());
  for (unsigned position = symbols.size(); position-- > 0;) {
    if (varies(symbols[position]))
      object = object.project_out(isl::dim::param, position, 1);
    else
      parameters.insert(symbols[position]);
  }
  return object.coalesce();
}

isl::set Symbols::toParameters(const isl::set &set) {
  return forgetVarying(set);
}

isl::set Symbols::bind(const isl::set &set, ArrayRef<Symbol> indices) {
  return forgetVarying(set.unbind_params(getIds(indices)));
}

isl::map Symbols::bindRelation(const isl::set &cells,
                               ArrayRef<Symbol> indices) {
  return forgetVarying(cells.unbind_params_insert_domain(getIds(indices)));
}

isl::pw_aff Symbols::bind(const isl::pw_aff &function,
                          ArrayRef<Symbol> indices) {
  isl::multi_pw_aff tuple(function);
  isl::pw_aff bound = tuple.unbind_params_insert_domain(getIds(indices)).at(0);
  bound = isl::manage(isl_pw_aff_drop_unused_params(bound.release()));
  parameters.insert_range(getSymbols(bound.space()));
  return bound;
}

isl::space Symbols::finish() {
  isl::space space = universe.space();
  SmallVector<Symbol> sorted = parameters.takeVector();
  llvm::sort(sorted);
  for (Symbol symbol : sorted) {
    assert((model.isl.hasFailed() || !varies(symbol)) && "unbound index");
    space = space.add_param(ids.lookup(symbol));
    model.parameters.emplace_back(entries[symbol].factors, 1);
  }
  return space;
}
