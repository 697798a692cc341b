//===- Call.cpp - One run of compiled code, and its memory ----------------===//

#include "Call.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <pthread.h>
#include <utility>

using namespace nu;

constexpr size_t alignment = 64;
/// `malloc` hands larger blocks back to the system, whose page faults then cost
/// more than the loops that fill them.
constexpr size_t minPooledBytes = 64 << 10;
constexpr size_t maxPoolBytes = 256 << 20;

namespace {

/// Large blocks that have been released, the oldest first.
struct Pool {
  Pool() {
    pthread_atfork([] { get().mutex.lock(); }, [] { get().mutex.unlock(); },
                   [] { get().mutex.unlock(); });
  }
  static Pool &get() {
    static auto *pool = new Pool;
    return *pool;
  }
  void shrinkTo(size_t limit) {
    auto block = blocks.begin();
    for (; bytes > limit; ++block) {
      bytes -= block->bytes;
      std::free(block->data);
    }
    blocks.erase(blocks.begin(), block);
  }

  std::mutex mutex;
  std::vector<Block> blocks;
  size_t bytes = 0;
};

} // namespace

Block Block::acquire(size_t bytes) {
  // With a spare byte, a block also holds the address of its array's end.
  bytes = (bytes + alignment) / alignment * alignment;
  if (bytes >= minPooledBytes) {
    Pool &pool = Pool::get();
    std::scoped_lock lock(pool.mutex);
    auto found = std::find_if(
        pool.blocks.rbegin(), pool.blocks.rend(), [&](const Block &block) {
          return block.bytes >= bytes && block.bytes - bytes <= bytes / 4;
        });
    if (found != pool.blocks.rend()) {
      Block block = *found;
      pool.blocks.erase(std::next(found).base());
      pool.bytes -= block.bytes;
      return block;
    }
  }
  return {static_cast<char *>(std::aligned_alloc(alignment, bytes)), bytes};
}

void Block::release() const {
  if (bytes < minPooledBytes || bytes > maxPoolBytes)
    return std::free(data);
  Pool &pool = Pool::get();
  std::scoped_lock lock(pool.mutex);
  pool.blocks.push_back(*this);
  pool.bytes += bytes;
  pool.shrinkTo(maxPoolBytes);
}

Call::~Call() {
  for (const Allocation &allocation : allocations)
    allocation.block.release();
}

Call::Outcome Call::run(Entry entry, int64_t *results, const int64_t *words) {
  if (setjmp(escape))
    return error ? Outcome::Raised : Outcome::OutOfMemory;
  return entry(this, results, words) ? Outcome::Done : Outcome::Declined;
}

Block Call::take(int64_t address) {
  auto found = std::ranges::find_if(allocations, [&](const Allocation &entry) {
    return entry.block.holds(address);
  });
  if (found == allocations.end())
    return {};
  Block block = found->block;
  allocations.erase(found);
  return block;
}

void *Call::allocate(Call *call, double bytes) {
  constexpr double maxBytes = 0x1p46;
  Block block =
      bytes < maxBytes ? Block::acquire(static_cast<size_t>(bytes)) : Block();
  if (!block.data)
    std::longjmp(call->escape, 1);
  call->allocations.push_back({block, call->clock++, false});
  return block.data;
}

void Call::raise(Call *call, int64_t error, int64_t first, int64_t second) {
  // An error that has waited came first.
  poll(call);
  call->error = error;
  call->details[0] = first;
  call->details[1] = second;
  std::longjmp(call->escape, 1);
}

void Call::poll(Call *call) {
  if (call->error)
    std::longjmp(call->escape, 1);
}

void Call::keep(Call *call, int64_t address) {
  for (Allocation &allocation : call->allocations)
    allocation.isKept |= allocation.block.holds(address);
}

void Call::collect(Call *call, int64_t mark) {
  auto kept = call->allocations.begin();
  for (Allocation &allocation : call->allocations) {
    if (std::exchange(allocation.isKept, false) || allocation.time < mark)
      *kept++ = allocation;
    else
      allocation.block.release();
  }
  call->allocations.erase(kept, call->allocations.end());
}
