//===- ScheduleFile.cpp - Schedules as text, apart from the source --------===//

#include "Nu/Transforms/ScheduleFile.h"

#include "Nu/Transforms/UserDirectives.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::nu;

constexpr unsigned formatVersion = 1;
constexpr StringLiteral magic = "nu-schedule";
constexpr StringLiteral smallSizesLine = "small sizes: as written";
constexpr StringLiteral sideBySideLine = "iterations: side by side";
constexpr StringLiteral probePrefix = "probe number ";
/// Far beyond any schedule that the budget of the analysis lets through.
constexpr size_t maxSteps = 10000;

std::string NestSchedule::getPlace() const {
  return llvm::formatv("{0}:{1}{2} in {3}", file, line,
                       column ? ":" + std::to_string(column) : "", function);
}

static Refusal checkVersion(StringRef line, Location loc) {
  unsigned version = 0;
  if (!line.consume_front(magic) || line.trim().getAsInteger(10, version))
    return Remark{loc, llvm::formatv("a schedule file starts with '{0} {1}'",
                                     magic, formatVersion)};
  if (version != formatVersion)
    return Remark{
        loc,
        llvm::formatv("this Nu reads version {0} of schedule files, not {1}",
                      formatVersion, version)};
  return std::nullopt;
}

static Refusal parseHeading(StringRef line, Location loc, NestSchedule &nest) {
  static const llvm::Regex heading("^([0-9]*)[ \t]*nests?[ \t]+(.*):([0-9]+)[ "
                                   "\t]+in[ \t]+([^ \t]+)[ \t]*(#.*)?$");
  SmallVector<StringRef> parts;
  if (!heading.match(line, &parts) || parts[3].getAsInteger(10, nest.line) ||
      (!parts[1].empty() &&
       (parts[1].getAsInteger(10, nest.nests) || nest.nests == 0)))
    return Remark{loc, "expected 'nest FILE:LINE:COLUMN in FUNCTION'"};
  StringRef file = parts[2];
  if (unsigned row = 0; !file.rsplit(':').second.getAsInteger(10, row)) {
    nest.column = std::exchange(nest.line, row);
    file = file.rsplit(':').first;
  }
  nest.file = file;
  nest.function = parts[4];
  nest.locs.push_back(loc);
  return std::nullopt;
}

/// Steps may share a line, as they do in a report.
static Refusal parseSteps(StringRef line, Location loc, NestSchedule &nest) {
  for (StringRef text : llvm::split(line, ';')) {
    if (text.trim() == smallSizesLine) {
      nest.skipsSmallSizes = true;
    } else if (text.trim() == sideBySideLine) {
      nest.isSideBySide = true;
    } else if (StringRef number = text.trim();
               number.consume_front(probePrefix)) {
      if (number.getAsInteger(10, nest.probe.emplace()))
        return Remark{loc, "expected the number of a probe"};
    } else if (!text.trim().empty()) {
      if (nest.steps.size() == maxSteps)
        return Remark{loc,
                      llvm::formatv("a nest has at most {0} steps", maxSteps)};
      nest.locs.push_back(loc);
      if (Refusal refusal = parseStep(text, loc, nest.steps.emplace_back()))
        return refusal;
    }
  }
  if (nest.isSideBySide && (nest.nests > 1 || !nest.steps.empty()))
    return Remark{loc, llvm::formatv("'{0}' is for one nest without steps",
                                     sideBySideLine)};
  return std::nullopt;
}

Refusal ScheduleFile::read(StringRef path, MLIRContext *context) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return Remark{UnknownLoc::get(context),
                  llvm::formatv("cannot read the schedule file '{0}': {1}",
                                path, buffer.getError().message())};
  return parse((*buffer)->getBuffer(), path, context);
}

Refusal ScheduleFile::parse(StringRef text, StringRef path,
                            MLIRContext *context) {
  StringRef rest = text;
  rest.consume_front("\xEF\xBB\xBF");
  bool hasVersion = false;
  for (unsigned number = 1; !rest.empty(); ++number) {
    StringRef whole;
    std::tie(whole, rest) = rest.split('\n');
    StringRef line = whole.split('#').first.trim();
    Location loc = FileLineColLoc::get(context, path, number,
                                       whole.size() - whole.ltrim().size() + 1);
    Refusal refusal;
    if (!line.empty() && !std::exchange(hasVersion, true))
      refusal = checkVersion(line, loc);
    else if (extension::startsDefinition(line) && !nests.empty())
      refusal = Remark{loc, "definitions stand before the first nest"};
    else if (extension::startsDefinition(line))
      hasDefinitions = true;
    else if (extension::startsNest(line) ||
             (!line.empty() && nests.empty() && !hasDefinitions))
      refusal = parseHeading(whole.trim(), loc, nests.emplace_back());
    else if (!line.empty() && !nests.empty())
      refusal = parseSteps(line, loc, nests.back());
    if (refusal) {
      nests.clear();
      return refusal;
    }
    (nests.empty() ? preamble : nests.back().text) += whole.str() + '\n';
  }
  if (!hasVersion)
    return checkVersion("", FileLineColLoc::get(context, path, 1, 1));
  if (std::optional<extension::Fault> fault =
          extension::Library().defineFromSchedule(StringRef(preamble).rtrim(),
                                                  path))
    return toRemark(*fault, context);
  return std::nullopt;
}

void ScheduleFile::print(raw_ostream &stream) const {
  if (preamble.empty())
    stream << magic << ' ' << formatVersion << '\n';
  else
    stream << StringRef(preamble).rtrim() << '\n';
  for (const NestSchedule &nest : nests) {
    stream << '\n';
    if (!nest.text.empty()) {
      stream << StringRef(nest.text).rtrim() << '\n';
      continue;
    }
    stream << (nest.nests == 1 ? "nest "
                               : std::to_string(nest.nests) + " nests ")
           << nest.getPlace() << '\n';
    if (nest.skipsSmallSizes)
      stream << "  " << smallSizesLine << '\n';
    if (nest.isSideBySide)
      stream << "  " << sideBySideLine << '\n';
    if (nest.probe)
      stream << "  " << probePrefix << *nest.probe << '\n';
    for (const Step &step : nest.steps)
      stream << "  " << step.toString() << '\n';
  }
}
