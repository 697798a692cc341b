//===- Sweeps.h - The order of a rank's kernels and messages --------------===//
//
// A rank gets many launches at once, with the bytes that each slice of their
// groups touches. The inner slices need no halo, so they run while the halos
// travel. Those of several launches run in one sweep, each a little behind the
// one before, and so find their data in the cache:
//
//      launch 3   e e e i i i . . . . . . . . e e e     i: inner, run so far
//      launch 2   e e i i i i i . . . . . . . . e e     e: edges, which run
//      launch 1   e i i i i i i i . . . . . . . . e        last, in order
//
//===----------------------------------------------------------------------===//

#ifndef NU_RUNTIME_MPI_SWEEPS_H
#define NU_RUNTIME_MPI_SWEEPS_H

#include "Device/Abi.h"
#include "Device/IntervalSet.h"

#include <functional>
#include <span>

namespace nurt {

/// A kernel's slices from `begin` up to `end`. A message is one slice.
struct Task {
  std::span<const NuBuffer> buffers;
  int64_t begin = 0, end = 1;
  bool isKernel = false;

  bool isEmpty() const { return begin >= end; }
  Task slice(int64_t first, int64_t last) const {
    return {buffers, first, last, isKernel};
  }
};

/// The bytes that some tasks read and write.
class Touched {
public:
  void add(const Task &task);
  /// Whether `task` must keep its place before or after those.
  bool conflictsWith(const Task &task) const;

private:
  IntervalSet all, written;
};

/// Calls `run` on parts of `tasks`, each with its task's position, in an order
/// that has the effect of theirs. Messages stay in their order.
void runInSweeps(std::span<const Task> tasks, int64_t threads,
                 const std::function<void(size_t, const Task &)> &run);

} // namespace nurt

#endif // NU_RUNTIME_MPI_SWEEPS_H
