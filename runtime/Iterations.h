//===- Iterations.h - The question whether iterations are independent -----===//

#ifndef NU_RUNTIME_ITERATIONS_H
#define NU_RUNTIME_ITERATIONS_H

#include <stdint.h>

/// The `bytes` at `start`, moved by `stride` for each iteration of a loop, and
/// by up to `last` steps for each loop inside it.
typedef struct {
  int64_t start, bytes, stride;
  struct {
    int64_t step, last;
  } loops[3];
  /// If not zero, the accesses may begin at any offset from `start` below this,
  /// which the tests lower until it keeps them clear of the others.
  int64_t reach;
  /// All that is touched, filled in by the functions below.
  int64_t low, high;
} Touch;

enum { IterationsApart, WhollyApart, Readable, Writable };

typedef struct {
  uint16_t kind, first, second;
} TouchTest;

/// Whether all `tests` hold for a loop of `count` iterations, of which up to
/// `window` neighbours run at once.
int64_t __nu_are_independent(Touch *touches, int64_t touchCount,
                             const TouchTest *tests, int64_t testCount,
                             int64_t count, int64_t window);

/// Widens the first of `touches`, which have no stride, to cover them all.
/// Returns its size, or a huge one if they are out of bounds.
int64_t __nu_cover(Touch *touches, int64_t touchCount);

#endif // NU_RUNTIME_ITERATIONS_H
