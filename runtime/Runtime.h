//===- Runtime.h - What compiled nests call -------------------------------===//

#ifndef NU_RUNTIME_RUNTIME_H
#define NU_RUNTIME_RUNTIME_H

#include <stdint.h>

/// Runs the iterations from `begin` up to `end` of a parallel loop.
typedef void Task(void *captures, uint64_t begin, uint64_t end, int64_t thread);

/// The `work` of a nest that always wants threads.
#define NU_UNKNOWN_WORK INT64_MAX

/// Runs `count` iterations of `task`, on several threads if `work`, their
/// estimated cycles on one, makes that worthwhile.
void __nu_parallel(Task *task, void *captures, uint64_t count, int64_t work);

/// Whether `work` repays a test that takes `effort`, or `NU_EAGER` is set.
int64_t __nu_is_worth(int64_t work, int64_t effort);

/// Exceeds every `thread` that a task will be given. Never changes.
int64_t __nu_thread_count(void);

/// Allocates `bytes` at the start of a cache line, or returns null.
void *__nu_scratch(uint64_t bytes);
void __nu_release(void *scratch);

/// Whether kernels are to run: if that `pays` or `NU_EAGER` is set, and the
/// caller rounds and flushes as devices do. Under `-ffast-math`, which itself
/// sets the flush modes, those do not matter.
int64_t __nu_can_offload(int64_t pays, int64_t isFastMath);

/// The bytes from `low` to `high`, both included, of each of the rows from
/// `first` to `last`. Their pointers lie `stride` bytes apart from `base` on.
/// With a `stride` of zero, `base` is the one row.
typedef struct {
  const char *base;
  int64_t stride, first, last, low, high, isWritten;
} Rows;

/// Whether no written row meets another row or a table of pointers. False also
/// if finding out would take too long beside `work` statements.
int64_t __nu_rows_are_apart(const Rows *arrays, int64_t count, int64_t work);

/// Whether a load of these bytes would not fault. Asks the system unless that
/// `isCertain`.
int64_t __nu_may_load(int64_t isCertain, const void *address, int64_t bytes);

/// Hears from a function's summary what a call would touch. Both ends are
/// included.
typedef struct Visitor {
  void (*visit)(struct Visitor *, int64_t low, int64_t high, int64_t isWrite);
} Visitor;

/// A visitor that keeps what it hears, for `nu.avoids`.
enum { MaxEffects = 64 };
typedef struct {
  int64_t low, high, isWrite;
} Touched;
typedef struct {
  Visitor visitor;
  int64_t count;
  Touched ranges[MaxEffects];
} Effects;
void __nu_start_effects(Effects *effects);
int64_t __nu_avoids(const Effects *effects, int64_t low, int64_t high,
                    int64_t isWritten);

/// A visitor that fetches from the devices what it hears. Unless the summary
/// `isComplete`, finishing writes everything back.
Visitor *__nu_get_fetcher(void);
void __nu_finish_fetching(int64_t isComplete);

/// For `--nu-profile`. A nest's time leaves out that of timed nests inside it.
/// Saving adds a line to the file that `NU_PROFILE` names, or to `nu.profile`.
typedef struct Timer Timer;
int64_t __nu_start_timer(void);
void __nu_stop_timer(Timer *timer, int64_t start);
/// Notes that an optimised nest is about to run as written.
void __nu_time_original(Timer *timer);
void __nu_save_timer(const Timer *timer, const char *nest);

/// Count for `NU_STATS`.
void __nu_count_fallback(void);
void __nu_count_launch(void);

/// For `NU_STATS=2` and the profile: as `nu.explain_fallback`, with a zero
/// after each of the words.
void __nu_explain_fallback(const char *words, int32_t reason, int32_t other);

/// For `--nu-tune`. Appends its arguments to the file that `NU_PROBES` names.
void __nu_probe(uint64_t nest, uint64_t ticks, uint64_t hash);

/// For `--nu-check-assumptions`. Each check prints `message` and aborts if it
/// fails. A history starts null, and serves one fact for one run of its loop.
typedef struct History History;
void __nu_check(int holds, const char *message);
/// That no other element that was read equals the one at `address`.
void __nu_check_distinct(History **history, const void *address, uint64_t bytes,
                         const char *message);
/// That these bytes are not both written, and reached through two arrays.
void __nu_check_apart(History **history, const void *address, uint64_t bytes,
                      uint64_t array, int isWrite, const char *message);
void __nu_check_end(History **history);

#endif // NU_RUNTIME_RUNTIME_H
