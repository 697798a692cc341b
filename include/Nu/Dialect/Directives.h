//===- Directives.h - What each directive takes and means -----------------===//

#ifndef NU_DIALECT_DIRECTIVES_H
#define NU_DIALECT_DIRECTIVES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace mlir::nu {

/// No number in a directive or a step is larger.
constexpr int64_t maxNumber = int64_t{1} << 20;

/// Marks an argument of a raised function that is the index of a loop around
/// its call.
constexpr StringLiteral outerIndexAttrName = "nu.outer_index";

/// One row of the directive reference. Every front end takes its syntax from
/// here.
struct DirectiveInfo {
  enum class Operands : uint8_t {
    /// Constants only.
    Numbers,
    /// At least one name of a variable or array.
    Names,
    /// An integer that may be known only at run time, then constants.
    Value,
  };

  StringRef name;
  /// Its forms, separated by `;`.
  StringRef forms;
  StringRef meaning;
  unsigned minNumbers = 0;
  unsigned maxNumbers = 0;
  int64_t minNumber = 1;
  Operands operands = Operands::Numbers;
  /// A word that may stand among the numbers.
  StringLiteral keyword = "";
  /// How many names of arrays come before the numbers, in a user's directive.
  unsigned leadingNames = 0;

  bool takesNameAt(size_t position) const {
    return operands == Operands::Names || position < leadingNames;
  }

  /// What is wrong with these arguments, if anything.
  std::optional<std::string> check(bool hasValue, ArrayRef<int64_t> numbers,
                                   ArrayRef<StringRef> names) const;
};

ArrayRef<DirectiveInfo> getDirectives();
/// Null if there is none of that name.
const DirectiveInfo *findDirective(StringRef name);
/// Lets `findDirective` find a user's directive. A tool that reads source calls
/// this before it starts any thread.
void declareDirective(const DirectiveInfo *info);
bool isBuiltInDirective(StringRef name);

/// Prints the directives as a Markdown table.
void printDirectiveReference(raw_ostream &stream);

/// A directive of explicit kernels. Each has an operation of its own.
struct KernelDirectiveInfo {
  enum class Place : uint8_t { Alone, Statement, Declaration };

  StringLiteral name;
  StringLiteral form;
  /// What it stands before, also in words.
  Place place;
  StringLiteral target = "";
};

/// Null if there is none of that name.
const KernelDirectiveInfo *findKernelDirective(StringRef name);

/// Whether the directive `name` may stand on a declaration as well as on a
/// loop.
bool changesLayout(StringRef name);

/// Whether `config` takes `name`.
bool isOptionName(StringRef name);

/// What `assume` can state.
enum class Fact : uint8_t { Condition, Distinct, NoAlias, NonNegative, Pure };

/// The name of a condition is empty.
std::optional<Fact> findFact(StringRef name);
inline bool isAboutArrays(Fact fact) {
  return fact != Fact::Condition && fact != Fact::Pure;
}

/// "unknown `what` 'name'", with the nearest of `known` if one is near.
std::string describeUnknown(StringRef what, StringRef name,
                            ArrayRef<StringRef> known);
std::string describeUnknownDirective(StringRef name);

} // namespace mlir::nu

#endif // NU_DIALECT_DIRECTIVES_H
