//===- Iterations.c - The question whether iterations are independent -----===//

#include "Iterations.h"

#include "Linux.h"

/// No object is this long, and a few such lengths add up without overflow.
static const int64_t farBytes = 1LL << 56;

static int64_t magnitude(int64_t number) { return max(number, -number); }

static bool extend(Touch *touch, int64_t step, int64_t last) {
  int64_t distance;
  if (last < 0 || __builtin_mul_overflow(step, last, &distance) ||
      distance < -farBytes || distance > farBytes)
    return false;
  *(distance < 0 ? &touch->low : &touch->high) += distance;
  return true;
}

static bool measure(Touch *touch, int64_t count) {
  if (touch->start < -farBytes || touch->start > farBytes)
    return false;
  touch->low = touch->start;
  touch->high = touch->start + touch->bytes;
  for (int loop = 0; loop < 3; ++loop)
    if (!extend(touch, touch->loops[loop].step, touch->loops[loop].last))
      return false;
  return extend(touch, touch->stride, count - 1);
}

static int64_t findCommonDivisor(int64_t first, int64_t second) {
  return second ? findCommonDivisor(second, first % second) : first;
}

/// The bytes that one iteration touches in one row. Steps that are shorter than
/// the stride stay in the row; `period` becomes a divisor of the others.
static Touch findRow(const Touch *touch, int64_t *period) {
  Touch row = {.low = touch->start, .high = touch->start + touch->bytes};
  for (int loop = 0; loop < 3; ++loop) {
    int64_t step = touch->loops[loop].step, last = touch->loops[loop].last;
    if (last && magnitude(step) >= magnitude(touch->stride))
      *period = findCommonDivisor(magnitude(step), *period);
    else
      extend(&row, step, last);
  }
  return row;
}

static int64_t divideDown(int64_t number, int64_t divisor) {
  return number / divisor - (number % divisor < 0);
}

/// Whether a shift by a multiple of `stride` that is neither zero nor as much
/// as `window` strides can lie strictly between `low` and `high`.
static bool holdsShift(int64_t low, int64_t high, int64_t stride,
                       int64_t window) {
  int64_t first = max(divideDown(low, stride) + 1, 1 - window);
  int64_t last = min(divideDown(high - 1, stride), window - 1);
  return first < last || (first == last && first != 0);
}

static bool areIterationsApart(const Touch *first, const Touch *second,
                               int64_t window) {
  int64_t stride = magnitude(first->stride), period = 0;
  if (!stride || first->stride != second->stride)
    return false;
  Touch lhs = findRow(first, &period), rhs = findRow(second, &period);
  int64_t low = lhs.low - rhs.high, high = lhs.high - rhs.low;
  if (!period)
    return !holdsShift(low, high, stride, window);
  // Shifts are then less than a period, so four rows are within reach.
  if (stride * window > period || high - low > period)
    return false;
  int64_t nearest = divideDown(low, period) * period;
  for (int row = -1; row <= 2; ++row)
    if (holdsShift(low - nearest - row * period, high - nearest - row * period,
                   stride, window))
      return false;
  return true;
}

static void keepClear(Touch *touch, const Touch *other) {
  if (touch->reach && other->low >= touch->high)
    touch->reach = min(touch->reach, other->low - touch->high + 1);
}

/// Whether a probe would commit many pages between those that the loop writes.
static bool isSparse(const Touch *touch, int64_t count) {
  enum { MaxGap = 4096 };
  int64_t stride = magnitude(touch->stride);
  return stride >
         2 * (touch->high - touch->low - stride * (count - 1)) + MaxGap;
}

static bool holds(const TouchTest *test, Touch *touches, int64_t count,
                  int64_t window) {
  Touch *first = &touches[test->first], *second = &touches[test->second];
  if (test->kind == Writable && isSparse(first, count))
    return false;
  if (test->kind == Readable || test->kind == Writable)
    return canAccess(first->low, first->high, test->kind == Writable);
  keepClear(first, second);
  keepClear(second, first);
  return first->high <= second->low || second->high <= first->low ||
         (test->kind == IterationsApart &&
          areIterationsApart(first, second, window));
}

[[gnu::noinline]] int64_t
__nu_are_independent(Touch *touches, int64_t touchCount, const TouchTest *tests,
                     int64_t testCount, int64_t count, int64_t window) {
  for (int64_t at = 0; at < touchCount; ++at)
    if (!measure(&touches[at], count))
      return false;
  for (int64_t at = 0; at < testCount; ++at)
    if (!holds(&tests[at], touches, count, window))
      return false;
  return true;
}

[[gnu::noinline]] int64_t __nu_cover(Touch *touches, int64_t touchCount) {
  for (int64_t at = 0; at < touchCount; ++at) {
    if (!measure(&touches[at], 1))
      return farBytes;
    touches->low = min(touches->low, touches[at].low);
    touches->high = max(touches->high, touches[at].high);
  }
  return min(touches->high - touches->low, farBytes);
}
