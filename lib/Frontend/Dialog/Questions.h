//===- Questions.h - The fewest facts that would pay ----------------------===//

#ifndef NU_LIB_FRONTEND_DIALOG_QUESTIONS_H
#define NU_LIB_FRONTEND_DIALOG_QUESTIONS_H

#include "Answers.h"
#include "Trial.h"

namespace llvm::nu {

/// Claims that gain something if all of them are true.
struct Questions {
  SmallVector<Claim, 0> claims;
  Prospect now, then;
};

/// The claims that `answers` confirm, as far as `subjects` has their names.
SmallVector<Claim, 0> getConfirmed(const Subjects &subjects,
                                   ArrayRef<Answer> answers);

/// A nest in one preparation of its function.
struct TrialNest {
  Trial &trial;
  Loop &nest;
};

/// The open questions about a nest that has `answers`. In `hopeful` the calls
/// that might be pure are taken to be; in `actual`, those that are known to.
Questions findQuestions(TrialNest actual, TrialNest hopeful,
                        ArrayRef<Answer> answers);

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_DIALOG_QUESTIONS_H
