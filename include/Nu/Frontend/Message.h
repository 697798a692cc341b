//===- Message.h - Errors on their way to the host compiler ---------------===//

#ifndef NU_FRONTEND_MESSAGE_H
#define NU_FRONTEND_MESSAGE_H

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Support/Signals.h"

namespace llvm::nu {

/// An error, a warning, or a note on the one before.
struct Message {
  /// The text behind its position, for a host that cannot place it.
  std::string toString() const {
    if (line == 0)
      return text.str();
    return (file + ":" + Twine(line) + ":" + Twine(column) + ": " + text).str();
  }

  DiagnosticSeverity severity;
  StringRef text;
  /// As debug information has it. Line 0 is nowhere.
  StringRef file;
  unsigned line = 0;
  unsigned column = 0;
};

/// Shows a message with its source line, and fails the compilation on an error.
using MessageHandler = std::function<void(const Message &)>;

/// Removes the unfinished output and fails, after an error that the host would
/// not notice. clang would report `sys::Process::Exit` as a crash.
[[noreturn]] inline void endCompilation() {
  sys::RunInterruptHandlers();
  std::exit(1);
}

} // namespace llvm::nu

#endif // NU_FRONTEND_MESSAGE_H
