//===- FortranMarkers.h - The markers that Fortran can call ---------------===//
//
// A pure procedure can call neither a variadic function nor pass a string in
// place. So nu-fc puts the text of a marker into its callee's name, and the
// plugin turns such calls into those of Markers.h:
//
//   __nu_fortran_directive_assumeSnoalias_aa(7, a, b)
//   do ...
//     __nu_fortran_body__(7)
//
// The first argument says which directives belong to which loop.
//
//===----------------------------------------------------------------------===//

#ifndef NU_FRONTEND_FORTRANMARKERS_H
#define NU_FRONTEND_FORTRANMARKERS_H

#include "llvm/ADT/StringExtras.h"

namespace llvm::nu {

struct FortranMarker {
  static constexpr StringLiteral prefix = "__nu_fortran_";
  static constexpr StringLiteral directive = "directive", inner = "inner",
                                 body = "body", cut = "cut",
                                 inlineNamed = "inline", inlineEnd = "end";
  /// How an argument after the first is passed.
  enum Type : char { Integer = 'i', Logical = 'l', Array = 'a' };

  /// `text` is in lower case, which leaves capitals for its other characters.
  std::string getCallee() const {
    std::string word = text;
    replace(word, ' ', 'S');
    replace(word, '%', 'P');
    return (prefix + kind + "_" + word + "_" + types).str();
  }

  static std::optional<FortranMarker> fromCallee(StringRef callee) {
    if (!callee.consume_front(prefix))
      return std::nullopt;
    auto [kind, rest] = callee.split('_');
    auto [word, types] = rest.rsplit('_');
    FortranMarker marker{kind, word.str(), types.str()};
    replace(marker.text, 'S', ' ');
    replace(marker.text, 'P', '%');
    return marker;
  }

  StringRef kind;
  std::string text;
  std::string types;
};

/// A directive on a declaration becomes a named constant of the same scope,
/// which a module's file passes on to the units that use it:
///
///   character(*), parameter :: nu_layout_1f3a = 'aos_to_soa a 12'
struct FortranLayout {
  static constexpr StringLiteral prefix = "nu_layout_";

  std::string getValue() const {
    return directive + " " + array + " " + std::to_string(line);
  }

  static std::optional<FortranLayout> fromValue(StringRef value) {
    // Fixed form adds blanks where it continues a string.
    SmallVector<StringRef> words;
    SplitString(value, words);
    unsigned line = 0;
    if (words.size() != 3 || !to_integer(words[2], line))
      return std::nullopt;
    return FortranLayout{words[0].str(), words[1].str(), line};
  }

  std::string directive, array;
  unsigned line;
};

} // namespace llvm::nu

#endif // NU_FRONTEND_FORTRANMARKERS_H
