//===- Messenger.h - Errors at places in LLVM IR --------------------------===//

#ifndef NU_LIB_FRONTEND_MESSENGER_H
#define NU_LIB_FRONTEND_MESSENGER_H

#include "Nu/Frontend/Message.h"

#include "llvm/IR/DebugLoc.h"

namespace llvm::nu {

/// A place in the source. Line 0 is nowhere.
struct Position {
  Position(StringRef file = "", unsigned line = 0, unsigned column = 0)
      : file(file), line(line), column(column) {}
  Position(const Instruction &inst);

  std::string file;
  unsigned line, column;
};

class Messenger {
public:
  /// `handler` may be empty.
  Messenger(Module &module, MessageHandler handler);

  void show(DiagnosticSeverity severity, const Position &position,
            const Twine &text);
  void fail(const Position &position, const Twine &text) {
    show(DS_Error, position, text);
  }
  /// Ends the process after an error, if the host would take no notice of it.
  void finish() const;

  bool hasErrors = false;

private:
  Module &module;
  MessageHandler handler;
  bool mustExit;
};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_MESSENGER_H
