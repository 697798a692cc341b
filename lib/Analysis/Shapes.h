//===- Shapes.h - Arrays and subscripts from byte offsets -----------------===//

#ifndef NU_LIB_ANALYSIS_SHAPES_H
#define NU_LIB_ANALYSIS_SHAPES_H

#include "Symbols.h"

namespace mlir::nu {

/// A load or store through a view, while the model is built.
struct Reference {
  ViewOp view;
  bool isWrite;
  /// Bytes from the view's base.
  Polynomial offset;
  /// Where it may run.
  isl::set domain;

  /// For a table of rows, the pointer that `offset` is from.
  std::optional<Polynomial> row;

  /// What `recoverShapes` finds.
  const Array *array = nullptr;
  SmallVector<Polynomial> subscripts;
};

/// The likeliest strides of the array that `offsets` reach, outermost first and
/// ending in 1. Both count elements.
SmallVector<Polynomial> guessStrides(ArrayRef<Polynomial> offsets,
                                     const Symbols &symbols);

/// Adds to `model` the arrays that `references`, which all have one base,
/// reach, and gives each reference its subscripts.
///
/// The strides are a guess from the factors of the indices. A wrong guess costs
/// speed and never correctness: the subscripts always add up to the offset, and
/// the guard checks that distinct subscripts of a written array are distinct
/// cells.
Refusal recoverShapes(ArrayRef<Reference *> references, Symbols &symbols,
                      Model &model);

/// Gives rows to a local array that `references` reach by one subscript such as
/// `i * m + j`, which is not affine. The guard keeps `j` within a row.
void recoverLocalShape(ArrayRef<Reference *> references, Symbols &symbols,
                       Model &model);

} // namespace mlir::nu

#endif // NU_LIB_ANALYSIS_SHAPES_H
