//===- Symbols.h - The variables of a model under construction ------------===//
//
// While a model is built, every symbol is an isl parameter, loop indices too.
// Sets and functions from any depth then combine without changes of space, and
// the indices become dimensions once, at the end.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_ANALYSIS_SYMBOLS_H
#define NU_LIB_ANALYSIS_SYMBOLS_H

#include "Nu/Analysis/Model.h"

namespace mlir::nu {

class Symbols {
public:
  explicit Symbols(Model &model);

  /// The counter of a modelled loop.
  Symbol addIndex(StringRef name);
  /// An integer that is fixed throughout the region.
  Polynomial getInvariant(Value value);
  /// A quasi-affine function of `operands`, such as a minimum or a quotient.
  Polynomial addDerived(const isl::pw_aff &function,
                        ArrayRef<Polynomial> operands);
  /// A value that depends on data. `describe` gives what is known of it, in
  /// terms of `operands`.
  Polynomial
  addUnknown(function_ref<isl::set(const isl::pw_aff &)> describe = nullptr,
             ArrayRef<Polynomial> operands = {});

  bool varies(Symbol symbol) const { return !entries[symbol].isInvariant; }
  bool varies(const Polynomial &polynomial) const;
  /// Whether it is the index of a loop around a directed region.
  bool isOuterIndex(Symbol symbol) const;
  /// Whether it is the length of a dimension of a Fortran array.
  bool isExtent(Symbol symbol) const;
  bool dependsOnData(const Polynomial &polynomial) const;
  /// What is known of the data that `polynomial` depends on.
  isl::set getFacts(const Polynomial &polynomial) const;

  /// The sum of the magnitudes of the factors in `polynomial`, also of those
  /// inside derived symbols. With a `modulus`, each counts by its distance from
  /// a multiple of that.
  double getWeight(const Polynomial &polynomial, int64_t modulus = 0) const;

  /// Fails if a varying symbol is multiplied by another symbol.
  std::optional<isl::pw_aff> toAffine(const Polynomial &polynomial);
  isl::pw_aff getConstant(int64_t value) const;
  const isl::set &getUniverse() const { return universe; }
  /// The values that the types of the parameters in `set` allow.
  isl::set getTypeRanges(const isl::set &set) const;

  /// The highest degree among the parameters that bound `values`.
  unsigned getDegreeOfBounds(const isl::set &values) const;

  /// The values of `polynomial` on `domain`, as a set with one dimension.
  isl::set getValues(const Polynomial &polynomial, const isl::set &domain);

  /// These make `indices` the dimensions of a domain, and forget the other
  /// varying symbols.
  isl::set bind(const isl::set &set, ArrayRef<Symbol> indices);
  isl::pw_aff bind(const isl::pw_aff &function, ArrayRef<Symbol> indices);
  isl::map bindRelation(const isl::set &cells, ArrayRef<Symbol> indices);
  /// Forgets every varying symbol.
  isl::set toParameters(const isl::set &set);

  /// Records the parameters that the functions above have let through in the
  /// model, and returns their space.
  isl::space finish();

private:
  struct Entry {
    /// The symbol in terms of isl parameters.
    isl::pw_aff function;
    isl::set facts;
    /// The product of invariants that a parameter stands for.
    Monomial factors;
    bool isInvariant = false;
    bool dependsOnData = false;
    double weight = 1;
  };

  Symbol addParameter(StringRef name);
  Symbol getProduct(const Monomial &factors);
  isl::multi_id getIds(ArrayRef<Symbol> indices) const;
  /// The symbols that are the parameters of `space`.
  static SmallVector<Symbol> getSymbols(const isl::space &space);
  template <typename Object>
  Object forgetVarying(Object object);

  Model &model;
  isl::set universe;
  std::vector<Entry> entries;
  DenseMap<Symbol, isl::id> ids;
  DenseMap<Value, Symbol> invariants;
  std::map<Monomial, Symbol> products;
  llvm::SetVector<Symbol> parameters;
};

/// The width of an integer or index type.
unsigned getWidth(Type type);

} // namespace mlir::nu

#endif // NU_LIB_ANALYSIS_SYMBOLS_H
