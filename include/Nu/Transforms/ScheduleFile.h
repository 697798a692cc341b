//===- ScheduleFile.h - Schedules as text, apart from the source ----------===//

#ifndef NU_TRANSFORMS_SCHEDULEFILE_H
#define NU_TRANSFORMS_SCHEDULEFILE_H

#include "Nu/Transforms/Step.h"

namespace mlir::nu {

/// The steps for one nest, or for a run of adjacent nests.
struct NestSchedule {
  std::string function;
  std::string file;
  unsigned line = 0;
  /// 0 stands for any.
  unsigned column = 0;
  unsigned nests = 1;
  /// Whether sizes that are too small to gain are left to the original.
  bool skipsSmallSizes = false;
  /// Whether the loop is to skip the model, and only have its iterations tested
  /// for independence. It then has no steps.
  bool isSideBySide = false;
  SmallVector<Step> steps;
  /// The number under which `--nu-tune` is measuring it.
  std::optional<unsigned> probe;

  /// Where its heading and each of its steps stand in a schedule file.
  SmallVector<Location> locs;
  /// Its lines there, with their comments.
  std::string text;

  /// As in "heat.c:12:3 in step".
  std::string getPlace() const;
};

struct ScheduleFile {
  /// Errors are located in the file.
  Refusal read(StringRef path, MLIRContext *context);
  Refusal parse(StringRef text, StringRef path, MLIRContext *context);
  /// What was read keeps its text.
  void print(raw_ostream &stream) const;

  /// What stands before the first nest.
  std::string preamble;
  bool hasDefinitions = false;
  std::vector<NestSchedule> nests;
};

} // namespace mlir::nu

#endif // NU_TRANSFORMS_SCHEDULEFILE_H
