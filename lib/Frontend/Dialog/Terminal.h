//===- Terminal.h - The user, if there is one -----------------------------===//

#ifndef NU_LIB_FRONTEND_DIALOG_TERMINAL_H
#define NU_LIB_FRONTEND_DIALOG_TERMINAL_H

#include "llvm/ADT/StringRef.h"

#include <memory>

namespace llvm::nu {

/// The terminal of the standard error, which no other compiler uses for a
/// dialog for as long as this object lives.
class Terminal {
public:
  /// Waits for its turn. Null if nobody is there to answer.
  static std::unique_ptr<Terminal> acquire();
  explicit Terminal(int descriptor) : descriptor(descriptor) {}
  Terminal(const Terminal &) = delete;
  ~Terminal();

  enum class Reply : uint8_t { Yes, No, Skip, Quit };
  /// The end of the input counts as `Quit`.
  Reply ask(StringRef text);

private:
  bool readLine(std::string &line) const;

  int descriptor;
};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_DIALOG_TERMINAL_H
