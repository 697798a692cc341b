//===- Launch.cpp - Run a launch, in as many pieces as it takes -----------===//
//
// Each piece fetches what it needs and invalidates what it writes, as a launch
// of its own would. Pieces that write apart do so side by side: all fetch
// before any runs, so that none waits for a neighbour's kernel.
//
//===----------------------------------------------------------------------===//

#include "Device/Launch.h"

#include "Device/Partition.h"
#include "Device/Peers.h"
#include "Device/Piece.h"
#include "Device/Support.h"

#include <numeric>

using namespace nurt;

namespace {
/// The slices of a launch that one device has yet to run.
class Share {
public:
  Share(const NuLaunch &launch, const Kernel &kernel, Memory &memory,
        Mirror &mirror, int64_t begin, int64_t end)
      : launch(launch), kernel(kernel), memory(memory), mirror(mirror),
        next(begin), end(end), maxSlices(end - begin) {}

  bool isDone() const { return next == end; }
  Mirror &getMirror() const { return mirror; }

  /// The steps for each piece, in order.
  Piece placeNextPiece();
  void provide(const Piece &piece);
  void run(const Piece &piece, std::vector<Memory::Write> &writes);
  void makeRoomAfter(const Piece &piece);

private:
  int64_t countStreamedSlices() const;
  [[noreturn]] void failWithoutRoom(const Piece &piece) const;
  std::vector<Argument> getArguments(const Piece &piece);
  Ticket dispatch(const Piece &piece);

  const NuLaunch &launch;
  const Kernel &kernel;
  Memory &memory;
  Mirror &mirror;
  int64_t next, end, maxSlices;
  bool isStreamed = false;
};
} // namespace

/// As many as leave room for two pieces: one to run and one to transfer. They
/// share the arrays that do not move.
int64_t Share::countStreamedSlices() const {
  size_t capacity = mirror.queue.getCapacity();
  size_t least = Mirror::getFootprint(Piece(launch, next, next + 1).needs);
  size_t bytes = least + (capacity - std::min(least, capacity)) * 2 / 5;
  int64_t fitting = 1, tooMany = maxSlices;
  while (tooMany - fitting > 1) {
    int64_t slices = std::midpoint(fitting, tooMany);
    Piece piece(launch, next, std::min(next + slices, end));
    (mirror.fitsIn(piece.needs, bytes) ? fitting : tooMany) = slices;
  }
  return fitting;
}

void Share::failWithoutRoom(const Piece &piece) const {
  const DeviceInfo &info = mirror.queue.getDevice().info;
  size_t capacity = mirror.queue.getCapacity();
  fail("%s is out of memory: %s needs %zu bytes at once\n"
       "note: the device has %zu bytes, at most %zu in one array, less what "
       "other programs hold\n"
       "note: make the problem smaller, or choose a larger device with "
       "NU_DEVICE",
       info.id.c_str(), kernel.description.c_str(),
       Mirror::getFootprint(piece.needs), capacity,
       std::min<size_t>(capacity, info.maxAllocationBytes));
}

Piece Share::placeNextPiece() {
  for (;;) {
    Piece piece(launch, next, std::min(next + maxSlices, end));
    // Merging with the last piece's halo would make the blocks grow for ever.
    if (isStreamed)
      mirror.evictIf([&](Interval range) {
        return std::ranges::any_of(piece.needs, [&](Interval need) {
          return range.overlaps(need) && !range.contains(need);
        });
      });
    bool fits = mirror.fitsIn(piece.needs, mirror.queue.getCapacity());
    if (fits && mirror.isRank() && !isStreamed)
      for (Interval need : piece.needs)
        memory.placeWithMargins(mirror, need);
    if (fits && mirror.place(piece.needs)) {
      next = piece.end;
      return piece;
    }

    maxSlices = piece.end - piece.begin;
    if (maxSlices == 1)
      failWithoutRoom(piece);
    // If it should have fitted, others hold an unknown part of the device.
    maxSlices =
        fits ? std::max<int64_t>(maxSlices / 3, 1) : countStreamedSlices();
    isStreamed = true;
  }
}

/// All but the three group offsets.
std::vector<Argument> Share::getArguments(const Piece &piece) {
  std::vector<Argument> arguments;
  arguments.reserve(2 * launch.bufferCount + launch.scalarCount + 3);
  for (int64_t index = 0; index < launch.bufferCount; ++index) {
    if (launch.buffers[index].flags & NuBufferMoreReads)
      break;
    uint64_t block = 0, offset = 0;
    if (Interval hull = piece.uses[index].hull; !hull.empty()) {
      Mirror::Allocation &allocation = mirror.find(hull.begin);
      block = reinterpret_cast<uintptr_t>(allocation.block.memory);
      offset = allocation.getOffset(
          reinterpret_cast<uintptr_t>(launch.buffers[index].base));
    } else if (launch.buffers[index].flags & NuBufferErrors) {
      block = reinterpret_cast<uintptr_t>(memory.errors.get(mirror.queue));
    }
    arguments.push_back({block, sizeof(DeviceMemory)});
    arguments.push_back({offset, sizeof offset});
  }
  for (const NuScalar &scalar : std::span(launch.scalars, launch.scalarCount))
    arguments.push_back({scalar.bits, static_cast<size_t>(scalar.bytes)});
  return arguments;
}

