//===- KernelCall.cpp - Explicit kernels on devices -----------------------===//
//
// The compiler bounds the subscripts of an explicit kernel, but its bounds may
// lie outside the user's array, where there may be no memory. What is there
// does no harm, since only the bytes that a kernel changes return.
//
//===----------------------------------------------------------------------===//

#include "../Kernels.h"

#include "Device/Session.h"
#include "Device/Support.h"

#include <cinttypes>
#include <cstring>
#include <limits>
#include <numeric>
#include <optional>

using namespace nurt;

/// The most of `interval` that can be read without a gap from `anchor` on.
static Interval findReadable(Interval interval, uintptr_t anchor) {
  anchor = std::clamp(anchor, interval.begin, interval.end - 1);
  auto grow = [](uintptr_t most, auto getPages) {
    uintptr_t bytes = 0;
    // Steps start small, since a failure still maps the pages before the gap.
    for (uintptr_t step = 4096; step > 0 && bytes < most;) {
      uintptr_t next = bytes + std::min(step, most - bytes);
      Interval added = getPages(bytes, next);
      bool fits =
          __nu_can_copy(added.data(), 0, static_cast<int64_t>(added.size()));
      step = fits ? 2 * step : (next - bytes) / 2;
      bytes = fits ? next : bytes;
    }
    return bytes;
  };
  return {anchor - grow(anchor - interval.begin,
                        [&](uintptr_t from, uintptr_t to) {
                          return Interval{anchor - to, anchor - from};
                        }),
          anchor +
              grow(interval.end - anchor, [&](uintptr_t from, uintptr_t to) {
                return Interval{anchor + from, anchor + to};
              })};
}

/// The one stretch of `interval` that can be read, for an array whose pointer
/// was moved out of it. Unset if there may be several.
static std::optional<Interval> findOnlyReadable(Interval interval) {
  constexpr size_t maxBytes = 1 << 28;
  if (interval.size() > maxBytes)
    return std::nullopt;
  Interval found;
  for (uintptr_t next = interval.begin; next < interval.end;) {
    Interval part = findReadable({next, interval.end}, next);
    if (!part.empty() && !found.empty())
      return std::nullopt;
    found = found.hull(part);
    next =
        std::max(part.end, Interval{next, next + 1}.widen(getPageBytes()).end);
  }
  return found;
}

static Interval getAddresses(const void *base, NuInterval bytes) {
  return Interval::at(base,
                      std::max(bytes.begin, -reinterpret_cast<intptr_t>(base)),
                      bytes.end);
}

template <typename Index>
static NuBounds scan(Interval cells, int64_t stride) {
  Index least = std::numeric_limits<Index>::max(),
        greatest = std::numeric_limits<Index>::min();
  for (; cells.size() >= sizeof(Index); cells.begin += stride) {
    Index index = 0;
    memcpy(&index, cells.data(), sizeof index);
    least = std::min(least, index);
    greatest = std::max(greatest, index);
  }
  return least <= greatest ? NuBounds{least, greatest} : NuBounds{};
}

NuBounds __nu_scan_indices(const void *indexed, const void *base, int64_t first,
                           int64_t last, int64_t stride, int64_t bytes) {
  if (!Session()
           ->memory.findOwned(reinterpret_cast<uintptr_t>(indexed))
           .empty())
    return bytes == sizeof(int32_t) ? NuBounds{INT32_MIN, INT32_MAX}
                                    : NuBounds{INT64_MIN, INT64_MAX};
  constexpr int64_t far = int64_t{1} << 60;
  Interval cells =
      getAddresses(base, {std::max(first, -far), std::min(last, far) + bytes});
  if (cells.empty())
    return {};
  Interval readable = findReadable(cells, reinterpret_cast<uintptr_t>(base));
  Session()->memory.hostReads(readable);
  // Bounds that were cut to fit their type say nothing of where the cells lie.
  uintptr_t origin = reinterpret_cast<uintptr_t>(base);
  if (cells.begin == origin + first && first % bytes == 0)
    origin += first;
  else
    stride = bytes;
  readable.begin +=
      (static_cast<int64_t>(origin - readable.begin) % stride + stride) %
      stride;
  return bytes == sizeof(int32_t) ? scan<int32_t>(readable, stride)
                                  : scan<int64_t>(readable, stride);
}

