//===- Cursor.h - Reads words and punctuation -----------------------------===//

#ifndef NU_LIB_EXTENSIONS_CURSOR_H
#define NU_LIB_EXTENSIONS_CURSOR_H

#include "Nu/Extensions/Definitions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"

namespace mlir::nu::extension {

/// The first fault ends the text, so that parsers need no other way out.
class Cursor {
public:
  Cursor(llvm::StringRef text, Place start)
      : rest(text), lineStart(text.data()), place(std::move(start)) {}

  /// What is left, from the next token on.
  llvm::StringRef peek() {
    rest = rest.ltrim(" \t\r");
    if (rest.starts_with("#"))
      rest = rest.substr(rest.find('\n'));
    return rest;
  }
  Place getPlace() {
    peek();
    return {place.file, place.line,
            static_cast<unsigned>(rest.data() - lineStart + 1)};
  }
  bool isAtEndOfLine() { return peek().empty() || rest.front() == '\n'; }
  void skipLines() {
    while (accept("\n")) {
      ++place.line;
      lineStart = rest.data();
    }
  }

  bool accept(llvm::StringRef punctuation) {
    peek();
    return rest.consume_front(punctuation);
  }
  void expect(llvm::StringRef punctuation) {
    if (!accept(punctuation))
      fail("expected '" + punctuation + "'");
  }
  llvm::StringRef take(size_t size) {
    llvm::StringRef taken = peek().take_front(size);
    rest = rest.drop_front(taken.size());
    return taken;
  }

  /// A word may have dots inside, as labels do.
  llvm::StringRef peekWord() {
    if (peek().empty() || llvm::isDigit(rest.front()))
      return {};
    return rest
        .take_while(
            [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; })
        .rtrim('.');
  }
  bool acceptWord(llvm::StringRef word) {
    return peekWord() == word && accept(word);
  }
  std::string expectWord(llvm::StringRef what) {
    if (peekWord().empty())
      fail("expected " + what);
    return take(peekWord().size()).str();
  }

  void fail(const llvm::Twine &text) { fail(getPlace(), text); }
  void fail(const Place &where, const llvm::Twine &text) {
    if (!fault)
      fault = Fault{where, text.str()};
    rest = rest.take_front(0);
  }

  std::optional<Fault> fault;

private:
  llvm::StringRef rest;
  const char *lineStart;
  Place place;
};

} // namespace mlir::nu::extension

#endif // NU_LIB_EXTENSIONS_CURSOR_H