/// Queues the piece, in several grids if it exceeds the device's limits.
Ticket Share::dispatch(const Piece &piece) {
  Device &device = mirror.queue.getDevice();
  device.lastKernel = kernel.description.c_str();
  Extents first, last, size, most;
  for (int axis = 0; axis < 3; ++axis) {
    bool isSplit = axis == launch.splitDimension;
    first[axis] = isSplit ? piece.begin : 0;
    last[axis] = isSplit ? piece.end : launch.groups[axis];
    size[axis] = launch.groupSize[axis];
    most[axis] = std::min(device.info.maxGroups[axis],
                          device.info.maxGridItems / size[axis]);
  }

  std::vector<Argument> arguments = getArguments(piece);
  arguments.resize(arguments.size() + 3);
  auto launchAt = [&](Extents start) {
    Extents groups;
    for (int axis = 0; axis < 3; ++axis) {
      groups[axis] = std::min(most[axis], last[axis] - start[axis]);
      arguments.end()[axis - 3] = {static_cast<uint64_t>(start[axis]), 8};
    }
    return mirror.queue.launch(
        {kernel.function, groups, size, launch.groupMemoryBytes, arguments,
         std::span(launch.buffers, launch.bufferCount), launch.splitDimension});
  };
  Ticket ticket = 0;
  for (int64_t z = first[2]; z < last[2]; z += most[2])
    for (int64_t y = first[1]; y < last[1]; y += most[1])
      for (int64_t x = first[0]; x < last[0]; x += most[0])
        ticket = launchAt({x, y, z});
  return ticket;
}

void Share::provide(const Piece &piece) {
  size_t largestWithGaps = 0;
  for (const Piece::Use &use : piece.uses) {
    if (use.hasGaps) {
      memory.provideForGaps(mirror, use.writes);
      largestWithGaps = std::max(largestWithGaps, use.writes.size());
    } else if (!use.overwrites) {
      memory.provide(mirror, use.writes, /*keepsOriginals=*/false);
    }
  }
  // An array of like size may swap places with that one for the next launch.
  for (const Piece::Use &use : piece.uses)
    memory.provide(mirror, use.reads,
                   !isStreamed && use.reads.size() <= 2 * largestWithGaps);
}

void Share::run(const Piece &piece, std::vector<Memory::Write> &writes) {

  // A streamed piece is uploaded while the one before it runs, and runs while
  // that one is downloaded.
  if (isStreamed)
    mirror.queue.finish();
  Ticket ticket = dispatch(piece);
  for (const Piece::Use &use : piece.uses) {
    if (use.hull.empty())
      continue;
    Block &block = mirror.find(use.hull.begin).block;
    block.lastUse = ticket;
    if (!use.writes.empty()) {
      block.lastWrite = ticket;
      writes.push_back({&mirror, use.writes, use.hasGaps});
    }
  }
}

void Share::makeRoomAfter(const Piece &piece) {
  if (isStreamed)
    mirror.evictIf(
        [&](Interval range) { return !overlapsAny(range, piece.needs); });
}

/// Passes among the ranks what all of their pieces read.
static void shareCommonReads(std::span<Share> shares,
                             std::span<const Piece> pieces) {
  if (shares.size() < 3 || !shares[0].getMirror().isRank())
    return;
  std::vector<Mirror *> ranks;
  for (Share &share : shares)
    ranks.push_back(&share.getMirror());
  for (size_t buffer = 0; buffer < pieces[0].uses.size(); ++buffer) {
    Interval common = Interval::everything();
    for (const Piece &piece : pieces)
      common = common.intersect(piece.uses[buffer].reads);
    shareAmong(ranks, common);
  }
}

static void runNextPieces(std::span<Share> shares, Memory &memory) {
  std::vector<Piece> pieces;
  pieces.reserve(shares.size());
  for (Share &share : shares)
    pieces.push_back(share.placeNextPiece());
  // First what the ranks have, and then what the first has got from the host.
  shareCommonReads(shares, pieces);
  shares[0].provide(pieces[0]);
  shareCommonReads(shares, pieces);
  for (size_t index = 1; index < shares.size(); ++index)
    shares[index].provide(pieces[index]);

  std::vector<Memory::Write> writes;
  for (size_t index = 0; index < shares.size(); ++index)
    shares[index].run(pieces[index], writes);
  memory.devicesWrite(writes);
  for (size_t index = 0; index < shares.size(); ++index)
    shares[index].makeRoomAfter(pieces[index]);
}

void nurt::run(const NuLaunch &launch, std::span<Device *const> devices,
               Kernels &kernels, Memory &memory) {
  if (!areWritesApart(launch))
    devices = devices.first(1);
  else if (!devices[0]->info.isRank)
    devices = devices.first(std::min(std::ssize(devices), countSlices(launch)));
  std::vector<Mirror *> mirrors;
  for (Device *device : devices)
    mirrors.push_back(&memory.getMirror(*device));
  std::vector<Slices> parts = partition(launch, mirrors);
  std::vector<Share> shares;
  for (size_t index = 0; index < parts.size(); ++index) {
    auto [begin, end] = parts[index];
    Mirror &mirror = *mirrors[index];
    if (begin == end)
      continue;
    mirror.queue.checkProcess();
    // Before the arrays fill the device.
    if (setsErrno(launch))
      memory.errors.get(mirror.queue);
    shares.emplace_back(launch, kernels.get(launch, *devices[index]), memory,
                        mirror, begin, end);
  }
  ++memory.counters.launches;
  // In turn, so that devices that stream work side by side.
  size_t width =
      shares.size() > 1 && doWritesOverlap(launch) ? 1 : shares.size();
  while (!shares.empty()) {
    for (size_t first = 0; first < shares.size(); first += width)
      runNextPieces(std::span(shares).subspan(
                        first, std::min(width, shares.size() - first)),
                    memory);
    std::vector<Share> unfinished;
    std::ranges::remove_copy_if(shares, std::back_inserter(unfinished),
                                &Share::isDone);
    shares = std::move(unfinished);
  }
}
