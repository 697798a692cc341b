//===- Records.h - Stores that fill records between them ------------------===//

#ifndef NU_ANALYSIS_RECORDS_H
#define NU_ANALYSIS_RECORDS_H

#include "Nu/Analysis/Model.h"

namespace mlir::nu {

/// A store's place among those that write every field of one record.
struct Field {
  /// The store to the record's first field.
  const Access *first;
  int64_t position;
  int64_t count;
};

/// The stores of the placed `statements`, which run one after another, that can
/// wait for the last of their record. Consecutive records lie along the
/// dimension `lanes`.
DenseMap<Operation *, Field>
findFilledRecords(ArrayRef<const Statement *> statements, unsigned lanes);

} // namespace mlir::nu

#endif // NU_ANALYSIS_RECORDS_H
