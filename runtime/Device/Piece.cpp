//===- Piece.cpp - Part of a launch, and the memory that it uses ----------===//

#include "Device/Piece.h"

#include <cstdlib>
#include <span>

using namespace nurt;

static std::span<const NuBuffer> getBuffers(const NuLaunch &launch) {
  return {launch.buffers, static_cast<size_t>(launch.bufferCount)};
}

int64_t nurt::countSlices(const NuLaunch &launch) {
  return launch.splitDimension == NuNoSplit
             ? 1
             : launch.groups[launch.splitDimension];
}

bool nurt::setsErrno(const NuLaunch &launch) {
  return std::ranges::any_of(getBuffers(launch), [](const NuBuffer &buffer) {
    return buffer.flags & NuBufferErrors;
  });
}

static bool hasWritesApart(const NuBuffer &buffer) {
  const NuAccess &writes = buffer.writes;
  return writes.all.begin >= writes.all.end ||
         (writes.step &&
          writes.first.end - writes.first.begin <= std::abs(writes.step));
}

bool nurt::areWritesApart(const NuLaunch &launch) {
  return std::ranges::all_of(getBuffers(launch), hasWritesApart);
}

bool nurt::doWritesOverlap(const NuLaunch &launch) {
  IntervalSet written;
  return std::ranges::any_of(getBuffers(launch), [&](const NuBuffer &buffer) {
    Interval bytes = Interval::at(buffer.base, buffer.writes.all.begin,
                                  buffer.writes.all.end);
    bool overlaps = written.overlaps(bytes);
    written.add(bytes);
    return overlaps;
  });
}

static std::vector<Interval> mergeOverlapping(std::vector<Interval> intervals) {
  std::erase_if(intervals, [](Interval interval) { return interval.empty(); });
  std::ranges::sort(intervals, {}, &Interval::begin);
  size_t count = 0;
  for (Interval interval : intervals) {
    if (count && intervals[count - 1].overlaps(interval))
      intervals[count - 1] = intervals[count - 1].hull(interval);
    else
      intervals[count++] = interval;
  }
  intervals.resize(count);
  return intervals;
}

Piece::Piece(const NuLaunch &launch, int64_t begin, int64_t end)
    : begin(begin), end(end) {
  bool isWhole = end - begin == countSlices(launch);
  auto getOwn = [&](const void *base, const NuAccess &access) {
    return isWhole ? Interval::at(base, access.all.begin, access.all.end)
                   : getBytes(base, access, begin, end);
  };

  uses.reserve(launch.bufferCount);
  needs.reserve(launch.bufferCount);
  for (const NuBuffer &buffer : getBuffers(launch)) {
    uses.push_back({getOwn(buffer.base, buffer.reads),
                    getOwn(buffer.base, buffer.writes),
                    buffer.flags & NuBufferOverwritten &&
                        (isWhole || hasWritesApart(buffer)),
                    !(buffer.flags & NuBufferOverwritten)});
    Use &use = uses.back();
    if (!(buffer.flags & NuBufferMoreReads))
      use.hull = use.reads.hull(use.writes);
    else
      for (size_t index = 0; index + 1 < uses.size(); ++index)
        if (launch.buffers[index].base == buffer.base &&
            !(launch.buffers[index].flags & NuBufferMoreReads))
          uses[index].hull = uses[index].hull.hull(use.reads);
  }
  for (const Use &use : uses)
    needs.push_back(use.hull);
  needs = mergeOverlapping(std::move(needs));
}
