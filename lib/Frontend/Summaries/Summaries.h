//===- Summaries.h - What functions read and write, across files ----------===//
//
// A summary is code. Given a call's arguments, it tells a visitor each range of
// addresses that the call would read or write:
//
//   bool summary(Visitor *, bool mayLoad, integer and pointer arguments...)
//
// It returns false if it cannot tell. `mayLoad` says that the call is certain
// to come, with memory as it is now, so that a bound or a pointer may be
// loaded.
//
// An object exports the summaries of its own functions, and callers refer to
// them weakly. So no build has an order, and nothing is stored that could go
// stale: a summary is linked together with the code that it describes, and
// checks that this code is what the caller's symbol is bound to.
//
//===----------------------------------------------------------------------===//

#ifndef NU_LIB_FRONTEND_SUMMARIES_SUMMARIES_H
#define NU_LIB_FRONTEND_SUMMARIES_SUMMARIES_H

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/PassManager.h"

namespace llvm::nu {

class Summaries {
public:
  /// Unless it `crossesFiles`, only what the module defines is known.
  Summaries(Module &module, FunctionAnalysisManager &manager, bool crossesFiles)
      : crossesFiles(crossesFiles), module(module), manager(manager),
        library(module.getTargetTriple()) {}

  /// The summary of `callee`, or null if it is certain to have none. The body
  /// of `callee` must still be as its front end wrote it.
  Function *find(Function &callee);

  /// Whether `call` may turn out to have a summary.
  bool mayKnow(CallBase &call);

  /// Exports what other files may ask for, and erases what nobody has used.
  /// Must come before any function is replaced.
  void finish();

  const bool crossesFiles;

private:
  Function *declare(Function &callee);
  Function *summarize(Function &callee);
  Function *import(Function &callee);
  void exportSummary(Function &callee, Function &summary);

  Module &module;
  FunctionAnalysisManager &manager;
  TargetLibraryInfoImpl library;
  MapVector<Function *, Function *> known;
};

} // namespace llvm::nu

#endif // NU_LIB_FRONTEND_SUMMARIES_SUMMARIES_H
