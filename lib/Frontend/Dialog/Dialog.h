//===- Dialog.h - Asks for facts, and states those that it was given ------===//

#ifndef NU_LIB_FRONTEND_DIALOG_DIALOG_H
#define NU_LIB_FRONTEND_DIALOG_DIALOG_H

#include "../Report.h"
#include "Answers.h"

#include "Nu/Frontend/OptimizeLoops.h"

#include <map>

namespace llvm::nu {

class Dialog {
public:
  using Preparer = function_ref<std::unique_ptr<PreparedFunction>()>;

  Dialog(const OptimizeLoopsOptions &options, Report &report,
         mlir::MLIRContext &context)
      : options(options), report(report), context(context) {}

  /// What `prepare` makes of `function`, with the answers about its nests
  /// stated as assumptions. Under `--nu-ask`, it first asks the open questions.
  std::unique_ptr<PreparedFunction> run(Function &function, Preparer prepare);

  /// Says which answers about the functions so far have found no nest.
  void reportLapsed() const;

private:
  friend class Interview;

  AnswersFile &getFile(StringRef source);
  /// Returns whether the file is sound.
  bool read(AnswersFile &file);
  /// Fails the compilation, and ends the questions.
  void show(const AnswersFile &file, const AnswersFault &fault);

  const OptimizeLoopsOptions &options;
  Report &report;
  mlir::MLIRContext &context;
  std::map<std::string, AnswersFile> files;
  /// For each file, the nests that its answers could be about.
  std::map<const AnswersFile *, std::vector<NestAnswers>> seen;
  bool hasQuit = false;
};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_DIALOG_DIALOG_H
