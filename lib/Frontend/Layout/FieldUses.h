//===- FieldUses.h - Shows that each use is of one field ------------------===//

#ifndef NU_LIB_FRONTEND_LAYOUT_FIELDUSES_H
#define NU_LIB_FRONTEND_LAYOUT_FIELDUSES_H

#include "Layout.h"
#include "Record.h"

namespace llvm::nu {

/// `root + offset + sum(value * stride)`, in bytes.
struct FieldAddress {
  struct Term {
    Value *value;
    int64_t stride;
  };

  /// The variable, or the load of an allocatable array's address.
  Value *root;
  int64_t offset = 0;
  SmallVector<Term, 2> terms;
  /// Whether the pointer may stand for more than the member that it lies in: it
  /// is the start of the whole array, or the end of the member before.
  bool isBetweenMembers = true;
  /// Whether a term has moved such a pointer by less than records.
  bool mayCrossMembers = false;
};

/// Whether `term` goes from a cell to the same one of another record.
bool stepsOverRecords(FieldAddress::Term term, const Record &record);

/// All that a module does with an array of records.
struct FieldUses {
  /// The operands that point into one field: of loads and stores, of calls,
  /// and of the instructions that fill descriptors.
  SmallVector<std::pair<Use *, FieldAddress>, 0> operands;
  /// What has no meaning once those are gone, each before its users.
  SmallVector<Instruction *> leftovers;
};

/// The loads of the address from the descriptor of an allocatable array.
std::optional<Prevention> findAddressLoads(Value &descriptor,
                                           SmallVectorImpl<Value *> &loads);

/// Finds the uses of `array`, or the one that is not confined to a field. On
/// the way it turns copies of records into copies of fields, resolves local
/// pointers, and inlines the small functions that records are passed to.
std::optional<Prevention> findFieldUses(const DeclaredArray &array,
                                        const Record &record, FieldUses &uses);

/// Makes `transfer`, which reaches `address` and beyond its cell, reach less of
/// the array at a time. Returns false if its length does not allow that.
bool splitTransfer(MemIntrinsic &transfer, const FieldAddress &address,
                   const Record &record);

/// Has the load, store or call that `pointer` is an operand of work on a local
/// copy of a `type`.
void goThroughCopy(Use &pointer, Type *type);

/// Rids the array of a phi or a comparison of pointers, one of which is at
/// `address`. Fails unless all point to that place in some record of it, and
/// then leaves the function broken.
bool replaceWithSubscripts(Instruction &user, const FieldAddress &address,
                           const Record &record);

/// The store that ends the chain of `insertvalue`s from `part`, or null.
StoreInst *findDescriptorStore(InsertValueInst &part);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_LAYOUT_FIELDUSES_H
