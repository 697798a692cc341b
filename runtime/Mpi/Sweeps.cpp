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
    Interval writes =
        getBytes(buffer.base, buffer.writes, task.begin, task.end);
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
    if (!(buffer.flags & NuBufferMoreReads))
      moved +=
          std::max(std::abs(buffer.reads.step), std::abs(buffer.writes.step));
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

namespace {
/// A sweep takes `stride` slices at a time of so many `kernels`. The data of
/// `nearKernels` of them fits the cores' own caches.
struct Shape {
  int64_t kernels, nearKernels, stride;
};
} // namespace

static Shape chooseShape(const Task &task, int64_t threads) {
  constexpr int64_t minKernels = 4, maxKernels = 32;
  constexpr int64_t sharedCacheBytesPerCore = 8 << 20;
  static const int64_t coreCacheBytes =
      std::max<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 512 << 10);
  int64_t sliceBytes = getStreamedBytes(task), slices = task.end - task.begin;
  if (slices * sliceBytes <= threads * coreCacheBytes)
    return {1, 1, slices};
  // A part must repay its call, and a fork and a join of threads.
  int64_t partBytes = threads == 1 ? 64 << 10 : threads * (256 << 10);
  int64_t stride = std::max(partBytes / sliceBytes, threads);
  auto countFitting = [&](int64_t bytesPerCore, int64_t least) {
    return std::clamp(threads * bytesPerCore / (stride * sliceBytes), least,
                      maxKernels);
  };

  return {countFitting(sharedCacheBytesPerCore, minKernels),
          countFitting(coreCacheBytes * 5 / 8, 2), stride};
}

/// Runs the next slices of each of `tasks`, unless they must wait for what
/// `earlier` or the tasks before them have left. Adds what these leave.
static void
advance(std::span<Task> tasks, int64_t stride, Touched &earlier,
        const std::function<void(const Task &, const Task &)> &run) {
  for (Task &task : tasks) {
    Task next = task.slice(task.begin, std::min(task.begin + stride, task.end));
    if (!next.isEmpty() && !earlier.conflictsWith(next)) {
      run(task, next);
      task.begin = next.end;
    }
    earlier.add(task);
  }
}

/// Runs all of `left`, whose first task is at `position`. A few kernels at a
/// time go some way ahead, before the next few follow.
static void sweep(std::vector<Task> left, size_t position, Shape shape,
                  const Run &run) {
  constexpr int turns = 16;
  auto runPart = [&](const Task &task, const Task &part) {
    run(position + (&task - left.data()), part);
  };
  while (!std::ranges::all_of(left, &Task::isEmpty)) {
    Touched earlier;
    for (auto first = left.begin(), last = first; first != left.end();
         first = last) {
      for (int64_t kernels = 0;
           last != left.end() && kernels < shape.nearKernels;)
        kernels += last++->isKernel;
      Touched touched;
      for (int turn = 0; turn < turns; ++turn)
        advance({first, last}, shape.stride, touched = earlier, runPart);
      earlier = std::move(touched);
    }
  }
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

    Shape shape = chooseShape(tasks[next], threads);
    int64_t kernels = shape.kernels;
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
    sweep(inner, next, shape, run);
    for (const Task &done : inner) {
      const Task &task = tasks[next];
      for (const Task &edge :
           {task.slice(task.begin, done.begin), task.slice(done.end, task.end)})
        if (!edge.isEmpty())
          run(next, edge);
      ++next;
    }
    waiting = {};
  }
}
