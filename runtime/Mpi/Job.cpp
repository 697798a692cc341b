//===- Job.cpp - The ranks, as the devices of rank 0 ----------------------===//
//
// Commands wait in a batch for each rank until a result is needed. Rank 0 then
// sends the batches, and carries out its own.
//
//===----------------------------------------------------------------------===//

#include "Mpi/Job.h"

#include "Device/Devices.h"
#include "Device/Support.h"
#include "Mpi/Server.h"
#include "Mpi/Threads.h"

#include <cstdlib>
#include <unistd.h>
#include <utility>

using namespace nurt;

namespace {

/// A byte of some rank.
struct Place {
  int rank;
  uintptr_t address;
};

class Job {
public:
  Job(int64_t target, int64_t threads);

  [[noreturn]] void serve();
  void stop();

  void add(int rank, Command command, std::string_view more = {});
  void copy(Place to, Place from, size_t bytes);
  void flush();
  std::string ask(int rank, Command command, std::string_view more = {});

  Link link;
  int64_t target;
  pid_t process = getpid();
  std::vector<std::unique_ptr<Device>> ranks;
  MessageCounts counts;
  /// In the batch of each rank.
  std::vector<int> waitingKernels;

private:
  Device &openDevice(int64_t threads);

  Devices devices;
  std::unique_ptr<Device> ownThreads;
  Server server;
  std::vector<std::string> batches;
  /// Those whose batch is not empty.
  std::vector<int> busyRanks;
  std::optional<std::string> ownReply;
};

class Rank final : public Device {
public:
  Rank(Job &job, int rank);

  void open() override {}
  DeviceMemory allocate(size_t bytes) override;
  void release(DeviceMemory memory) override;
  void upload(DeviceMemory to, size_t offset, const void *from,
              size_t bytes) override {
    job.copy(at(to, offset), {0, reinterpret_cast<uintptr_t>(from)}, bytes);
    job.flush();
  }
  void download(void *to, DeviceMemory from, size_t offset,
                size_t bytes) override {
    job.copy({0, reinterpret_cast<uintptr_t>(to)}, at(from, offset), bytes);
    job.flush();
  }
  Program load(const NuImage &image, std::string &reason) override;
  Function getFunction(Program program, const char *symbol) override;
  int64_t getMaxGroupItems(Function) override { return lastGroupItems; }
  void enqueue(const Dispatch &dispatch) override;
  void enqueueCopy(DeviceMemory to, size_t toOffset, DeviceMemory from,
                   size_t fromOffset, size_t bytes) override {
    job.copy(at(to, toOffset), at(from, fromOffset), bytes);
  }
  void enqueueFetch(DeviceMemory to, size_t toOffset, Device &peer,
                    DeviceMemory from, size_t fromOffset,
                    size_t bytes) override {
    job.copy(at(to, toOffset), static_cast<Rank &>(peer).at(from, fromOffset),
             bytes);
  }
  void finish() override;
  double takeKernelSeconds() override { return std::exchange(seconds, 0); }

private:
  Place at(DeviceMemory memory, size_t offset) const {
    return {rank, reinterpret_cast<uintptr_t>(memory) + offset};
  }

  Job &job;
  int rank;
  uintptr_t blockCount = 0;
  std::vector<DeviceMemory> freeBlocks;
  /// Of the function that was last looked up.
  int64_t lastGroupItems = 0;
  double seconds = 0;
};

} // namespace

/// Never destroyed, like the rest of the runtime's state.
static Job *job;

//===----------------------------------------------------------------------===//
// The job
//===----------------------------------------------------------------------===//

Job::Job(int64_t target, int64_t threads)
    : target(target), waitingKernels(link.size),
      server(link, openDevice(threads), target == NuTargetMpi),
      batches(link.rank == 0 ? link.size : 0) {}

Device &Job::openDevice(int64_t threads) {
  if (link.rank > 0)
    setFailureOrigin(format("rank %d: ", link.rank));
  if (target == NuTargetMpi)
    return *(ownThreads = createThreadsDevice(threads));
  const Discovery &found = devices.discover(target);
  if (found.devices.empty())
    fail("%s: %s", getTargetName(target), found.problem.c_str());
  Device &device = *found.devices[getLocalRank() % found.devices.size()];
  device.open();
  return device;
}

void Job::serve() {
  while (!server.isStopped)
    if (std::optional<std::string> reply =
            server.run(link.await(0, Link::Commands)))
      link.wait(link.send(0, Link::Replies, reply->data(), reply->size()));
  link.close();
  // The program's destructors are for constructors that have not run here.
  _exit(0);
}

void Job::stop() {
  for (int rank = 1; rank < link.size; ++rank)
    add(rank, {Operation::Stop});
  flush();
  link.close();
}

void Job::add(int rank, Command command, std::string_view more) {
  if (batches[rank].empty())
    busyRanks.push_back(rank);
  command.moreBytes = more.size();
  pack(batches[rank], command);
  batches[rank] += more;
}

void Job::copy(Place to, Place from, size_t bytes) {
  if (to.rank == from.rank)
    return add(to.rank, {Operation::Copy, 0, to.address, from.address, bytes});
  for (size_t done = 0; done < bytes; done += Link::maxMessageBytes) {
    size_t part = std::min(bytes - done, Link::maxMessageBytes);
    add(from.rank, {Operation::Send, to.rank, from.address + done, 0, part});
    add(to.rank, {Operation::Receive, from.rank, to.address + done, 0, part});
    ++counts.messages;
  }
}

