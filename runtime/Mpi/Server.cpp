//===- Server.cpp - Carries out the commands of one rank ------------------===//

#include "Mpi/Server.h"

#include "Device/Support.h"

using namespace nurt;

static void *toPointer(uintptr_t address) { return Interval{address}.data(); }

void Server::addStep(const Command &command, std::string_view more) {
  Step &step = steps.emplace_back(command);
  if (command.operation != Operation::Run) {
    NuBuffer &buffer = step.buffers.emplace_back(toPointer(command.address));
    (command.operation == Operation::Send ? buffer.reads : buffer.writes)
        .all = {0, static_cast<int64_t>(command.bytes)};
    return;
  }
  step.kernel = unpack<KernelRun>(more);
  step.buffers.resize(step.kernel.bufferCount);
  step.arguments.resize(step.kernel.argumentCount);
  for (NuBuffer &buffer : step.buffers)
    buffer = unpack<NuBuffer>(more);
  for (Argument &argument : step.arguments)
    argument = unpack<Argument>(more);
  // From the last, so that more reads still find the host's base before them.
  for (size_t index = step.buffers.size(); index-- > 0;) {
    NuBuffer &buffer = step.buffers[index];
    size_t owner = index;
    if (buffer.flags & NuBufferMoreReads)
      owner = std::ranges::find(step.buffers, buffer.base, &NuBuffer::base) -
              step.buffers.begin();
    uint64_t &block = step.arguments[2 * owner].bits;
    buffer.base = toPointer(block + step.arguments[2 * owner + 1].bits);
    if (owner == index)
      block = reinterpret_cast<uintptr_t>(getBlock(block));
  }
}

void Server::complete(const std::function<bool(const Message &)> &isNeeded) {
  messages.remove_if([&](Message &message) {
    if (!isNeeded(message))
      return false;
    link.wait(message.request);
    if (message.destination)
      copy(message.destination,
           reinterpret_cast<uintptr_t>(message.staged.data()),
           message.staged.size());
    return true;
  });
}

void Server::copy(uintptr_t to, uintptr_t from, size_t bytes) {
  if (getBlock(to) && getBlock(from))
    return device.enqueueCopy(getBlock(to), getOffset(to), getBlock(from),
                              getOffset(from), bytes);
  device.finish();
  if (getBlock(to))
    device.upload(getBlock(to), getOffset(to), toPointer(from), bytes);
  else
    device.download(toPointer(to), getBlock(from), getOffset(from), bytes);
}

void Server::post(const Command &command, const Task &task) {
  bool isSend = command.operation == Operation::Send;
  DeviceMemory block = getBlock(command.address);
  uintptr_t data =
      reinterpret_cast<uintptr_t>(block) + getOffset(command.address);
  Message &message = messages.emplace_back();
  message.touched.add(task);
  if (block && !isHost) {
    message.staged.resize(command.bytes);
    data = reinterpret_cast<uintptr_t>(message.staged.data());
    if (isSend)
      copy(data, command.address, command.bytes);
    else
      message.destination = command.address;
  }
  message.request = isSend ? link.send(command.peer, Link::Data,
                                       toPointer(data), command.bytes)
                           : link.receive(command.peer, Link::Data,
                                          toPointer(data), command.bytes);
}

void Server::runKernel(Step &step, const Task &part) {
  const KernelRun &kernel = step.kernel;
  Extents groups = kernel.groups;
  if (int64_t axis = kernel.splitDimension; axis != NuNoSplit) {
    groups[axis] = part.end - part.begin;
    step.arguments.end()[axis - 3].bits = part.begin;
  }
  if (isHost)
    fesetmode(&kernel.modes);
  device.enqueue({kernel.function, groups, kernel.groupSize,
                  kernel.groupMemoryBytes, step.arguments, step.buffers,
                  kernel.splitDimension, kernel.isTimed});
}

void Server::runSteps() {
  std::vector<Task> tasks;
  for (const Step &step : steps) {
    Task &task = tasks.emplace_back(step.buffers);
    task.isKernel = step.command.operation == Operation::Run;
    int64_t axis = step.kernel.splitDimension;
    if (task.isKernel && axis != NuNoSplit) {
      task.begin = static_cast<int64_t>(step.arguments.end()[axis - 3].bits);
      task.end = task.begin + step.kernel.groups[axis];
    }
  }
  auto runPart = [&](size_t position, const Task &part) {
    complete([&](const Message &message) {
      return message.touched.conflictsWith(part);
    });
    if (part.isKernel)
      runKernel(steps[position], part);
    else
      post(steps[position].command, part);
  };
  femode_t ownModes;
  fegetmode(&ownModes);
  if (isHost)
    runInSweeps(tasks, device.info.computeUnits, runPart);
  else
    for (size_t position = 0; position < tasks.size(); ++position)
      runPart(position, tasks[position]);
  fesetmode(&ownModes);
  complete([](const Message &) { return true; });
  steps.clear();
}

std::string Server::reply(const Command &command, std::string_view more) {
  std::string answer;
  if (command.operation == Operation::Describe) {
    pack<DeviceLimits>(answer, device.info);
    answer += device.info.name;
  } else if (command.operation == Operation::Load) {
    std::string reason;
    pack(answer, device.load({.target = device.info.target,
                              .code = more.data(),
                              .bytes = std::ssize(more)},
                             reason));
    answer += reason;
  } else if (command.operation == Operation::GetFunction) {
    Function function =
        device.getFunction(static_cast<Program>(toPointer(command.address)),
                           std::string(more).c_str());
    pack(answer, function);
    pack(answer, device.getMaxGroupItems(function));
  } else {
    device.finish();
    pack(answer, device.takeKernelSeconds());
  }
  return answer;
}

std::optional<std::string> Server::run(std::string_view batch) {
  while (!batch.empty()) {
    auto command = unpack<Command>(batch);
    std::string_view more = batch.substr(0, command.moreBytes);
    batch.remove_prefix(more.size());
    switch (command.operation) {
    case Operation::Allocate: {
      size_t number = command.address >> offsetBits;
      blocks.resize(std::max(blocks.size(), number + 1));
      if (!(blocks[number] = device.allocate(command.bytes)))
        fail("there is no room for %zu bytes\nnote: %s", command.bytes,
             adviceOnMemory);
      break;
    }
    case Operation::Release:
      runSteps();
      device.finish();
      device.release(getBlock(command.address));
      break;
    case Operation::Copy:
      runSteps();
      copy(command.address, command.source, command.bytes);
      break;
    case Operation::Send:
    case Operation::Receive:
    case Operation::Run:
      addStep(command, more);
      break;
    case Operation::Stop:
      isStopped = true;
      break;
    default:
      runSteps();
      return reply(command, more);
    }
  }
  runSteps();
  return std::nullopt;
}
