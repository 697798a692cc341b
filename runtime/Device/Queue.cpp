//===- Queue.cpp - The work and the memory blocks of one device -----------===//

#include "Device/Queue.h"

#include "Device/Support.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <cstring>

using namespace nurt;

static size_t getCapacityOf(const Device &device) {
  size_t present = device.info.memoryBytes;
  const char *text = getenv("NU_DEVICE_MEMORY");
  if (!text || !*text)
    return present;
  size_t number = 0;
  std::string_view unit =
      std::from_chars(text, text + strlen(text), number).ptr;
  constexpr std::string_view units[] = {"", "K", "M", "G"};
  size_t power = std::ranges::find(units, unit) - units;
  if (!number || power == std::size(units))
    fail("NU_DEVICE_MEMORY='%s' is not a size such as 4096, 64K, 512M or 8G",
         text);
  return number > present >> 10 * power ? present : number << 10 * power;
}

Queue::Queue(Device &device, Counters &counters)
    : device(device), counters(counters), capacity(getCapacityOf(device)) {
  checkProcess();
  device.open();
}

void Queue::checkProcess() const {
  if (device.isInherited)
    fail("%s was in use before a fork, and only the parent can use it\n"
         "note: fork before the first use of a device",
         device.info.id.c_str());
}

void Queue::waitFor(Ticket ticket) {
  if (ticket <= finished)
    return;
  checkProcess();
  device.finish();
  finished = issued;
  if (counters.timesKernels)
    counters.deviceSeconds += device.takeKernelSeconds();
}

Block Queue::allocateFresh(size_t bytes) {
  if (bytes > capacity - allocatedBytes ||
      bytes > static_cast<size_t>(device.info.maxAllocationBytes))
    return {};
  Block block = {device.allocate(bytes), bytes};
  if (block.memory)
    allocatedBytes += bytes;
  return block;
}

Block Queue::takeSpare(Ticket latestUse, size_t least, size_t most) {
  auto spare = std::ranges::find_if(spares, [&](const Block &block) {
    return block.bytes >= least && block.bytes <= most &&
           block.lastUse <= latestUse;
  });
  if (spare == spares.end())
    return {};
  Block block = *spare;
  spares.erase(spare);
  spareBytes -= block.bytes;
  return block;
}

Block Queue::allocateAfter(Ticket latestUse, size_t bytes) {
  Block block = takeSpare(latestUse, bytes, bytes + bytes / 8);
  while (!block.memory && !(block = allocateFresh(bytes)).memory)
    if (!freeOldestSpare(latestUse))
      break;
  return block;
}

Block Queue::allocate(size_t bytes) {
  // A block that queued work still uses would make the next upload wait.
  Block block = allocateAfter(finished, bytes);
  return block.memory || spares.empty() ? block : allocateAfter(issued, bytes);
}

void Queue::release(const Block &block) {
  if (device.isInherited)
    return;
  spares.push_back(block);
  spareBytes += block.bytes;
  // The program's own device code, and other programs, need room too.
  enum { MaxSpares = 64 };
  while (spares.size() > MaxSpares || spareBytes > capacity / 4 * 3)
    freeOldestSpare(issued);
}

bool Queue::freeOldestSpare(Ticket latestUse) {
  Block block = takeSpare(latestUse, 0, SIZE_MAX);
  if (!block.memory)
    return false;
  waitFor(block.lastUse);
  device.release(block.memory);
  allocatedBytes -= block.bytes;
  return true;
}

void Queue::trim() {
  while (!spares.empty())
    freeOldestSpare(issued);
}

template <typename Action>
static double measureSeconds(Action action) {
  auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

void Queue::upload(const Block &to, size_t offset, const void *from,
                   size_t bytes) {
  waitFor(to.lastUse);
  counters.bytesToDevice += bytes;
  counters.copySeconds +=
      measureSeconds([&] { device.upload(to.memory, offset, from, bytes); });
}

void Queue::download(void *to, const Block &from, size_t offset, size_t bytes) {
  checkProcess();
  waitFor(from.lastWrite);
  counters.bytesToHost += bytes;
  counters.copySeconds +=
      measureSeconds([&] { device.download(to, from.memory, offset, bytes); });
}

void Queue::copy(Block &to, size_t toOffset, Block &from, size_t fromOffset,
                 size_t bytes) {
  device.enqueueCopy(to.memory, toOffset, from.memory, fromOffset, bytes);
  to.lastUse = to.lastWrite = from.lastUse = ++issued;
}

void Queue::fetch(Block &to, size_t toOffset, Queue &peer, Block &from,
                  size_t fromOffset, size_t bytes) {
  device.enqueueFetch(to.memory, toOffset, peer.device, from.memory, fromOffset,
                      bytes);
  counters.bytesBetweenRanks += bytes;
  to.lastUse = to.lastWrite = ++issued;
  from.lastUse = ++peer.issued;
}

Ticket Queue::launch(Dispatch dispatch) {
  // Drivers keep a record of each piece of work until it is waited for.
  enum { MaxQueued = 4096 };
  if (issued - finished >= MaxQueued)
    finish();
  dispatch.isTimed = counters.timesKernels;
  device.enqueue(dispatch);
  return ++issued;
}