void Job::flush() {
  std::vector<Link::Request> requests;
  for (int rank : busyRanks) {
    if (rank == 0)
      continue;
    const std::string &batch = batches[rank];
    requests.push_back(
        link.send(rank, Link::Commands, batch.data(), batch.size()));
    ++counts.messages;
    counts.commandBytes += std::ssize(batch);
  }
  for (Link::Request request : requests)
    link.wait(request);
  ownReply = server.run(batches[0]);
  for (int rank : std::exchange(busyRanks, {})) {
    batches[rank].clear();
    waitingKernels[rank] = 0;
  }
}

std::string Job::ask(int rank, Command command, std::string_view more) {
  add(rank, command, more);
  flush();
  if (rank == 0)
    return ownReply.value_or("");
  ++counts.messages;
  return link.await(rank, Link::Replies);
}

//===----------------------------------------------------------------------===//
// A rank
//===----------------------------------------------------------------------===//

Rank::Rank(Job &job, int rank) : job(job), rank(rank) {
  std::string answer = job.ask(rank, {Operation::Describe});
  std::string_view rest = answer;
  info = {unpack<DeviceLimits>(rest), job.target, format("rank %d", rank),
          std::string(rest), /*isRank=*/true};
}

DeviceMemory Rank::allocate(size_t bytes) {
  if (freeBlocks.empty() && blockCount < UINTPTR_MAX >> (offsetBits + 1))
    freeBlocks.push_back(
        reinterpret_cast<DeviceMemory>(++blockCount << offsetBits));
  if (freeBlocks.empty())
    return nullptr;
  DeviceMemory memory = freeBlocks.back();
  freeBlocks.pop_back();
  job.add(rank, {Operation::Allocate, 0, at(memory, 0).address, 0, bytes});
  return memory;
}

void Rank::release(DeviceMemory memory) {
  job.add(rank, {Operation::Release, 0, at(memory, 0).address});
  freeBlocks.push_back(memory);
}

Program Rank::load(const NuImage &image, std::string &reason) {
  std::string answer = job.ask(
      rank, {Operation::Load},
      image.target == NuTargetMpi
          ? locateImage(image)
          : std::string(static_cast<const char *>(image.code), image.bytes));
  std::string_view rest = answer;
  auto *program = unpack<Program>(rest);
  reason = rest;
  return program;
}

Function Rank::getFunction(Program program, const char *symbol) {
  std::string answer = job.ask(
      rank, {Operation::GetFunction, 0, reinterpret_cast<uintptr_t>(program)},
      symbol);
  std::string_view rest = answer;
  auto *function = unpack<Function>(rest);
  lastGroupItems = unpack<int64_t>(rest);
  return function;
}

void Rank::enqueue(const Dispatch &dispatch) {
  // Enough for a few sweeps.
  enum { KernelsInBatch = 64 };
  if (job.waitingKernels[rank] == KernelsInBatch)
    job.flush();
  ++job.waitingKernels[rank];
  KernelRun kernel = {.function = dispatch.function,
                      .groups = dispatch.groups,
                      .groupSize = dispatch.groupSize,
                      .groupMemoryBytes = dispatch.groupMemoryBytes,
                      .splitDimension = dispatch.splitDimension,
                      .bufferCount = dispatch.buffers.size(),
                      .argumentCount = dispatch.arguments.size(),
                      .isTimed = dispatch.isTimed};
  fegetmode(&kernel.modes);
  std::string more;
  pack(more, kernel);
  for (const NuBuffer &buffer : dispatch.buffers)
    pack(more, buffer);
  for (const Argument &argument : dispatch.arguments)
    pack(more, argument);
  job.add(rank, {Operation::Run}, more);
}

void Rank::finish() {
  std::string answer = job.ask(rank, {Operation::Finish});
  std::string_view rest = answer;
  seconds += unpack<double>(rest);
}

//===----------------------------------------------------------------------===//
// Start and end
//===----------------------------------------------------------------------===//

void __nu_join_ranks(int64_t target, int64_t threads) {
  // The programs that rank 0 starts inherit the launcher's variables.
  constexpr char joined[] = "NU_IN_MPI_JOB";
  if (countRanks() < 2 || getenv(joined))
    return;
  setenv(joined, "1", /*overwrite=*/1);
  job = new Job(target, threads);
  if (job->link.rank > 0)
    job->serve();
  for (int rank = 0; rank < job->link.size; ++rank)
    job->ranks.push_back(std::make_unique<Rank>(*job, rank));
}

/// After the program's own destructors, which may still launch.
[[gnu::destructor]] static void stopRanks() {
  if (job && job->process == getpid())
    job->stop();
}

std::span<const std::unique_ptr<Device>> nurt::getRanks(int64_t target) {
  if (!job || job->target != target)
    return {};
  return job->ranks;
}

MessageCounts nurt::getMessageCounts() {
  return job ? job->counts : MessageCounts();
}

Discovery nurt::discoverMpi() {
  return {.problem = "its ranks serve only an executable that mpirun starts"};
}
