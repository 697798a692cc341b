//===- Subscripts.h - Fortran's addresses, in the form of C's -------------===//
//
// An element of a Fortran array lies at a sum of products of subscripts, lower
// bounds and strides, most of which come from a descriptor. The model would
// need a parameter for each, and could not tell which elements are neighbours.
// So the preamble folds the lower bounds into the base, and requires that the
// first dimension is contiguous and that each stride divides the next.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_FORTRAN_SUBSCRIPTS_H
#define NU_LIB_FRONTEND_FORTRAN_SUBSCRIPTS_H

#include "../Preamble.h"

#include "Nu/Analysis/Polynomial.h"

namespace llvm::nu {

class FortranSubscripts {
public:
  /// `base` plus a polynomial in bytes.
  struct Place {
    Value *base;
    mlir::nu::Polynomial bytes;
  };

  FortranSubscripts(Candidate &candidate, Preamble &preamble);

  /// Where an access of the candidate points, or null if that is plain.
  const Place *find(Value *pointer) const {
    auto found = places.find(pointer);
    return found == places.end() ? nullptr : &found->second;
  }
  /// The subscripts of an access to a temporary, whose layout is for Nu to
  /// choose.
  ArrayRef<mlir::nu::Polynomial> getSubscripts(Value *pointer) const {
    return temporaries.at(pointer);
  }
  /// How many subscripts the temporary at `base` has; 0 if they are unknown.
  size_t getRank(Value *base) const { return ranks.lookup(base); }
  Value *getFactor(mlir::nu::Symbol symbol) const { return factors[symbol]; }
  /// The address of the array that `base` was shifted from, or else `base`.
  Value *getUnshifted(Value *base) const {
    return unshifted.lookup_or(base, base);
  }
  /// Whether `value` is the length of a dimension.
  bool isExtent(Value *value) const { return extents.contains(value); }
  /// Whether what the preamble requires makes `condition` true.
  bool implies(Value *condition);

private:
  /// `value` times `stride` bytes.
  struct Index {
    Value *value;
    int64_t stride;
  };
  struct Access {
    Value *pointer;
    int64_t size;
    int64_t offset = 0;
    SmallVector<Index, 2> indices;
    mlir::nu::Polynomial bytes;
  };
  struct Array {
    SmallVector<Access, 0> accesses;
    /// The least that an element can take.
    int64_t elementBytes = 1;
    SetVector<Value *> leaves;
    /// Leaves that are subtracted, as lower bounds are.
    SmallPtrSet<Value *, 4> subtracted;
  };

  Value *getCanonical(Value *value);
  void addAccess(Value *pointer, Type *type);
  void collectLeaves(Value *value, Array &array, unsigned depth = 0);
  void requireContiguous(Value *base, const Array &array);
  mlir::nu::Polynomial getSymbol(Value *value);
  mlir::nu::Polynomial expand(Value *value, unsigned depth = 0);
  Value *foldLowerBounds(Value *base, Array &array);
  SmallVector<mlir::nu::Polynomial>
  splitByCounters(const Access &access, int64_t size,
                  SmallVectorImpl<mlir::nu::Polynomial> &steps) const;
  void shapeTemporary(Value *base, const Array &array);

  Candidate &candidate;
  Preamble &preamble;
  MapVector<Value *, Array> arrays;
  DenseMap<Value *, Place> places;
  DenseMap<Value *, SmallVector<mlir::nu::Polynomial, 0>> temporaries;
  DenseMap<Value *, size_t> ranks;
  DenseMap<Value *, Value *> unshifted;
  SetVector<Value *> factors;
  SmallPtrSet<Value *, 8> extents;
  /// The strides that are required to have a form.
  DenseMap<Value *, mlir::nu::Polynomial> strides;
  DenseMap<Value *, mlir::nu::Polynomial> expanded;
};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_FORTRAN_SUBSCRIPTS_H
