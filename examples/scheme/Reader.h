//===- Reader.h - S-expressions -------------------------------------------===//

#ifndef NU_EXAMPLES_SCHEME_READER_H
#define NU_EXAMPLES_SCHEME_READER_H

#include <stdexcept>
#include <string>
#include <vector>

namespace scheme {

/// A symbol or a number, or else a list.
struct Form {
  std::string atom;
  std::vector<Form> items;
  unsigned line = 1, column = 1;

  bool startsWith(const std::string &symbol) const {
    return !items.empty() && items[0].atom == symbol;
  }
};

/// A fault in the program. One without a line has a place in its text.
struct Error : std::runtime_error {
  Error(const Form &at, const std::string &text)
      : runtime_error(text), line(at.line), column(at.column) {}
  explicit Error(const std::string &text) : runtime_error(text) {}

  unsigned line = 0, column = 0;
};

/// The list of all the forms in `text`.
Form read(const std::string &text);

} // namespace scheme

#endif // NU_EXAMPLES_SCHEME_READER_H
