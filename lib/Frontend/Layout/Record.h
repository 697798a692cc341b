//===- Record.h - The fields of a record, nested ones too -----------------===//

#ifndef NU_LIB_FRONTEND_LAYOUT_RECORD_H
#define NU_LIB_FRONTEND_LAYOUT_RECORD_H

#include "llvm/IR/DataLayout.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm::nu {

/// A number, a pointer or a union, or an array of them.
struct Field {
  struct Dimension {
    int64_t stride, count;
    /// How many of the field's cells one step passes over.
    int64_t cells;
  };

  /// The dimension along which `bytes` is a whole number of steps, or null.
  const Dimension *findDimension(int64_t bytes) const;

  Type *type;
  /// Of its first cell.
  int64_t offset, bytes;
  /// The arrays in the record that it lies in, outermost first.
  SmallVector<Dimension, 1> dimensions;
  int64_t cells = 1;
  /// Whether a record, nested or not, starts at the same address.
  bool comesFirst = false;
};

/// A byte of a record.
struct Cell {
  /// Null for padding.
  const Field *field = nullptr;
  int64_t number = 0;
  /// How far into the cell the byte lies.
  int64_t rest = 0;
};

class Record {
public:
  /// If it `keepsStrings`, an array of bytes is one cell.
  Record(StructType *type, const DataLayout &layout, bool keepsStrings);

  /// `offset` counts from the start of any record of an array.
  Cell find(int64_t offset) const;

  int64_t bytes;
  SmallVector<Field, 0> fields;

private:
  void add(Field field, const DataLayout &layout);

  bool keepsStrings;
};

/// A constant that divides `value`. Zero if `value` is.
int64_t findFactor(Value *value);

/// `value / divisor` in 64 bits, where `divisor` divides `findFactor(value)`.
Value *divideExactly(IRBuilder<> &builder, Value *value, int64_t divisor);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_LAYOUT_RECORD_H
