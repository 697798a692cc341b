//===- Answers.cpp - The file of answers ----------------------------------===//

#include "Answers.h"

#include "Nu/Support/Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace llvm::nu {

constexpr size_t maxLineLength = 1 << 16;

std::string makePrintable(StringRef text) {
  std::string printable = text.str();
  for (char &c : printable)
    if (isASCII(c) && !isPrint(c) && c != '\t')
      c = '?';
  return printable;
}

std::string NestAnswers::getHeading() const {
  return formatv("nest {0}:{1} in {2}, code {3}", source, sourceLine, function,
                 code);
}

/// Where the file really is, should `path` be a link.
static std::filesystem::path resolve(StringRef path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(
      std::filesystem::absolute(path.str(), ignored), ignored);
}

std::string AnswersFile::getSourceName(StringRef absolutePath) const {
  std::error_code ignored;
  auto getFolder = [&](StringRef file) {
    return resolve(
        std::filesystem::absolute(file.str(), ignored).parent_path().string());
  };
  return makePrintable((getFolder(absolutePath) /
                        std::filesystem::path(absolutePath.str()).filename())
                           .lexically_relative(getFolder(path))
                           .string());
}

std::optional<AnswersFault> AnswersFile::readLine(StringRef line,
                                                  unsigned number) {
  static const Regex heading(
      "^nest[ \t]+(.+):([0-9]+) in (.+), code ([0-9a-f]{16})$");
  if (line.size() > maxLineLength)
    return AnswersFault{number, "this line is too long"};
  SmallVector<StringRef> parts;
  if (heading.match(line, &parts)) {
    nests.push_back({parts[1].str(),
                     0,
                     parts[3].str(),
                     parts[4].str(),
                     {},
                     number,
                     number});
    return std::nullopt;
  }
  auto [word, rest] = getToken(line);
  if (word != "yes" && word != "no")
    return AnswersFault{number, "expected 'yes', 'no', or 'nest FILE:LINE in "
                                "FUNCTION, code DIGEST'"};
  std::optional<Claim> claim = Claim::parse(rest);
  if (nests.empty())
    return AnswersFault{number, "this answer follows no 'nest'"};
  if (!claim)
    return AnswersFault{
        number, "expected 'reduce(s)' or one fact, such as 'assume(noalias(a, "
                "b))' or 'assume(k >= 2 * n - 1)'"};
  nests.back().answers.push_back({*claim, word == "yes", number});
  nests.back().lastLine = number;
  return std::nullopt;
}

std::optional<AnswersFault> AnswersFile::read() {
  nests.clear();
  text.clear();
  auto file = MemoryBuffer::getFile(path);
  if (file.getError() == std::errc::no_such_file_or_directory)
    return std::nullopt;
  if (!file)
    return AnswersFault{0, "cannot read '" + path +
                               "': " + file.getError().message()};
  text = (*file)->getBuffer();
  StringRef all = text;
  all.consume_front("\xEF\xBB\xBF");
  bool hasVersion = false;
  unsigned number = 0;
  for (StringRef written : split(all, '\n')) {
    StringRef line = written.trim();
    ++number;
    if (line.empty() || line.starts_with("#"))
      continue;
    // Files may be joined.
    if (std::exchange(hasVersion, true) && line != answersVersion) {
      if (std::optional<AnswersFault> fault = readLine(line, number))
        return fault;
    } else if (line != answersVersion) {
      return AnswersFault{number, ("expected '" + answersVersion +
                                   "', the only version that this Nu reads")
                                      .str()};
    }
  }
  return std::nullopt;
}

static bool isSameNest(const NestAnswers &a, const NestAnswers &b) {
  return a.source == b.source && a.function == b.function && a.code == b.code;
}

std::vector<Answer> AnswersFile::find(const NestAnswers &heading) const {
  std::vector<Answer> found;
  for (const NestAnswers &nest : nests) {
    if (!isSameNest(nest, heading))
      continue;
    for (const Answer &answer : nest.answers) {
      erase_if(found, [&](const Answer &earlier) {
        return earlier.claim.toString() == answer.claim.toString();
      });
      found.push_back(answer);
    }
  }
  return found;
}

/// Whether `text` has anything but blanks and comments.
static bool hasContent(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return any_of(split(text, '\n'), [](StringRef line) {
    return !line.trim().empty() && !line.trim().starts_with("#");
  });
}

std::optional<AnswersFault> AnswersFile::add(const NestAnswers &heading,
                                             const Answer &answer) {
  auto fail = [&](const std::string &reason) {
    return AnswersFault{0, "cannot keep the answer in '" + path + "': " +
                               reason + "; '--nu-answers=FILE' names another"};
  };
  // The file itself is replaced, so the lock is on its folder.
  std::filesystem::path target = resolve(path);
  int folder = open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  scope_exit unlock([&] { close(folder); });
  if (folder < 0 || sys::RetryAfterSignal(-1, ::flock, folder, LOCK_EX) != 0)
    return fail(sys::StrError());
  if (std::optional<AnswersFault> fault = read())
    return fault;

  std::string changed = text;
  if (!changed.empty() && changed.back() != '\n')
    changed += '\n';
  if (!hasContent(changed))
    changed += (answersVersion + "\n").str();
  std::string lines =
      formatv("  # {0}\n  {1} {2}\n", makePrintable(answer.claim.getQuestion()),
              answer.isYes ? "yes" : "no", answer.claim.toString());
  auto nest = find_if(reverse(nests), std::bind_front(isSameNest, heading));
  if (nest == nests.rend()) {
    changed += "\n" + heading.getHeading() + "\n" + lines;
  } else {
    size_t end = 0;
    for (unsigned line = 0; line < nest->lastLine; ++line)
      end = changed.find('\n', end) + 1;
    changed.insert(end, lines);
  }
  if (Error error = mlir::nu::replaceFile(target.string(), changed,
                                          mlir::nu::FileKind::Durable))
    return fail(toString(std::move(error)));
  return read();
}

} // namespace llvm::nu
