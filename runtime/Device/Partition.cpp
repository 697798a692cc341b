//===- Partition.cpp - Which slices of a launch each device runs ----------===//

#include "Device/Partition.h"

#include "Device/Piece.h"

#include <cstdlib>

using namespace nurt;

/// A message takes about this long for each byte.
constexpr double cyclesPerByte = 1;

namespace {
/// The slices of a launch, in the order of the addresses that they write.
class Rows {
public:
  explicit Rows(const NuLaunch &launch);

  /// Each rank's first row, and then their count.
  using Cuts = std::vector<int64_t>;
  Cuts cutEqually(int64_t ranks) const;
  /// Empty unless the ranks have written most rows, and in their order.
  Cuts cutByWriters(std::span<Mirror *const> mirrors) const;
  std::vector<Slices> getSlices(const Cuts &cuts) const;

  int64_t count, bytesPerRow = 0;

private:
  /// The buffer with the longest steps between the writes of slices.
  const NuBuffer *widest = nullptr;
};
} // namespace

Rows::Rows(const NuLaunch &launch) : count(countSlices(launch)) {
  for (const NuBuffer &buffer : std::span(launch.buffers, launch.bufferCount)) {
    int64_t step = std::abs(buffer.writes.step);
    if (!(buffer.flags & NuBufferMoreReads))
      bytesPerRow += std::max(step, std::abs(buffer.reads.step));
    if (step > (widest ? std::abs(widest->writes.step) : 0))
      widest = &buffer;
  }
}

Rows::Cuts Rows::cutEqually(int64_t ranks) const {
  Cuts cuts(ranks + 1);
  int64_t busy = std::min(ranks, count);
  for (int64_t rank = 0; rank <= ranks; ++rank)
    cuts[rank] = count * std::min(rank, busy) / busy;
  return cuts;
}

Rows::Cuts Rows::cutByWriters(std::span<Mirror *const> mirrors) const {
  if (!widest)
    return {};
  Interval all = getBytes(widest->base, widest->writes, 0, count);
  int64_t step = std::abs(widest->writes.step);
  Cuts cuts(mirrors.size() + 1, count);
  size_t writtenBytes = 0;
  for (size_t rank = mirrors.size(); rank-- > 0;) {
    Interval own;
    for (Interval part : mirrors[rank]->written.getPresent(all))
      own = own.hull(part);
    writtenBytes += own.size();
    // The first rows that nobody has written go to the first that has any.
    int64_t first =
        static_cast<int64_t>(own.begin - all.begin + step / 2) / step;
    cuts[rank] = own.empty() ? cuts[rank + 1] : std::min(first, count);
    if (cuts[rank] > cuts[rank + 1])
      return {};
  }
  std::ranges::replace(cuts, int64_t{cuts[0]}, 0);
  cuts.back() = count;
  return 2 * writtenBytes > all.size() ? cuts : Cuts();
}

std::vector<Slices> Rows::getSlices(const Cuts &cuts) const {
  bool isBackwards = widest && widest->writes.step < 0;
  std::vector<Slices> slices(cuts.size() - 1);
  for (size_t rank = 0; rank < slices.size(); ++rank)
    slices[rank] = isBackwards
                       ? Slices{count - cuts[rank + 1], count - cuts[rank]}
                       : Slices{cuts[rank], cuts[rank + 1]};
  return slices;
}

std::vector<Slices> nurt::partition(const NuLaunch &launch,
                                    std::span<Mirror *const> mirrors) {
  Rows rows(launch);
  Rows::Cuts equal = rows.cutEqually(std::ssize(mirrors)), kept;
  if (mirrors.size() > 1 && mirrors[0]->isRank())
    kept = rows.cutByWriters(mirrors);
  if (kept.empty())
    return rows.getSlices(equal);

  double most = 0, total = 0;
  int64_t mostMoved = 0;
  for (size_t rank = 0; rank < mirrors.size(); ++rank) {
    double &cycles = mirrors[rank]->cyclesSinceMove;
    cycles += static_cast<double>(launch.cycles) *
              static_cast<double>(kept[rank + 1] - kept[rank]) /
              static_cast<double>(rows.count);
    most = std::max(most, cycles);
    total += cycles;
    int64_t staying = std::min(kept[rank + 1], equal[rank + 1]) -
                      std::max(kept[rank], equal[rank]);
    mostMoved = std::max(mostMoved, kept[rank + 1] - kept[rank] -
                                        std::max<int64_t>(staying, 0));
  }
  if (mostMoved == 0 ||
      most - total / static_cast<double>(mirrors.size()) <=
          cyclesPerByte * static_cast<double>(mostMoved * rows.bytesPerRow))
    return rows.getSlices(kept);
  for (Mirror *mirror : mirrors)
    mirror->cyclesSinceMove = 0;
  return rows.getSlices(equal);
}
