//===- Attempt.h - A candidate with what raising made of it ---------------===//

#ifndef NU_FRONTEND_ATTEMPT_H
#define NU_FRONTEND_ATTEMPT_H

#include "Raise.h"

namespace llvm::nu {

struct Attempt {
  Attempt(PreparedFunction &function, ArrayRef<Loop *> nests,
          mlir::MLIRContext &context, Summaries *summaries = nullptr);

  Candidate candidate;
  std::optional<Preamble> preamble;
  /// The dependences as raised, in SVG, if they are wanted.
  std::string picture;
  std::variant<mlir::nu::raising::RaisedCandidate, Obstacle> result;
};

/// Whether `nest` can be raised, and may share a candidate with others.
bool canRaiseInRun(PreparedFunction &function, Loop &nest,
                   mlir::MLIRContext &context);

/// The first of `siblings`, and those after it that can be raised with it.
ArrayRef<Loop *> findRaisableRun(PreparedFunction &function,
                                 ArrayRef<Loop *> siblings,
                                 mlir::MLIRContext &context,
                                 function_ref<bool(Loop &)> isExcluded = {});

} // namespace llvm::nu

#endif // NU_FRONTEND_ATTEMPT_H
