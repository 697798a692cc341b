//===- Answers.h - The file of answers ------------------------------------===//
//
//   nu-answers 1
//
//   nest paths.c:12 in shorten, code 5f0c3a9e71b2d846
//     # Is every element that this loop reads from 'a' zero or greater?
//     yes assume(nonnegative(a))
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_DIALOG_ANSWERS_H
#define NU_LIB_FRONTEND_DIALOG_ANSWERS_H

#include "Claim.h"

#include "llvm/Support/Error.h"

namespace llvm::nu {

constexpr StringLiteral answersVersion = "nu-answers 1";

struct Answer {
  Claim claim;
  bool isYes;
  /// In the file.
  unsigned line = 0;
};

/// What is known of one nest. Its line is only for people.
struct NestAnswers {
  /// From the folder of the file.
  std::string source;
  unsigned sourceLine = 0;
  std::string function;
  /// A digest of the nest as it was when the questions were asked.
  std::string code;

  std::vector<Answer> answers;
  /// The first and the last of its lines in the file.
  unsigned line = 0, lastLine = 0;

  std::string getHeading() const;
};

/// A fault of the file. Line 0 is none in particular.
struct AnswersFault {
  unsigned line;
  std::string text;
};

class AnswersFile {
public:
  explicit AnswersFile(std::string path) : path(std::move(path)) {}

  /// A file that does not exist has no answers.
  std::optional<AnswersFault> read();
  /// Adds an answer about the nest of `heading` to the file as it is now.
  /// Others may do so at the same time, and the file is whole at every moment.
  std::optional<AnswersFault> add(const NestAnswers &heading,
                                  const Answer &answer);

  /// What the file calls the source at `absolutePath`.
  std::string getSourceName(StringRef absolutePath) const;
  /// The answers about the nest of `heading`. A later one overrules an earlier.
  std::vector<Answer> find(const NestAnswers &heading) const;

  const std::string path;
  std::vector<NestAnswers> nests;

private:
  std::optional<AnswersFault> readLine(StringRef line, unsigned number);

  std::string text;
};

/// `text` with a `?` for each character that would steer a terminal.
std::string makePrintable(StringRef text);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_DIALOG_ANSWERS_H
