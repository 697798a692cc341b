//===- SourceLines.h - The lines of a source, as compilers count them -----===//

#ifndef NU_LIB_FRONTEND_SOURCELINES_H
#define NU_LIB_FRONTEND_SOURCELINES_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace llvm::nu {

/// Lines `first` to `last` of `text`, counted from 1, without blanks at their
/// ends. A line ends with LF, CRLF or CR.
inline SmallVector<StringRef> getLines(StringRef text, unsigned first,
                                       unsigned last) {
  SmallVector<StringRef> lines;
  text.consume_front("\xEF\xBB\xBF");
  for (unsigned number = 1; number <= last && !text.empty(); ++number) {
    StringRef line = text.substr(0, text.find_first_of("\r\n"));
    text = text.drop_front(line.size());
    text.consume_front("\r");
    text.consume_front("\n");
    if (number >= first)
      lines.push_back(line.rtrim());
  }
  return lines;
}

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_SOURCELINES_H
