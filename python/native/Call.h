//===- Call.h - One run of compiled code, and its memory ------------------===//

#ifndef NU_PYTHON_NATIVE_CALL_H
#define NU_PYTHON_NATIVE_CALL_H

#include <csetjmp>
#include <cstdint>
#include <cstdlib>
#include <vector>

namespace nu {

/// Memory for an array that compiled code has made.
struct Block {
  char *data = nullptr;
  size_t bytes = 0;

  /// Null if there is not enough.
  static Block acquire(size_t bytes);
  void release() const;
  bool holds(int64_t address) const {
    return static_cast<uint64_t>(address) - reinterpret_cast<uint64_t>(data) <
           bytes;
  }
};

class Call {
public:
  /// Returns zero, having done nothing, if the arguments are not the usual
  /// case that it was compiled for.
  using Entry = int64_t (*)(Call *call, int64_t *results, const int64_t *words);

  enum class Outcome : uint8_t { Done, Declined, Raised, OutOfMemory };

  Call() = default;
  Call(const Call &) = delete;
  Call &operator=(const Call &) = delete;
  ~Call();

  /// Does not need the interpreter's lock.
  Outcome run(Entry entry, int64_t *results, const int64_t *words);

  /// Hands over the block that holds `address`, if there is one.
  Block take(int64_t address);

private:
  static void *allocate(Call *call, double bytes);
  [[noreturn]] static void raise(Call *call, int64_t error, int64_t first,
                                 int64_t second);
  /// Raises the error that a nest has left for its end, if any.
  static void poll(Call *call);
  /// `collect` frees what was allocated since a mark, except for the blocks
  /// that `keep` has named just before.
  static int64_t mark(Call *call) { return call->clock; }
  static void keep(Call *call, int64_t address);
  static void collect(Call *call, int64_t mark);

  // Compiled code finds these and `error` by their position.
  [[maybe_unused]] const struct {
    decltype(&Call::allocate) allocate = &Call::allocate;
    decltype(&Call::raise) raise = &Call::raise;
    decltype(&Call::poll) poll = &Call::poll;
    decltype(&Call::mark) mark = &Call::mark;
    decltype(&Call::keep) keep = &Call::keep;
    decltype(&Call::collect) collect = &Call::collect;
  } services = {};

public:
  /// The number of the error that was raised, from 1, and its two details.
  int64_t error = 0;
  int64_t details[2] = {};

private:
  struct Allocation {
    Block block;
    int64_t time;
    bool isKept;
  };
  std::vector<Allocation> allocations;
  int64_t clock = 0;
  std::jmp_buf escape;
};

} // namespace nu

#endif // NU_PYTHON_NATIVE_CALL_H
