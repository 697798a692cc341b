//===- parsers.cpp - Entry points for libFuzzer ---------------------------===//
//
// NU_PARSER names the parser. Besides surviving any text, each must give its
// faults a place, and read back what Nu prints of its result.
//
//===----------------------------------------------------------------------===//

#include "lib/Frontend/Dialog/Answers.h"
#include "tools/nu-cc/MarkFortran.h"

#include "Nu/Extensions/Library.h"
#include "Nu/Transforms/ScheduleFile.h"

#include "llvm/ADT/StringSwitch.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;
using namespace llvm::nu;
using namespace mlir::nu;

static void require(bool holds, const Twine &promise) {
  if (!holds)
    report_fatal_error("broken promise: " + promise);
}

static void requireLine(size_t line, StringRef text) {
  require(line >= 1 && line <= text.count('\n') + 1, "a fault has a line");
}

static std::string print(const ScheduleFile &file) {
  std::string text;
  raw_string_ostream stream(text);
  file.print(stream);
  return text;
}

static void readSchedule(StringRef text) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  ScheduleFile file, again;
  if (Refusal fault = file.parse(text, "input", &context))
    return requireLine(cast<mlir::FileLineColLoc>(fault->loc).getLine(), text);
  // Without its text, a nest is printed from what was understood of it.
  for (NestSchedule &nest : file.nests)
    nest.text.clear();
  require(!again.parse(print(file), "printed", &context) &&
              again.nests.size() == file.nests.size(),
          "a printed schedule can be read");
  for (auto [first, second] : zip_equal(file.nests, again.nests))
    require(first.getPlace() == second.getPlace() &&
                first.steps.size() == second.steps.size(),
            "a printed schedule means the same");
}

static void readDefinitions(StringRef text) {
  extension::Library library;
  extension::Place start{"input", 1};
  if (std::optional<extension::Fault> fault = library.define(text, start))
    requireLine(fault->place.line, text);
  library.findTemplates("sweep_rows", {"n", "from", "to"}, false);
  // These come in strings from Python and from plugins.
  extension::Definition signature;
  extension::Strategy steps;
  extension::parseSignature(text, start, signature);
  extension::parseSteps(text, start, steps);
}

static void readAnswers(StringRef text) {
  int memory = memfd_create("answers", 0);
  raw_fd_ostream(memory, /*shouldClose=*/false) << text;
  AnswersFile file("/proc/self/fd/" + std::to_string(memory));
  if (std::optional<AnswersFault> fault = file.read())
    requireLine(fault->line, text);
  close(memory);
  for (const NestAnswers &nest : file.nests)
    for (const Answer &answer : nest.answers)
      require(!answer.claim.toString().empty() &&
                  !answer.claim.getQuestion().empty(),
              "an answer can be put in words");
}

static void readFortran(StringRef text) {
  for (bool isFixed : {false, true})
    markFortran(text, "input", {isFixed}, [](StringRef name, IncludeKind) {
      return Included{name.str(), name.size() % 2 == 0};
    });
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  static auto *read = StringSwitch<void (*)(StringRef)>(getenv("NU_PARSER"))
                          .Case("schedules", readSchedule)
                          .Case("definitions", readDefinitions)
                          .Case("answers", readAnswers)
                          .Case("fortran", readFortran)
                          .Default(nullptr);
  require(read, "NU_PARSER names a parser");
  read({data, size});
  return 0;
}
