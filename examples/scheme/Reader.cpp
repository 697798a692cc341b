//===- Reader.cpp - S-expressions -----------------------------------------===//

#include "Reader.h"

namespace scheme {

Form read(const std::string &text) {
  constexpr size_t maxDepth = 100;
  std::vector<Form> open(1);
  unsigned line = 1;
  size_t lineStart = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (size_t at = lineStart, end = 0; at < text.size(); at = end) {
    Form form{{}, {}, line, static_cast<unsigned>(at - lineStart + 1)};
    end = at + 1;
    if (text[at] == '\n') {
      ++line;
      lineStart = end;
    } else if (text[at] == ';') {
      end = text.find('\n', at);
    } else if (text[at] == '(') {
      if (open.size() > maxDepth)
        throw Error(form, "lists are nested too deeply");
      open.push_back(form);
    } else if (text[at] == ')') {
      if (open.size() == 1)
        throw Error(form, "this ')' closes nothing");
      open.end()[-2].items.push_back(std::move(open.back()));
      open.pop_back();
    } else if (end = text.find_first_of("(); \t\r\n", at); end == at) {
      ++end;
    } else {
      form.atom = text.substr(at, end - at);
      open.back().items.push_back(form);
    }
  }
  if (open.size() > 1)
    throw Error(open.back(), "this '(' is never closed");
  return open.front();
}

} // namespace scheme
