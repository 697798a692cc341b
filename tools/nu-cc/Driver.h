//===- Driver.h - What nu-cc, nu-c++ and nu-fc share ----------------------===//
//
// Each takes the `--nu-` options off the command line, puts the plugin's in
// front of the rest, and runs its host compiler.
//
//===----------------------------------------------------------------------===//

#ifndef NU_TOOLS_NU_CC_DRIVER_H
#define NU_TOOLS_NU_CC_DRIVER_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/Twine.h"

namespace llvm::nu {

using Arguments = SmallVector<const char *, 64>;

/// The driver's name in messages. Each `main` defines it.
extern const char *const driverName;

[[noreturn]] void fail(const Twine &message);

/// A copy of `text` that lasts as long as the process.
const char *save(const Twine &text);

/// What Nu has to know of the command line.
struct Request {
  Request(int argc, char **argv);

  void read(StringRef argument);
  void readOwn(StringRef argument);
  void readDebugLevel(StringRef flag);
  void checkPrinting() const;
  /// Has the plugin write the output, and the host compiler nothing.
  void redirectToText();
  bool needsMoreDebugInfo() const;
  /// Hands the whole command to `nu-tune`, which runs it many times.
  [[noreturn]] void becomeTuner() const;

  /// The options for the plugin, each to follow `-mllvm`.
  Arguments getPluginOptions() const;
  /// Has the linker, if it runs, add what the targets need.
  void addLibraries(Arguments &command) const;
  /// The path of one of Nu's libraries.
  const char *findLibrary(StringRef name) const;

  const char *program;
  /// The arguments for the host compiler.
  Arguments passed;
  bool optimizesForSpeed = false;
  /// A value of the plugin's `-nu-keep-debug-info`.
  StringRef debugInfo = "none";
  /// Whether there are source locations that trimming would change: those that
  /// clang keeps for profiles, or those of an input that is LLVM IR.
  bool needsOwnLocations = false;
  /// Whether clang's remarks need locations, however few the output has.
  bool hasRemarks = false;
  /// Whether the next argument is a value, however much it looks like a flag.
  bool awaitsValue = false;
  /// The argument before, and whether the compiler's output goes to stdout.
  StringRef previous;
  bool writesToStdout = false;
  StringRef output = "a.out";
  bool hasOutput = false;
  /// The value of `--emit`.
  StringRef textFormat;
  /// The last such option counts.
  StringRef targets = "--nu-target=cpu";
  SmallVector<StringRef> pluginOptions;
  Arguments tuning;
};

Arguments expandResponseFiles(Arguments arguments);

/// Replaces this process with `command`.
[[noreturn]] void become(Arguments command);

/// Becomes `clang`, which may be clang++, with Nu's plugins.
[[noreturn]] void becomeClang(const char *clang, const Request &request);

} // namespace llvm::nu

#endif // NU_TOOLS_NU_CC_DRIVER_H
