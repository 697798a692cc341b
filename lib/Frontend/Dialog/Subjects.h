//===- Subjects.h - What claims about a nest can name ---------------------===//

#ifndef NU_LIB_FRONTEND_DIALOG_SUBJECTS_H
#define NU_LIB_FRONTEND_DIALOG_SUBJECTS_H

#include "../PreparedFunction.h"
#include "Claim.h"

#include <map>

namespace llvm::nu {

/// The arrays, integers, sums and callees of a nest, by their names.
class Subjects {
public:
  explicit Subjects(Loop &nest);

  /// The claims that might matter, apart from conditions. Those that a user
  /// would least like to make come first.
  SmallVector<Claim, 0> propose() const;
  /// The first name of `claim` that is unknown here, if any.
  std::optional<StringRef> findUnknown(const Claim &claim) const;
  /// All the names, as part of what identifies the nest.
  std::string listAll() const;

  struct Array {
    /// Null if several arrays go by the name.
    Value *base;
    bool isWritten = false;
    /// Whether its elements lead to the address of a store, or to a comparison.
    bool holdsSubscripts = false, isCompared = false;
    /// Whether it is a table of pointers to the elements.
    bool hasRows = false;
  };

  Loop &nest;
  /// In the order of their first use.
  MapVector<std::string, Array, std::map<std::string, unsigned>> arrays;
  /// A variable may be loaded both before the nest and in it.
  std::map<std::string, SmallSetVector<Value *, 2>> integers;
  /// The operations from each accumulator's old value to its new one.
  std::map<std::string, SetVector<Instruction *>> sums;
  /// The functions whose calls `pure` would let Nu raise.
  std::map<std::string, Function *> callees;

private:
  void addAccess(Instruction &access);
  void addInteger(Value *value, unsigned depth);
  void addSum(StringRef name, Value *old, Value *next);
  void addCall(CallBase &call);
};

/// Claims, stated on a nest as its directives would be. They are taken back
/// when this object goes, unless they are kept. Pure calls must be marked
/// already.
class Supposition {
public:
  Supposition(PreparedFunction &function, const Subjects &subjects,
              ArrayRef<Claim> claims);
  Supposition(const Supposition &) = delete;
  ~Supposition();

  void keep() { isKept = true; }

private:
  void state(const Claim &claim);
  void stateCondition(const Claim &claim, bool takesLast);
  void addMarker(StringRef text, ArrayRef<Value *> values);
  Value *repeat(Value *value);
  void reread();

  PreparedFunction &function;
  const Subjects &subjects;
  SmallVector<Instruction *> added, reordered;
  SmallVector<GlobalVariable *> strings;
  IRBuilder<ConstantFolder, IRBuilderCallbackInserter> builder;
  bool isKept = false;
};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_DIALOG_SUBJECTS_H
