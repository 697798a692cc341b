//===- RecordStores.h - The fields of records, stored together ------------===//

#ifndef NU_LIB_TRANSFORMS_GENERATOR_RECORDSTORES_H
#define NU_LIB_TRANSFORMS_GENERATOR_RECORDSTORES_H

#include "Emission.h"

#include "Nu/Analysis/Records.h"

namespace mlir::nu {

/// Collects the vectors that one iteration of an innermost loop stores to the
/// fields of consecutive records, and stores the records whole.
class RecordStores {
public:
  /// Serves nothing unless every lane is on throughout `context`.
  RecordStores(Emission &emission, const Node &node, const isl::set &context);

  bool serves(const Access &access) const { return fields.contains(access.op); }
  void store(const Access &access, Value value);

private:
  Emission &emission;
  DenseMap<Operation *, Field> fields;

  /// By their first field and their first lane.
  DenseMap<std::pair<const Access *, int64_t>, SmallVector<Value>> waiting;
};

} // namespace mlir::nu

#endif // NU_LIB_TRANSFORMS_GENERATOR_RECORDSTORES_H
