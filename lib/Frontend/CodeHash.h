//===- CodeHash.h - Tells whether code has changed ------------------------===//

#ifndef NU_LIB_FRONTEND_CODEHASH_H
#define NU_LIB_FRONTEND_CODEHASH_H

#include "llvm/IR/Function.h"
#include "llvm/Support/raw_ostream.h"

namespace llvm::nu {

/// A digest of what some code computes. Positions, metadata, and the names of
/// values, types and private constants do not count.
class CodeHash {
public:
  void add(StringRef word) { stream << word << ' '; }
  /// Values from outside `blocks` count by their type and their first use.
  void add(ArrayRef<BasicBlock *> blocks);
  /// Adds the body of `function`, whatever its linkage.
  void add(Function &function);

  /// Adds the bodies and initial values of all `globals` that have one here.
  void addDefinitions();
  /// Adds the instructions that compute the operands of `blocks`.
  void addInputs(ArrayRef<BasicBlock *> blocks);

  /// Sixteen hexadecimal digits.
  std::string finish() const;

  /// The globals that the code reaches, also through those that are local or
  /// defined in each of their users.
  SmallVector<GlobalValue *> globals;

private:
  void addType(Type *type);
  void addValue(Value *value);
  void addGlobal(GlobalValue &global);
  void addDefinition(GlobalValue &global);
  void addInstruction(Instruction &inst);
  void addDetails(Instruction &inst);
  void addAttributes(AttributeList attributes);

  std::string text;
  raw_string_ostream stream{text};
  DenseMap<Value *, unsigned> numbers;
};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_CODEHASH_H
