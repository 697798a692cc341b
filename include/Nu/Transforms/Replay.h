//===- Replay.h - Replays and records the schedules of a source file ------===//

#ifndef NU_TRANSFORMS_REPLAY_H
#define NU_TRANSFORMS_REPLAY_H

#include "Nu/Transforms/Optimize.h"
#include "Nu/Transforms/ScheduleFile.h"

namespace mlir::nu {

/// Where a nest stands: its function, and its first loop.
struct NestPlace {
  StringRef function;
  Location loc;
};

/// Optimises the nests of one source file, by a schedule file where that has
/// them. A schedule file may serve many sources, and what it says of the others
/// is left alone.
class Replay {
public:
  Replay(StringRef source, MLIRContext *context)
      : source(source), context(context) {}

  Refusal read(StringRef path) { return given.read(path, context); }
  bool mentions(StringRef function) const;
  /// The schedule that the nest at `place` would be given, if any.
  const NestSchedule *find(const NestPlace &place);

  /// `region` holds `nests` adjacent nests, from the one at `place`.
  Outcome optimize(RegionOp region, const NestPlace &place, unsigned nests,
                   OptimizeOptions options);

  /// Notes that the iterations of the loop at `place` run side by side.
  void takeSideBySide(const NestPlace &place);

  /// Forgets the schedule that `optimize` chose at `place`, which is not used.
  NestSchedule retract(const NestPlace &place);
  void restore(NestSchedule retracted) {
    taken.push_back(std::move(retracted));
  }

  /// Refuses a schedule for this source that has found no nest.
  Refusal checkAllUsed() const;
  /// Replaces this source's schedules in the file at `path` with those that
  /// were taken. `-` is the standard output.
  Refusal write(StringRef path) const;

private:
  bool isForSource(const NestSchedule &nest) const;

  std::string source;
  MLIRContext *context;
  ScheduleFile given;
  DenseSet<const NestSchedule *> used;
  /// The places that were asked about, and the schedules that were taken.
  std::vector<NestSchedule> seen, taken;
};

} // namespace mlir::nu

#endif // NU_TRANSFORMS_REPLAY_H
