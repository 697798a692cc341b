//===- Replay.cpp - Replays and records the schedules of a source file ----===//

#include "Nu/Transforms/Replay.h"

#include "Nu/Support/Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::nu;

/// A path as a schedule file holds it, on one line.
static std::string toText(StringRef path) {
  SmallString<128> text(path);
  llvm::sys::path::remove_dots(text);
  std::ranges::replace_if(
      text, [](char c) { return c == '\n' || c == '\r'; }, '?');
  return text.str().str();
}

/// Builds run in any folder, so a path matches those that it ends.
static bool isSameFile(StringRef a, StringRef b) {
  auto trim = [](StringRef path) {
    while (path.consume_front("../") || path.consume_front("./"))
      continue;
    return path;
  };
  std::tie(a, b) = std::pair(trim(a), trim(b));
  return a == b || a.ends_with(("/" + b).str()) || b.ends_with(("/" + a).str());
}

static NestSchedule describe(const NestPlace &place) {
  auto loc = place.loc->findInstanceOf<FileLineColLoc>();
  if (!loc)
    return {place.function.str(), "unknown"};
  return {place.function.str(), toText(loc.getFilename()), loc.getLine(),
          loc.getColumn()};
}

static bool isInSameFunction(const NestSchedule &a, const NestSchedule &b) {
  return a.function == b.function && isSameFile(a.file, b.file);
}

bool Replay::mentions(StringRef function) const {
  return llvm::any_of(given.nests, [&](const NestSchedule &nest) {
    return nest.function == function;
  });
}

const NestSchedule *Replay::find(const NestPlace &place) {
  NestSchedule wanted = describe(place);
  if (mentions(place.function))
    seen.push_back(wanted);
  // Inlining may put a nest into a function twice. The copies take turns.
  const NestSchedule *found = nullptr;
  for (const NestSchedule &nest : given.nests)
    if ((!found || used.contains(found)) && nest.line == wanted.line &&
        (nest.column == 0 || nest.column == wanted.column) &&
        isInSameFunction(nest, wanted))
      found = &nest;
  return found;
}

Outcome Replay::optimize(RegionOp region, const NestPlace &place,
                         unsigned nests, OptimizeOptions options) {
  options.given = find(place);
  used.insert(options.given);
  Outcome outcome = optimizeRegion(region, options);
  if (options.given) {
    taken.push_back(*options.given);
  } else if (!outcome.steps.empty()) {
    NestSchedule &nest = taken.emplace_back(describe(place));
    nest.nests = nests;
    nest.skipsSmallSizes = true;
    nest.steps = outcome.steps;
  }
  return outcome;
}

void Replay::takeSideBySide(const NestPlace &place) {
  const NestSchedule *wanted = find(place);
  used.insert(wanted);
  taken.emplace_back(wanted ? *wanted : describe(place)).isSideBySide = true;
}

NestSchedule Replay::retract(const NestPlace &place) {
  NestSchedule wanted = describe(place);
  auto found =
      llvm::find_if(llvm::reverse(taken), [&](const NestSchedule &nest) {
        return nest.line == wanted.line && nest.column == wanted.column;
      });
  NestSchedule retracted = std::move(*found);
  taken.erase(std::prev(found.base()));
  return retracted;
}

bool Replay::isForSource(const NestSchedule &nest) const {
  auto isBeside = std::bind_front(isInSameFunction, std::cref(nest));
  return isSameFile(nest.file, toText(source)) ||
         llvm::any_of(seen, isBeside) || llvm::any_of(taken, isBeside);
}

Refusal Replay::checkAllUsed() const {
  for (const NestSchedule &nest : given.nests) {
    if (used.contains(&nest) || !isForSource(nest))
      continue;
    Remark error{
        nest.locs.front(),
        llvm::formatv("the nest at {0} has moved or gone", nest.getPlace())};
    const NestSchedule *nearest = nullptr;
    auto getDistance = [&](const NestSchedule &other) {
      return llvm::AbsoluteDifference(other.line, nest.line);
    };
    for (const NestSchedule &other : seen)
      if (isInSameFunction(nest, other) &&
          (!nearest || getDistance(other) < getDistance(*nearest)))
        nearest = &other;
    if (nearest)
      error.notes.push_back(
          {FileLineColLoc::get(context, nearest->file, nearest->line,
                               nearest->column),
           "the nearest loop is at " + nearest->getPlace()});
    return error;
  }
  return std::nullopt;
}

Refusal Replay::write(StringRef path) const {
  // The compilers of a parallel build take turns. The file itself is replaced,
  // so it cannot hold the lock.
  StringRef parent = llvm::sys::path::parent_path(path);
  int folder =
      open(parent.empty() ? "." : parent.str().c_str(), O_RDONLY | O_CLOEXEC);
  llvm::scope_exit unlock([&] { close(folder); });
  flock(folder, LOCK_EX);

  ScheduleFile file;
  uint64_t size = 0;
  if (path != "-" && llvm::sys::fs::is_regular_file(path) &&
      !llvm::sys::fs::file_size(path, size) && size > 0)
    if (Refusal refusal = file.read(path, context))
      return Remark{UnknownLoc::get(context),
                    llvm::formatv("will not overwrite '{0}'", path),
                    {*refusal}};
  llvm::erase_if(file.nests,
                 [&](const NestSchedule &nest) { return isForSource(nest); });
  llvm::append_range(file.nests, taken);
  // The source needs these whichever file it is given.
  if (given.hasDefinitions && !file.hasDefinitions)
    file.preamble = given.preamble;
  std::string text;
  llvm::raw_string_ostream stream(text);
  file.print(stream);
  if (llvm::Error error = replaceFile(path, text))
    return Remark{UnknownLoc::get(context),
                  "cannot write the schedule file '" + path.str() +
                      "': " + toString(std::move(error))};
  return std::nullopt;
}
