//===- Rows.c - The guard's question about tables of rows -----------------===//

#ifdef NU_PORTABLE
#include "Portable.h"
#else
#include "Linux.h"
#endif
#include "Runtime.h"

/// Both ends are included.
typedef struct {
  uintptr_t low, high;
  bool isWritten;
} Span;

/// The end of the ascending run that starts at `begin`.
static int64_t endRun(const Span *spans, int64_t begin, int64_t count) {
  int64_t end = begin + (begin < count);
  while (end < count && spans[end - 1].low <= spans[end].low)
    ++end;
  return end;
}

/// Sorts by merging runs, since allocators mostly hand out rows in order.
/// Returns whichever buffer holds the result.
static Span *sortSpans(Span *spans, Span *spare, int64_t count) {
  while (endRun(spans, 0, count) < count) {
    for (int64_t at = 0; at < count;) {
      int64_t left = at, middle = endRun(spans, at, count);
      int64_t right = middle, end = endRun(spans, middle, count);
      for (; at < end; ++at)
        spare[at] = right == end || (left < middle &&
                                     spans[left].low <= spans[right].low)
                        ? spans[left++]
                        : spans[right++];
    }
    Span *merged = spare;
    spare = spans;
    spans = merged;
  }
  return spans;
}

[[gnu::noinline]] static bool canRead(uintptr_t begin, uintptr_t end) {
  return canAccess(begin, end, /*isWrite=*/false);
}

int64_t __nu_may_load(int64_t isCertain, const void *address, int64_t bytes) {
  return isCertain || canRead((uintptr_t)address, (uintptr_t)address + bytes);
}

/// Lists the table and the rows of `array`. Null if the table cannot be read,
/// as where a condition keeps the nest from the last of them.
static Span *listSpans(const Rows *array, Span *next) {
  uintptr_t base = (uintptr_t)array->base;
  if (array->first > array->last || array->low > array->high)
    return next;
  if (!array->stride) {
    *next = (Span){base + array->low, base + array->high, array->isWritten};
    return next + 1;
  }
  int64_t begin = array->first * array->stride;
  int64_t end = array->last * array->stride + (int64_t)sizeof(void *);
  if (!canRead(base + begin, base + end))
    return nullptr;
  *next++ = (Span){base + begin, base + end - 1, false};
  for (int64_t at = begin; at < end; at += array->stride) {
    uintptr_t row = *(const uintptr_t *)(array->base + at);
    *next++ = (Span){row + array->low, row + array->high, array->isWritten};
  }
  return next;
}

static bool areApart(const Span *sorted, int64_t count) {
  uintptr_t reached = 0, written = 0;
  for (const Span *span = sorted; span < sorted + count; ++span) {
    if (span->low > span->high ||
        span->low < (span->isWritten ? reached : written))
      return false;
    if (span->high >= reached)
      reached = span->high + 1;
    if (span->isWritten)
      written = span->high + 1;
  }
  return true;
}

int64_t __nu_rows_are_apart(const Rows *arrays, int64_t count, int64_t work) {
  // In statements of the nest, with a margin that keeps the check's share low.
  enum { WorkPerTable = 8192, WorkPerRow = 96 };
  int64_t rows = 0;
  for (const Rows *array = arrays; array < arrays + count; ++array)
    if (array->first <= array->last)
      rows += array->last - array->first + 2;
  if (work < count * WorkPerTable + rows * WorkPerRow &&
      !getNumberFromEnvironment("NU_EAGER"))
    return false;

  Span *spans = __nu_scratch(2 * rows * sizeof(Span)), *end = spans;
  for (int64_t at = 0; end && at < count; ++at)
    end = listSpans(&arrays[at], end);
  bool isApart =
      end && areApart(sortSpans(spans, spans + rows, end - spans), end - spans);
  __nu_release(spans);
  return isApart;
}
