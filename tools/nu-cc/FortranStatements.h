//===- FortranStatements.h - Where the statements of a source lie ---------===//

#ifndef NU_TOOLS_NU_CC_FORTRANSTATEMENTS_H
#define NU_TOOLS_NU_CC_FORTRANSTATEMENTS_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace llvm::nu {

struct SourceForm {
  bool isFixed = false;
  /// In fixed form, the last column that counts.
  size_t width = 72;
};

/// A statement, a `!$nu` line or a preprocessor line, with its continuations.
struct FortranStatement {
  enum Kind : uint8_t { Code, Directive, Preprocessor };
  /// What code does to the nesting of constructs.
  enum Role : uint8_t { Plain, OpensDo, OpensIf, OpensOther, Else, Closes };

  Role getRole() const;
  /// Whether it may be a `module`, `submodule` or `use` statement.
  bool involvesModule() const;
  /// For a `do`, the label of the statement that ends it, or 0.
  unsigned getEndLabel() const;

  Kind kind = Code;
  /// Without comments, label and sentinels. Code is in lower case and has no
  /// blanks, except in strings.
  std::string text;
  unsigned label = 0;
  /// The offsets of its first line, and of the `;` or line break after it.
  size_t begin = 0, end = 0;
  unsigned firstLine = 0, lastLine = 0;
};

/// Splits any text, however wrong as Fortran.
std::vector<FortranStatement> scanFortran(StringRef source, SourceForm form);

/// The position of the `)` that matches the `(` at the start of `text`.
size_t findClosingBracket(StringRef text);

} // namespace llvm::nu

#endif // NU_TOOLS_NU_CC_FORTRANSTATEMENTS_H
