//===- Trial.h - Builds and runs the user's program -----------------------===//

#ifndef NU_TOOLS_NU_TUNE_TRIAL_H
#define NU_TOOLS_NU_TUNE_TRIAL_H

#include "Nu/Transforms/ScheduleFile.h"

#include "llvm/Support/Error.h"

namespace mlir::nu {

/// All the runs of one nest in one run of the program.
struct Measure {
  uint64_t ticks = 0;
  uint64_t calls = 0;
  uint64_t hash = 0;

  bool hasSameResults(const Measure &other) const {
    return calls == other.calls && hash == other.hash;
  }
};

class Trial {
public:
  /// `compile` is a driver's command line, and `run` is for the shell.
  Trial(ArrayRef<std::string> compile, StringRef run, StringRef folder)
      : compile(compile), run(run), folder(folder) {}

  std::string getPath(StringRef name) const {
    return (folder + "/" + name).str();
  }

  /// Builds with one more option. The error has the compiler's messages.
  llvm::Error build(const Twine &option) const;
  /// Builds with `schedules`, each nest under its position as a probe.
  llvm::Error buildProbed(ScheduleFile schedules) const;
  /// Runs the program for at most `seconds`, and measures `count` nests.
  llvm::Expected<SmallVector<Measure>> measure(size_t count,
                                               unsigned seconds) const;

private:
  llvm::Error execute(ArrayRef<StringRef> command, const Twine &action) const;

  ArrayRef<std::string> compile;
  StringRef run;
  StringRef folder;
};

llvm::Error writeSchedules(const ScheduleFile &schedules, StringRef path);

} // namespace mlir::nu

#endif // NU_TOOLS_NU_TUNE_TRIAL_H
