//===- Generate.h - The one generator of code from a schedule -------------===//

#ifndef NU_TRANSFORMS_GENERATE_H
#define NU_TRANSFORMS_GENERATE_H

#include "Nu/Analysis/Schedule.h"

namespace mlir::nu {

/// What the generated code does when there is little work.
enum class SmallSizes : uint8_t { FollowSchedule, RunOriginal };

/// What `generate` would refuse: buffers that the steps leave no layout for.
Refusal checkBuffers(const Schedule &schedule);

/// Replaces the model's region with its guard, the code of `schedule`, and
/// `fallback`, which takes the original body. After a refusal the IR is as it
/// was. With a `probe`, the code reports to `--nu-tune` under that number.
Refusal generate(const Schedule &schedule, SmallSizes smallSizes,
                 FallbackOp &fallback,
                 std::optional<unsigned> probe = std::nullopt);

} // namespace mlir::nu

#endif // NU_TRANSFORMS_GENERATE_H
