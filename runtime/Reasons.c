//===- Reasons.c - Why nests ran as written -------------------------------===//

#include "Reasons.h"

#include "Linux.h"

void (*_Atomic __nu_reason_observer)(Reason reason);

[[gnu::noinline]] void __nu_tally(Tally *_Atomic *list, Reason reason) {
  for (Tally *known = *list; known; known = known->next) {
    if (known->reason.words == reason.words &&
        known->reason.reason == reason.reason &&
        known->reason.other == reason.other) {
      ++known->count;
      return;
    }
  }
  // Threads that race here may list a reason twice.
  Tally *added = malloc(sizeof *added);
  if (!added)
    return;
  *added = (Tally){*list, reason, 1};
  while (!__c11_atomic_compare_exchange_weak(
      list, &added->next, added, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
    ;
}

static const char *findWord(const char *words, int32_t number) {
  while (number > 0)
    number -= !*words++;
  return words;
}

[[gnu::noinline]] void __nu_describe(Reason reason, char clause[ClauseBytes]) {
  snprintf(clause, ClauseBytes, reason.other ? "'%s' and '%s' overlap" : "%s",
           findWord(reason.words, reason.reason),
           findWord(reason.words, reason.other));
}

void __nu_print_reasons(const Tally *list) {
  for (; list; list = list->next) {
    char clause[ClauseBytes], line[2 * ClauseBytes];
    __nu_describe(list->reason, clause);
    snprintf(
        line, sizeof line, "%.300s: remark: ran as written %ld time%s: %s\n",
        list->reason.words, list->count, list->count == 1 ? "" : "s", clause);
    systemCall(SysWrite, 2, (long)line, (long)strlen(line));
  }
}
