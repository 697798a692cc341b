//===- nu-tune.cpp - The search behind `--nu-tune` ------------------------===//
//
// Starts from the automatic schedules, and keeps each change of one step that
// makes its nest faster in the user's own run, with the same bits.
//
//===----------------------------------------------------------------------===//

#include "Trial.h"
#include "Variants.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <unistd.h>

using namespace llvm;
using namespace mlir::nu;

static cl::OptionCategory category("Tuning");
static cl::opt<std::string>
    program("program", cl::Required, cl::cat(category),
            cl::desc("The file that the command builds"));
static cl::opt<std::string> destination("nu-tune", cl::ValueOptional,
                                        cl::cat(category),
                                        cl::desc("The schedule file to write"));
static cl::opt<std::string> runCommand("nu-tune-run", cl::cat(category),
                                       cl::desc("The shell command to time"));
static cl::opt<unsigned> budget("nu-tune-seconds", cl::init(60),
                                cl::cat(category),
                                cl::desc("How long to search"));
static cl::list<std::string>
    compileCommand(cl::Positional, cl::OneOrMore, cl::cat(category),
                   cl::desc("-- <driver> <arguments>"));

/// A smaller gain is within the noise.
constexpr double minGain = 1.03;
/// Nests with less of the measured time are left as they are.
constexpr double minShare = 0.02;

namespace {

class Search {
public:
  Search(const Trial &trial, ScheduleFile &schedules)
      : trial(trial), schedules(schedules) {}

  Error run();

private:
  struct Nest {
    Measure best;
    uint64_t firstTicks;
    bool isOpen;
    StringSet<> tried;
  };

  double getSeconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() -
                                         start)
        .count();
  }
  raw_ostream &say(size_t nest) const {
    return errs() << formatv("[{0,3:f0}/{1} s] {2}: ", getSeconds(),
                             budget.getValue(),
                             schedules.nests[nest].getPlace());
  }
  Error measureStart();
  std::optional<Variant> findUntried(size_t nest);
  std::string tryVariant(size_t nest, const Variant &variant);

  const Trial &trial;
  ScheduleFile &schedules;
  std::chrono::steady_clock::time_point start =
      std::chrono::steady_clock::now();
  std::vector<Nest> nests;
  unsigned runSeconds = 0;
};

} // namespace

static std::string getKey(ArrayRef<Step> steps) {
  return join(map_range(steps, std::mem_fn(&Step::toString)), ";");
}

Error Search::measureStart() {
  if (Error error = trial.buildProbed(schedules))
    return error;
  double built = getSeconds();
  auto first = trial.measure(schedules.nests.size(), budget);
  if (!first)
    return first.takeError();
  runSeconds = 2 + static_cast<unsigned>(3 * (getSeconds() - built));
  auto second = trial.measure(schedules.nests.size(), runSeconds);
  if (!second)
    return second.takeError();

  double total = 0;
  for (const Measure &measure : *second)
    total += static_cast<double>(measure.ticks);
  if (total == 0)
    return createStringError("the run reaches no optimised nest at a size that "
                             "gains; '--nu-report' lists them");
  for (auto [number, a, b] : enumerate(*first, *second)) {
    double share = static_cast<double>(b.ticks) / total;
    Nest &nest =
        nests.emplace_back(Nest{a.ticks < b.ticks ? a : b,
                                std::min(a.ticks, b.ticks), share >= minShare});
    nest.tried.insert(getKey(schedules.nests[number].steps));
    if (nest.isOpen && !(nest.isOpen = a.hasSameResults(b)))
      say(number)
          << "not tuned, since its results differ from one run to the next\n";
    else if (nest.isOpen)
      say(number) << formatv("{0:p0} of the time in nests\n", share);
  }
  return Error::success();
}

std::optional<Variant> Search::findUntried(size_t nest) {
  for (Variant &variant : findVariants(schedules.nests[nest].steps))
    if (nests[nest].tried.insert(getKey(variant.steps)).second)
      return variant;
  return std::nullopt;
}

