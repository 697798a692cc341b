//===- Reasons.h - Why nests ran as written -------------------------------===//

#ifndef NU_RUNTIME_REASONS_H
#define NU_RUNTIME_REASONS_H

#include <stdint.h>

/// The arguments of `__nu_explain_fallback`.
typedef struct {
  const char *words;
  int32_t reason, other;
} Reason;

/// How often each reason has applied.
typedef struct Tally {
  struct Tally *next;
  Reason reason;
  _Atomic long count;
} Tally;

void __nu_tally(Tally *_Atomic *list, Reason reason);

enum { ClauseBytes = 512 };
void __nu_describe(Reason reason, char clause[ClauseBytes]);

/// Hears each reason, if it is set.
extern void (*_Atomic __nu_reason_observer)(Reason reason);

/// Prints a remark for each nest and reason in `list`.
void __nu_print_reasons(const Tally *list);

#endif // NU_RUNTIME_REASONS_H
