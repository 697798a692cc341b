//===- Report.h - What became of each nest --------------------------------===//

#ifndef NU_FRONTEND_REPORT_H
#define NU_FRONTEND_REPORT_H

#include "Candidate.h"

#include "Nu/Frontend/Message.h"
#include "Nu/Transforms/Optimize.h"

#include <set>

namespace llvm::nu {

/// The remark that explains why `nest` was not raised.
mlir::nu::Remark explain(const Obstacle &obstacle, const Loop &nest,
                         mlir::MLIRContext &context);

/// "cannot apply 'tile' to this loop: ...", with notes.
mlir::nu::Remark explain(const Obstacle &obstacle, const Directive &directive,
                         mlir::MLIRContext &context);

/// The lines of a nest, or of a run of nests. Line 0 is nowhere.
struct Span {
  /// What a profile calls the nest.
  std::string getKey() const;

  /// An absolute path.
  std::string file;
  unsigned line = 0, column = 0, lastLine = 0;
};

Span findSpan(ArrayRef<Loop *> run, mlir::MLIRContext &context);

/// What became of a nest.
struct Fate {
  Span span;
  bool isOptimized = false;
  SmallVector<mlir::nu::Remark> remarks;
  /// What to try next.
  StringRef advice;
  /// Its dependences in SVG, if they were drawn.
  std::string picture;
  /// Whether it was scheduled without its OpenMP directives.
  bool isWhole = false;
};

/// What the user is told about a module.
class Report {
public:
  /// `handler` may be empty, and messages then go to `context`.
  Report(LLVMContext &context, MessageHandler handler)
      : context(context), handler(std::move(handler)) {}

  /// Shows `remark` and its notes, unless it was shown for another copy of the
  /// same loop.
  void show(DiagnosticSeverity severity, const mlir::nu::Remark &remark);

  /// For `--nu-report`.
  SmallVector<mlir::nu::Remark> getRemarks() const;

  std::vector<Fate> fates;
  /// What was shown.
  std::vector<std::pair<DiagnosticSeverity, mlir::nu::Remark>> messages;
  bool hasErrors = false;

private:
  void send(DiagnosticSeverity severity, const mlir::nu::Remark &remark);

  LLVMContext &context;
  MessageHandler handler;
  std::set<std::pair<const void *, std::string>> shown;
};

/// Keeps `-Rpass` and its kin quiet about Nu's runtime and its trials.
void hideRuntimeRemarks(LLVMContext &context);

/// Prints `remarks` in clang's style, by line, and each once. Those without a
/// location are put down to `file`.
void printReport(ArrayRef<mlir::nu::Remark> remarks, StringRef file,
                 raw_ostream &os);

} // namespace llvm::nu

#endif // NU_FRONTEND_REPORT_H