/// Keeps `variant` if it wins twice, and says how it did.
std::string Search::tryVariant(size_t nest, const Variant &variant) {
  ScheduleFile changed = schedules;
  changed.nests[nest].steps = variant.steps;
  if (errorToBool(trial.buildProbed(changed)))
    return "refused";
  Measure &best = nests[nest].best;
  uint64_t fewest = UINT64_MAX;
  double gain = 0;
  for (int round = 0; round < 2; ++round) {
    auto measures = expectedToOptional(trial.measure(nests.size(), runSeconds));
    if (!measures)
      return "the run failed or took too long";
    if (!(*measures)[nest].hasSameResults(best))
      return "other results";
    fewest = std::min(fewest, (*measures)[nest].ticks);
    gain = static_cast<double>(best.ticks) /
           static_cast<double>((*measures)[nest].ticks);
    if (gain < minGain)
      return formatv("{0:f2}x", gain);
  }
  best.ticks = fewest;
  schedules = changed;
  return formatv("{0:f2}x, kept", gain);
}

Error Search::run() {
  if (Error error = measureStart())
    return error;
  // The nests take turns. What has to fit is one more trial, and the last
  // build.
  double longest = getSeconds();
  for (bool isOpen = true; isOpen;) {
    isOpen = false;
    for (auto [number, nest] : enumerate(nests)) {
      double before = getSeconds();
      std::optional<Variant> variant;
      if (nest.isOpen && before + 1.5 * longest < budget)
        variant = findUntried(number);
      if (!variant)
        continue;
      std::string outcome = tryVariant(number, *variant);
      say(number) << variant->change << ": " << outcome << '\n';
      longest = std::max(longest, getSeconds() - before);
      isOpen = true;
    }
  }
  for (auto [number, nest] : enumerate(nests))
    if (nest.isOpen)
      say(number) << formatv("{0:f2}x the speed of its first schedule\n",
                             static_cast<double>(nest.firstTicks) /
                                 static_cast<double>(nest.best.ticks));
  return Error::success();
}

static Error tune(StringRef folder) {
  std::string run = runCommand;
  if (run.empty()) {
    SmallString<128> path(program);
    std::ignore = sys::fs::make_absolute(path);
    run = "'" + join(split(path, '\''), "'\\''") + "'";
  }
  Trial trial(compileCommand, run, folder);
  std::string first = trial.getPath("first.nus");
  if (Error error = trial.build("--nu-write-schedule=" + first))
    return error;
  mlir::MLIRContext context;
  ScheduleFile schedules;
  if (schedules.read(first, &context) || schedules.nests.empty())
    return createStringError(
        "there is no optimised nest to tune; '--nu-report' says why");
  for (NestSchedule &nest : schedules.nests)
    nest.text.clear();
  if (Error error = Search(trial, schedules).run())
    return error;

  // Written by the compiler, the file keeps what it says of other sources.
  std::string best = trial.getPath("best.nus");
  std::string path = destination.empty() ? program + ".nus" : destination;
  if (Error error = writeSchedules(schedules, best))
    return error;
  compileCommand.push_back("--nu-schedule=" + best);
  if (Error error = Trial(compileCommand, run, folder)
                        .build("--nu-write-schedule=" + path))
    return error;
  errs() << "Build with --nu-schedule=" << path << " from now on.\n";
  return Error::success();
}

int main(int argc, char **argv) {
  InitLLVM initialized(argc, argv);
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv,
                              "The drivers run this for --nu-tune.\n");
  static SmallString<128> folder;
  ExitOnError exitOnError("nu-tune: error: ");
  exitOnError(
      errorCodeToError(sys::fs::createUniqueDirectory("nu-tune", folder)));
  // Until the last build, the program has probes in it.
  sys::RemoveFileOnSignal(program);
  sys::SetInterruptFunction([] {
    std::ignore = sys::fs::remove_directories(folder);
    _exit(1);
  });
  Error error = tune(folder);
  std::ignore = sys::fs::remove_directories(folder);
  if (error)
    std::ignore = sys::fs::remove(program);
  exitOnError(std::move(error));
  return 0;
}
