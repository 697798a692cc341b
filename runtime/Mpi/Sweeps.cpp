//===- Sweeps.cpp - The order of a rank's kernels and messages ------------===//

#include "Mpi/Sweeps.h"

#include "Device/Piece.h"

#include <cstdlib>
#include <unistd.h>

using namespace nurt;

using Run = std::function<void(size_t, const Task &)>;

void Touched::add(const Task &task) {
  if (task.isEmpty())
    return;
  for (const NuBuffer &buffer : task.buffers) {
    Interval writes = getBytes(buffer.base, buffer.writes, task.begin, task.end);
    all.add(getBytes(buffer.base, buffer.reads, task.begin, task.end));
    all.add(writes);
    written.add(writes);
  }
}

bool Touched::conflictsWith(const Task &task) const {
  return std::ranges::any_of(task.buffers, [&](const NuBuffer &buffer) {
    return written.overlaps(
               getBytes(buffer.base, buffer.reads, task.begin, task.end)) ||
           all.overlaps(
               getBytes(buffer.base, buffer.writes, task.begin, task.end));
  });
}

/// The bytes that each further slice of a kernel brings in, or zero if it gains
/// more by running whole, since its slices share much of what they touch.
static int64_t getStreamedBytes(const Task &task) {
  constexpr int64_t minSlices = 8, maxSlicesShared = 8;
  int64_t moved = 0, first = 0;
  for (const NuBuffer &buffer : task.buffers) {
    auto ofFirst = [&](const NuAccess &access) {
      return getBytes(buffer.base, access, task.begin, task.begin + 1).size();
    };
    moved += std::max(std::abs(buffer.reads.step), std::abs(buffer.writes.step));
    first += static_cast<int64_t>(
        std::max(ofFirst(buffer.reads), ofFirst(buffer.writes)));
  }
  return task.end - task.begin >= minSlices && first <= maxSlicesShared * moved
             ? moved
             : 0;
}

/// The slices of a kernel that need nothing of `waiting`.
static Task findInner(Task task, const Touched &waiting) {
  while (!task.isEmpty() &&
         waiting.conflictsWith(task.slice(task.begin, task.begin + 1)))
    ++task.begin;
  while (!task.isEmpty() &&
         waiting.conflictsWith(task.slice(task.end - 1, task.end)))
    --task.end;
  if (!task.isEmpty() && waiting.conflictsWith(task))
    task.end = task.begin;
  return task;
}

/// Runs `stride` slices of each task in turn, unless they must wait for what
/// the earlier tasks have left. The first task is at `position`.
static void sweep(std::vector<Task> left, size_t position, int64_t stride,
                  const Run &run) {
  while (!std::ranges::all_of(left, &Task::isEmpty)) {
    Touched earlier;
    for (size_t index = 0; index < left.size(); ++index) {
      Task &task = left[index];
      Task next =
          task.slice(task.begin, std::min(task.begin + stride, task.end));
      if (!next.isEmpty() && !earlier.conflictsWith(next)) {
        run(position + index, next);
        task.begin = next.end;
      }
      earlier.add(task);
    }
  }
}

namespace {
/// How a sweep goes on from a kernel.
struct Shape {
  int64_t kernels, stride;
};
} // namespace

static Shape chooseShape(const Task &task, int64_t threads) {
  constexpr int64_t minKernels = 4, maxKernels = 32;
  // A part must repay its call, and a fork and a join of threads.
  int64_t partBytes = threads == 1 ? 64 << 10 : threads * (256 << 10);
  static const int64_t coreCacheBytes =
      std::max<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 512 << 10);
  int64_t cacheBytes = threads * coreCacheBytes,
          sliceBytes = getStreamedBytes(task), slices = task.end - task.begin;
  if (slices * sliceBytes <= cacheBytes)
    return {1, slices};
  int64_t stride = std::max(partBytes / sliceBytes, threads);
  // Data that comes from memory is worth a sweep as deep as the last cache holds.
  constexpr int64_t sharedCacheBytes = 8 << 20;
  bool isFromMemory = slices * sliceBytes > threads * sharedCacheBytes;
  int64_t heldBytes =
      isFromMemory ? threads * sharedCacheBytes : cacheBytes * 3 / 4;
  return {std::clamp(heldBytes / (stride * sliceBytes), minKernels, maxKernels),
          stride};
}

void nurt::runInSweeps(std::span<const Task> tasks, int64_t threads,
                       const Run &run) {
  // The messages that may be under way, and then the edges.
  Touched waiting;
  for (size_t next = 0; next < tasks.size();) {
    if (const Task &task = tasks[next]; !getStreamedBytes(task)) {
      run(next++, task);
      if (task.isKernel)
        waiting = {};
      else
        waiting.add(task);
      continue;
    }

    auto [kernels, stride] = chooseShape(tasks[next], threads);
    std::vector<Task> inner;
    for (const Task &task : tasks.subspan(next)) {
      if (kernels == 0 || (task.isKernel && !getStreamedBytes(task)))
        break;
      kernels -= task.isKernel;
      const Task &free = inner.emplace_back(
          task.isKernel ? findInner(task, waiting) : task.slice(0, 0));
      waiting.add(task.slice(task.begin, free.begin));
      waiting.add(task.slice(free.end, task.end));
    }
    sweep(inner, next, stride, run);
    for (const Task &done : inner) {
      const Task &task = tasks[next];
      for (const Task &edge : {task.slice(task.begin, done.begin),
                               task.slice(done.end, task.end)})
        if (!edge.isEmpty())
          run(next, edge);
      ++next;
    }
    waiting = {};
  }
}