/// The bytes that `array` cannot reach beyond.
static Interval findLimits(const NuArray &array, const char *location) {
  auto place = std::bind_front(getAddresses, array.base);
  Interval reach = place(array.reads).hull(place(array.writes));
  Interval certain = place(array.certain);
  if (reach.empty() || certain.contains(reach))
    return reach;
  if (!array.base || !place(array.object).empty())
    return place(array.object);
  uintptr_t anchor =
      certain.empty() ? reinterpret_cast<uintptr_t>(array.base) : certain.begin;
  if (Interval buffer = Session()->memory.findOwned(anchor); !buffer.empty())
    return buffer;

  if (array.flags & NuArrayUnbounded) {
    if (place(array.declared).empty())
      fail("a subscript of '%s' in the kernel at %s has no known bounds, so it "
           "is not known what to copy\n"
           "note: declare the parameter with its size, as in '%s[n]'; bound "
           "the subscript with 'assume'; or pass a resident buffer",
           array.name, location, array.name);
    reach = reach.intersect(place(array.declared).hull(certain));
  }
  // A resident buffer keeps no originals, so the host's writes to one that the
  // bounds run into would be lost.
  reach = reach.intersect(Session()->memory.findUnowned(anchor));
  if (reach.empty())
    return reach;
  if (Interval around = findReadable(reach, anchor); !around.empty())
    return around;
  std::optional<Interval> only = findOnlyReadable(reach);
  if (!only)
    fail(
        "'%s' in the kernel at %s points at no memory, so it is not known what "
        "to copy\nnote: pass the array's own address, and subtract the offset "
        "from the subscript",
        array.name, location);
  return *only;
}

static NuBuffer getBuffer(const NuArray &array, const NuGrid &grid) {
  Interval limits = findLimits(array, grid.location);
  auto getAccess = [&](NuInterval bytes) {
    auto base = reinterpret_cast<uintptr_t>(array.base);
    bytes = {std::max(bytes.begin, static_cast<int64_t>(limits.begin - base)),
             std::min(bytes.end, static_cast<int64_t>(limits.end - base))};
    return bytes.begin < bytes.end ? NuAccess{.all = bytes} : NuAccess{};
  };
  // No one round writes all that the whole launch does.
  bool isOverwritten =
      array.flags & NuArrayOverwritten && !grid.hasGlobalBarrier;
  return {.base = array.base,
          .reads = getAccess(array.reads),
          .writes = getAccess(array.writes),
          .flags = isOverwritten ? NuBufferOverwritten : 0};
}

static int64_t countSavedBytes(const NuGrid &grid) {
  auto multiply = [](const int64_t (&extents)[3]) {
    return std::accumulate(extents, extents + 3, 1.0, std::multiplies());
  };
  double bytes =
      multiply(grid.groups) *
      (static_cast<double>(grid.groupMemoryBytes) +
       multiply(grid.groupSize) * static_cast<double>(grid.frameBytes));
  if (bytes > 0x1p48)
    fail("there is no memory for what the kernel at %s keeps across its "
         "barriers\nnote: use fewer work-items",
         grid.location);
  return NuStatusBytes + static_cast<int64_t>(bytes);
}

/// A spinning barrier would hang unless all groups ran at once, so each stretch
/// between global barriers is a launch. The last buffer and scalar are for
/// this.
static void launchInRounds(const NuLaunch &launch, int64_t savedBytes,
                           NuBuffer &saved, NuScalar &round) {
  auto *status = static_cast<uint64_t *>(__nu_device_scratch(savedBytes));
  saved = {.base = status, .writes = {.all = {0, savedBytes}}};
  __nu_host_overwrites(status, 0, sizeof *status);
  *status = 0;
  do {
    round = {*status, sizeof *status};
    __nu_device_launch(&launch);
    __nu_host_reads(status, 0, sizeof *status);
  } while (*status != round.bits);
  __nu_device_release(status);
}

void __nu_call_kernel(const NuGrid *grid, NuModule *module, int64_t kernel,
                      int64_t device, const NuArray *arrays,
                      int64_t arrayCount) {
  for (int axis = 0; axis < 3; ++axis)
    if (grid->groupSize[axis] < 1)
      fail("the kernel at %s asks for %" PRId64
           " work-items along %c in a group, but needs at least one",
           grid->location, grid->groupSize[axis], 'x' + axis);
  if (std::ranges::min(grid->groups) < 1)
    return;

  std::vector<NuBuffer> buffers(arrayCount + grid->hasGlobalBarrier);
  for (int64_t index = 0; index < arrayCount; ++index)
    buffers[index] = getBuffer(arrays[index], *grid);
  std::vector<NuScalar> scalars(grid->scalarCount + grid->hasGlobalBarrier);
  for (int64_t index = 0; index < grid->scalarCount; ++index)
    scalars[index] = {grid->scalars[index], sizeof(uint64_t)};

  NuLaunch launch = {.module = module,
                     .kernel = kernel,
                     .device = device,
                     .groupMemoryBytes =
                         grid->hasGlobalBarrier ? 0 : grid->groupMemoryBytes,
                     .splitDimension = NuNoSplit,
                     .buffers = buffers.data(),
                     .bufferCount = std::ssize(buffers),
                     .scalars = scalars.data(),
                     .scalarCount = std::ssize(scalars)};
  std::ranges::copy(grid->groups, launch.groups);
  std::ranges::copy(grid->groupSize, launch.groupSize);
  if (grid->hasGlobalBarrier)
    launchInRounds(launch, countSavedBytes(*grid), buffers.back(),
                   scalars.back());
  else
    __nu_device_launch(&launch);
}
