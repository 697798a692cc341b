//===- Server.h - Carries out the commands of one rank --------------------===//

#ifndef NU_RUNTIME_MPI_SERVER_H
#define NU_RUNTIME_MPI_SERVER_H

#include "Mpi/Commands.h"
#include "Mpi/Link.h"
#include "Mpi/Sweeps.h"

#include <list>
#include <optional>

namespace nurt {

/// Messages travel while later commands run. A command first waits for those
/// that have bytes in common with it.
class Server {
public:
  /// If `isHost`, the device's memory handles are addresses.
  Server(Link &link, Device &device, bool isHost)
      : link(link), device(device), isHost(isHost) {}

  /// Gives the reply, if the last command has one. No message is then under
  /// way.
  std::optional<std::string> run(std::string_view batch);

  bool isStopped = false;

private:
  /// A `Run`, a `Send` or a `Receive`.
  struct Step {
    Command command;
    KernelRun kernel;
    /// Their bases are addresses in blocks.
    std::vector<NuBuffer> buffers;
    std::vector<Argument> arguments;
  };
  struct Message {
    Link::Request request;
    Touched touched;
    /// For a device, the bytes on the host, and where they are to go.
    std::string staged;
    uintptr_t destination;
  };

  void addStep(const Command &command, std::string_view more);
  void runSteps();
  void runKernel(Step &step, const Task &part);
  void post(const Command &command, const Task &task);
  void complete(const std::function<bool(const Message &)> &isNeeded);
  void copy(uintptr_t to, uintptr_t from, size_t bytes);
  std::string reply(const Command &command, std::string_view more);

  DeviceMemory getBlock(uintptr_t address) const {
    return blocks[address >> offsetBits];
  }
  static size_t getOffset(uintptr_t address) {
    return address % (uintptr_t{1} << offsetBits);
  }

  Link &link;
  Device &device;
  bool isHost;
  std::vector<DeviceMemory> blocks{nullptr};
  std::vector<Step> steps;
  std::list<Message> messages;
};

} // namespace nurt

#endif // NU_RUNTIME_MPI_SERVER_H
