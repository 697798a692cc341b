//===- Primitives.h - The checked steps of every schedule -----------------===//
//
// Each primitive edits a schedule and has the result checked. After a refusal
// the schedule is unspecified; `applyStep` works on a copy.
//
// Positions along a loop are values of its counter, which is the index itself
// when the step is 1, its negation when the step is -1, and otherwise the
// number of the iteration.
//
//===----------------------------------------------------------------------===//

#ifndef NU_TRANSFORMS_PRIMITIVES_H
#define NU_TRANSFORMS_PRIMITIVES_H

#include "Nu/Analysis/Schedule.h"

namespace mlir::nu {

/// Gives `loops`, which lie one inside another, the order in which they are
/// listed. Code between them is sunk into the innermost.
Refusal interchange(Schedule &schedule, ArrayRef<LoopId> loops);

/// Puts a loop over tiles of each of `loops`, in the order listed, around the
/// outermost. The tiles of `i` are `i.tile`. A size of 0 adds no loop, and so
/// only lifts the others. Code between the loops is sunk into the innermost.
Refusal tile(Schedule &schedule, ArrayRef<LoopId> loops,
             ArrayRef<int64_t> sizes);

/// Adds `factor` times the counter of `by` to the counter of `loop`.
Refusal skew(Schedule &schedule, LoopId loop, LoopId by, int64_t factor);

/// Cuts `loop` in two before position `factor * outer + offset`.
Refusal split(Schedule &schedule, LoopId loop, std::optional<LoopId> outer,
              int64_t factor, int64_t offset);

/// Cuts `loop` in two where the source's index reaches `value`, a function of
/// the outermost loops as written. A loop without an index goes by its counter.
Refusal splitAtIndex(Schedule &schedule, LoopId loop, const isl::pw_aff &value);

/// Cuts `loop` in two after its first `count` iterations.
Refusal peel(Schedule &schedule, LoopId loop, int64_t count);

/// Makes one loop of `outer` and its body `inner`, whose bounds are constants.
Refusal collapse(Schedule &schedule, LoopId outer, LoopId inner);

/// Has `count` iterations of `loop` at a time load and store whole rows, which
/// are transposed in registers, where each lane walks along a row of its own.
Refusal transpose(Schedule &schedule, LoopId loop, int64_t count);

/// Runs `loop` backwards.
Refusal reverse(Schedule &schedule, LoopId loop);

/// Shifts the counter of `loop` to start at 0.
Refusal normalize(Schedule &schedule, LoopId loop);

/// Runs `loop` as equal chunks and a remainder.
Refusal nest(Schedule &schedule, LoopId loop, int64_t chunks);

/// Merges `second` into `first`, which it must follow directly, `shift`
/// iterations late.
Refusal fuse(Schedule &schedule, LoopId first, LoopId second, int64_t shift);

/// The least shift for `fuse` such that every dependence from `first` to
/// `second`, within one iteration of the outer `depth` loops, points forwards.
std::optional<int64_t> findShift(const Schedule &schedule, LoopId first,
                                 LoopId second, unsigned depth);

/// Moves the `before` siblings that precede `loop` into its first iteration,
/// and the `after` that follow it into one added at its end.
Refusal sink(Schedule &schedule, LoopId loop, unsigned before, unsigned after);

/// Makes one nest of `count` loops of all that is in `loop`. Each iteration
/// goes by the cell that it writes, and is delayed as far as its inputs need.
Refusal align(Schedule &schedule, LoopId loop, int64_t count);

/// Makes one copy of `loop` for each part, in ascending order. `parts` gives
/// the part of each statement; if it is empty, there are as many as the
/// dependences allow.
Refusal distribute(Schedule &schedule, LoopId loop, ArrayRef<int64_t> parts);

/// The most parts for `distribute`, given statements that are to stay together.
SmallVector<int64_t>
findParts(const Schedule &schedule, LoopId loop,
          function_ref<bool(const Leaf &, const Leaf &)> belongTogether = {});

/// Repeats the body of `loop` `factor` times, with a remainder loop.
Refusal unroll(Schedule &schedule, LoopId loop, int64_t factor);

/// Runs `factor` consecutive iterations of `loop` interleaved through all the
/// loops inside it.
Refusal dmine(Schedule &schedule, LoopId loop, int64_t factor);

/// The same, in the lanes of vectors.
Refusal vectorize(Schedule &schedule, LoopId loop, int64_t width);

/// Why `statement` has no vector form, whatever its dependences.
Refusal checkVectorForm(const Statement &statement);

/// Shares the iterations of `loop` among threads.
Refusal parallel(Schedule &schedule, LoopId loop);

/// Makes a kernel of up to three `loops`, each directly inside the one before,
/// with a work-item for each iteration. The last loop is the grid's x.
Refusal nuwork(Schedule &schedule, ArrayRef<LoopId> loops,
               ArrayRef<int64_t> groupSizes);

/// Makes `root` a kernel that every rank runs, each for its own range of
/// `loop`. That is `root` itself, or a loop that holds all its statements.
Refusal spread(Schedule &schedule, LoopId root, LoopId loop);

/// Gives each iteration of `loop` its own copy of `array`. A read goes to the
/// copy of its last writer, and the final values still reach the array.
Refusal expand(Schedule &schedule, LoopId loop, const Array *array);

/// Moves each read of `array` whose cell a later iteration of `loop` overwrites
/// into a statement of its own, which `distribute` can then run first.
Refusal preload(Schedule &schedule, LoopId loop, const Array *array);

/// Moves what need not wait for an earlier iteration of `loop`, such as the
/// terms of a sum, into statements of its own, which `distribute` can then run
/// first.
Refusal isolate(Schedule &schedule, LoopId loop);

/// Lets the updates of `array` in `loop` change places. Those that then run at
/// once get partial results of their own, which are combined in a fixed order.
Refusal reduce(Schedule &schedule, LoopId loop, const Array *array);

/// Keeps the scalar `array`, which is declared in `loop`, in the cell that
/// receives its final value, so that it needs no storage of its own.
Refusal merge(Schedule &schedule, LoopId loop, const Array *array);

/// Copies what `loop` touches of `array` to a buffer before the loop starts,
/// packed in the order of use, and copies back what it writes. If some accesses
/// are the same in every iteration of the loop, only those are staged.
Refusal stage(Schedule &schedule, LoopId loop, const Array *array);

//===----------------------------------------------------------------------===//
// Primitives on array SSA. Each acts wherever it can in `loop`, on the arrays
// called `name` or on all if that is empty, and refuses to do nothing.
//===----------------------------------------------------------------------===//

/// Replaces reads whose possible writers all store one constant or invariant.
Refusal propagate(Schedule &schedule, LoopId loop, StringRef name);

/// Replaces reads with the expression that their last writer computed, where
/// what that read is still intact.
Refusal substitute(Schedule &schedule, LoopId loop, StringRef name);

/// Keeps values that are read within a bounded number of iterations in a window
/// of as many cells. Only those that other code needs reach the array.
Refusal contract(Schedule &schedule, LoopId loop, StringRef name);

/// Removes the stores whose values nothing can see, and what computes them.
Refusal eliminate(Schedule &schedule, LoopId loop, StringRef name);

/// The same for single iterations of stores: half-dead code.
Refusal trim(Schedule &schedule, LoopId loop, StringRef name);

} // namespace mlir::nu

#endif // NU_TRANSFORMS_PRIMITIVES_H
