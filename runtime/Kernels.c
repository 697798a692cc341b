//===- Kernels.c - Explicit kernels on threads ----------------------------===//
//
// A thread takes whole groups. At a global barrier all threads join, and the
// groups' memory and frames are then kept until the launch ends.
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"

#include "Linux.h"
#include "Runtime.h"

typedef struct {
  const NuGrid *grid;
  NuGroup *group;
  /// `blockBytes` for each group if there is a global barrier, and otherwise
  /// for each thread.
  char *blocks;
  uint64_t blockBytes;
  /// The global barrier that the groups start from, and the one they reach.
  int32_t barrier;
  _Atomic int32_t next;
} Run;

static void runGroups(void *captures, uint64_t begin, uint64_t end,
                      int64_t thread) {
  Run *run = captures;
  const NuGrid *grid = run->grid;
  for (uint64_t number = begin; number < end; ++number) {
    uint64_t row = number / grid->groups[0];
    int64_t ids[3] = {(int64_t)(number % grid->groups[0]),
                      (int64_t)(row % grid->groups[1]),
                      (int64_t)(row / grid->groups[1])};
    char *memory = run->blocks +
                   run->blockBytes * (grid->hasGlobalBarrier ? number : thread);
    int32_t barrier = run->barrier;
    do
      barrier = run->group(grid->scalars, ids, memory,
                           memory + grid->groupMemoryBytes, barrier);
    while (barrier % 2 == 1);
    if (barrier && run->next != barrier)
      run->next = barrier;
  }
}

void __nu_require(int64_t holds, const char *message) {
  if (!holds)
    FAIL("%s", message);
}

int64_t __nu_can_read(const char *base, int64_t begin, int64_t end) {
  return isReadable(base + begin) && isReadable(base + end - 1);
}

/// Saturates.
static int64_t multiply(int64_t a, int64_t b) {
  int64_t product;
  return __builtin_mul_overflow(a, b, &product) || product > INT64_MAX / 2
             ? INT64_MAX / 2
             : product;
}

void __nu_run_kernel(const NuGrid *grid, NuGroup *group) {
  int64_t groups = 1, items = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid->groupSize[axis] < 1)
      FAIL("the kernel at %s asks for %ld work-items along %c in a group, but "
           "needs at least one",
           grid->location, grid->groupSize[axis], 'x' + axis);
    groups = multiply(groups, max(grid->groups[axis], 0));
    items = multiply(items, grid->groupSize[axis]);
  }
  if (groups == 0)
    return;

  int64_t blockBytes = __builtin_align_up(grid->groupMemoryBytes +
                                              multiply(items, grid->frameBytes),
                                          CacheLineBytes);
  Run run = {.grid = grid, .group = group, .blockBytes = blockBytes};
  run.blocks = __nu_scratch(multiply(
      blockBytes, grid->hasGlobalBarrier ? groups : __nu_thread_count()));
  if (!run.blocks)
    FAIL("there is no memory for what the kernel at %s keeps across its "
         "barriers\nnote: use fewer work-items",
         grid->location);
  do {
    run.next = 0;
    __nu_parallel(runGroups, &run, groups, NU_UNKNOWN_WORK);
    run.barrier = run.next;
  } while (run.barrier);
  __nu_release(run.blocks);
}
