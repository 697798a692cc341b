//===- Commands.h - What rank 0 tells the ranks ---------------------------===//
//
// Rank 0 puts all commands in one order, and each rank gets its own part of
// that. A rank waits only for earlier commands of others, so none can deadlock.
//
//===----------------------------------------------------------------------===//

#ifndef NU_RUNTIME_MPI_COMMANDS_H
#define NU_RUNTIME_MPI_COMMANDS_H

#include "Device/Driver.h"

#include <cfenv>
#include <cstring>

namespace nurt {

/// Rank 0 names a byte of a rank by the number of its block, in the bits above
/// these, and its offset. So it allocates without waiting for an answer. Block
/// 0 is the program's own memory.
constexpr int offsetBits = 48;

enum class Operation : int32_t {
  Allocate,
  Release,
  Copy,
  Send,
  Receive,
  /// A `KernelRun` follows, then its buffers and its arguments.
  Run,
  Stop,
  // Each of the rest ends its batch, and has a reply.
  /// Gives `DeviceLimits` and a name.
  Describe,
  /// An image follows. Gives a `Program` and a reason.
  Load,
  /// A symbol follows. Gives a `Function` and the size of its groups.
  GetFunction,
  /// Gives the seconds of the timed kernels.
  Finish,
};

struct Command {
  Operation operation;
  /// The other end of a message.
  int32_t peer = 0;
  uintptr_t address = 0, source = 0;
  size_t bytes = 0;
  /// Of what follows.
  size_t moreBytes = 0;
};

struct KernelRun {
  Function function;
  Extents groups, groupSize;
  int64_t groupMemoryBytes, splitDimension;
  size_t bufferCount, argumentCount;
  femode_t modes;
  bool isTimed;
};

/// Appends plain values to a message. All ranks have one architecture.
template <typename Value>
void pack(std::string &message, const Value &value, size_t count = 1) {
  static_assert(std::is_trivially_copyable_v<Value>);
  message.append(reinterpret_cast<const char *>(&value), count * sizeof(Value));
}

template <typename Value>
Value unpack(std::string_view &message) {
  Value value = {};
  memcpy(static_cast<void *>(&value), message.data(), sizeof(Value));
  message.remove_prefix(sizeof(Value));
  return value;
}

} // namespace nurt

#endif // NU_RUNTIME_MPI_COMMANDS_H
