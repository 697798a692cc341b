//===- Terminal.cpp - The user, if there is one ---------------------------===//

#include "Terminal.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace llvm::nu {

/// `make -j` leaves its input to one job, and gives the others a broken pipe.
static bool isInputFromUser() {
  struct stat input = {};
  return isatty(STDIN_FILENO) ||
         (getenv("MAKELEVEL") && fstat(STDIN_FILENO, &input) == 0 &&
          S_ISFIFO(input.st_mode));
}

/// A job in the background would be stopped by reading.
static bool isInBackground() {
  pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

std::unique_ptr<Terminal> Terminal::acquire() {
  const char *name = ttyname(STDERR_FILENO);
  if (!name || !isInputFromUser() || isInBackground())
    return nullptr;
  // A lock belongs to one opening of a file, so it needs a new one.
  int descriptor = open(name, O_RDONLY | O_NOCTTY | O_CLOEXEC);
  if (descriptor < 0)
    return nullptr;
  sys::RetryAfterSignal(-1, ::flock, descriptor, LOCK_EX);
  return std::make_unique<Terminal>(descriptor);
}

Terminal::~Terminal() { close(descriptor); }

/// Reads no further than the line, since the next may be for another compiler.
bool Terminal::readLine(std::string &line) const {
  char next = 0;
  while (sys::RetryAfterSignal(-1, ::read, descriptor, &next, 1) == 1) {
    if (next == '\n')
      return true;
    line += next;
  }
  return false;
}

Terminal::Reply Terminal::ask(StringRef text) {
  errs() << text;
  while (true) {
    errs() << "[y]es, [n]o, [s]kip or [q]uit? ";
    std::string line;
    if (!readLine(line)) {
      errs() << '\n';
      return Reply::Quit;
    }
    if (auto reply = StringSwitch<std::optional<Reply>>(StringRef(line).trim())
                         .CasesLower({"y", "yes"}, Reply::Yes)
                         .CasesLower({"n", "no"}, Reply::No)
                         .CasesLower({"s", "skip"}, Reply::Skip)
                         .CasesLower({"q", "quit"}, Reply::Quit)
                         .Default(std::nullopt))
      return *reply;
  }
}

} // namespace llvm::nu
