//===- Trial.h - What Nu could make of a nest -----------------------------===//

#ifndef NU_LIB_FRONTEND_DIALOG_TRIAL_H
#define NU_LIB_FRONTEND_DIALOG_TRIAL_H

#include "Subjects.h"

#include "Nu/Analysis/Machine.h"
#include "Nu/Transforms/Step.h"

namespace llvm::nu {

struct Prospect {
  /// Whether a user would notice the difference.
  bool gainsOver(const Prospect &other) const;
  bool isAsGoodAs(const Prospect &other) const;
  /// What this has and `other` lacks, as a sentence.
  std::string describeGain(const Prospect &other) const;

  /// Whether the nest is one candidate, and not only the loops in it.
  bool isWhole = false;
  unsigned refusedDirectives = 0;
  bool hasThreads = false, hasVectors = false;
  /// The loops whose iterations are independent as they are written.
  SmallVector<std::string> parallelLoops;
  SmallVector<std::string> steps;
  /// What `--nu-report` would say.
  std::string summary;
};

/// Schedules nests for the sake of knowing how, and leaves them as they are.
class Trial {
public:
  Trial(PreparedFunction &function, mlir::MLIRContext &context,
        mlir::nu::Machine machine)
      : function(function), context(context), machine(machine) {}

  Prospect assess(Loop &nest);
  /// Conditions on sizes under which some loop would carry fewer dependences.
  SmallVector<Claim, 0> findConditions(Loop &nest);

  PreparedFunction &function;

private:
  Prospect assessWhole(Loop &nest);

  mlir::MLIRContext &context;
  mlir::nu::Machine machine;
};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_DIALOG_TRIAL_H
