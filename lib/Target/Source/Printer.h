//===- Printer.h - What printing C and Fortran have in common -------------===//

#ifndef NU_LIB_TARGET_SOURCE_PRINTER_H
#define NU_LIB_TARGET_SOURCE_PRINTER_H

#include "Expressions.h"

#include "Nu/Target/Identifiers.h"

namespace mlir::nu::source {

/// How tightly an expression holds together.
enum class Binding : uint8_t {
  Choice,
  Or,
  And,
  Bits,
  Test,
  Sum,
  Product,
  Unary,
  Atom
};

/// How a language writes an operator.
struct Spelling {
  /// The operands that a row is for, going by the last one.
  enum Types : uint8_t { Any, Bools, Integers, Longs, Reals, Addresses };

  Code op;
  Types types;
  /// `$0` is an operand, `$T` the result's type, `$U` the last operand's type
  /// without sign, and `$B` its bits. A word that starts with `@` calls that
  /// helper for the same type.
  StringRef text;
  Binding binding = Binding::Atom;
  /// What its first operand and the others need, to go without brackets.
  Binding first = Binding::Choice, others = first;
  /// Whether one operand may be narrower than the other.
  bool mixesWidths = false;
};

/// A function of `a`, or of `a` and `b`, that is defined for each type that
/// needs it.
struct Helper {
  StringRef name;
  Spelling::Types types;
  /// Lines, with the marks of a `Spelling`.
  StringRef body;
};

class Printer {
public:
  virtual ~Printer() = default;

  /// Nothing after emitting an error.
  std::optional<std::string> print(Program &program, StringRef origin);

protected:
  struct Text {
    std::string text;
    Binding binding = Binding::Atom;
  };
  /// A helper with the type of its operands.
  struct Instance {
    const Helper *helper;
    std::string name;
    Scalar type, result;
    size_t arity;
  };

  Printer(ArrayRef<Spelling> spellings, ArrayRef<Helper> helpers,
          Identifiers identifiers)
      : identifiers(std::move(identifiers)), spellings(spellings),
        helpers(helpers) {}

  virtual LogicalResult prepare(Program &program) = 0;
  virtual void printFunction(const Function &function) = 0;
  virtual void printHelper(const Instance &instance, StringRef body) = 0;
  /// The whole file, given the text of its helpers and functions.
  virtual void printFile(const Program &program, StringRef origin,
                         StringRef helperText, StringRef functionText) = 0;
  virtual StringRef spell(Scalar type) const = 0;
  /// Constants, variables, elements, addresses and calls.
  virtual Text spellLeaf(const Expr *expr, bool mayBeNarrow) = 0;
  /// Ends a line that goes on, and starts the next.
  virtual std::pair<StringRef, std::string>
  getContinuation(StringRef line) const = 0;
  /// Replaces the table's choice, if the language has a reason to.
  virtual const Spelling *findSpelling(const Expr *expr) const;

  /// With `mayBeNarrow`, the context widens an integer by itself.
  std::string spell(const Expr *expr, Binding needed = Binding::Choice,
                    bool mayBeNarrow = false);
  std::string spellValue(const Expr *expr) {
    return spell(expr, Binding::Choice, true);
  }
  /// The shortest digits that give a finite constant back, with a point or an
  /// exponent.
  static std::string spellDigits(const Expr *real);
  static double getReal(const Expr *real);
  /// The variables that a loop under `omp simd` combines by `Code::Or`.
  static SmallVector<const Variable *> findReductions(const Statement &loop);
  /// Whether the iterations of a loop may differ much in length.
  static bool isUneven(const Statement &loop);

  /// Adds a line, which may be broken at its spaces.
  void line(const Twine &text);
  void indented(function_ref<void()> fill);

  std::string output;
  unsigned depth = 0;
  Identifiers identifiers;
  /// The operators that have been printed.
  DenseSet<Code> used;

private:
  Text spellOperation(const Expr *expr, bool mayBeNarrow);
  std::string expand(StringRef pattern, Scalar type, Scalar result,
                     ArrayRef<std::string> operands);
  std::string callHelper(StringRef name, Scalar type, Scalar result);

  ArrayRef<Spelling> spellings;
  ArrayRef<Helper> helpers;
  llvm::StringSet<> definedHelpers;
  std::string helperText;
};

std::unique_ptr<Printer> createCPrinter();
std::unique_ptr<Printer> createFortranPrinter(Expressions &exprs);

} // namespace mlir::nu::source

#endif // NU_LIB_TARGET_SOURCE_PRINTER_H
