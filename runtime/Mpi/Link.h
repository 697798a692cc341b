//===- Link.h - Messages between the ranks --------------------------------===//

#ifndef NU_RUNTIME_MPI_LINK_H
#define NU_RUNTIME_MPI_LINK_H

#include <cstddef>
#include <span>
#include <string>

namespace nurt {

/// The ranks that `mpirun` has started in all, and on this machine.
int countRanks();
int countLocalRanks();
int getLocalRank();

/// Open MPI, which is loaded and started here. It ends the job on any error.
class Link {
public:
  using Request = struct OpaqueRequest *;
  /// Messages of one channel between two ranks keep their order.
  enum Channel : int { Commands, Replies, Data };
  static constexpr size_t maxMessageBytes = size_t{1} << 30;

  Link();
  void close() { finalize(); }

  Request send(int to, Channel channel, const void *data, size_t bytes);
  Request receive(int from, Channel channel, void *data, size_t bytes);
  /// Yields the core while it waits.
  void wait(Request request);
  /// For a message of any size, which may be long in coming. Sleeps meanwhile.
  std::string await(int from, Channel channel);

  int rank = 0, size = 1;

private:
  using Handle = void *;
  struct Status {
    int source, tag, error, isCancelled;
    size_t bytes;
  };

  Handle world = nullptr, byte = nullptr;
  int (*finalize)() = nullptr;
  int (*isend)(const void *, int, Handle, int, int, Handle,
               Request *) = nullptr;
  int (*irecv)(void *, int, Handle, int, int, Handle, Request *) = nullptr;
  int (*test)(Request *, int *, Status *) = nullptr;
  int (*iprobe)(int, int, Handle, int *, Status *) = nullptr;
  int (*getCount)(const Status *, Handle, int *) = nullptr;
};

} // namespace nurt

#endif // NU_RUNTIME_MPI_LINK_H
