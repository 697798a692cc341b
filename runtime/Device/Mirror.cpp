//===- Mirror.cpp - One device's copy of host memory ----------------------===//

#include "Device/Mirror.h"

using namespace nurt;

bool nurt::overlapsAny(Interval interval, Mirror::Needs others) {
  return std::ranges::any_of(
      others, [&](Interval other) { return other.overlaps(interval); });
}

size_t Mirror::getFootprint(Needs needs) {
  size_t bytes = 0;
  for (Interval need : needs)
    bytes += need.widen(Alignment).size();
  return bytes;
}

bool Mirror::fitsIn(Needs needs, size_t bytes) const {
  size_t largest = queue.getDevice().info.maxAllocationBytes;
  return getFootprint(needs) <= bytes &&
         std::ranges::all_of(needs, [&](Interval need) {
           return need.widen(Alignment).size() <= largest;
         });
}

bool Mirror::place(Needs needs) {
  auto coverAll = [&] {
    return std::ranges::all_of(
        needs, [&](Interval need) { return cover(need, needs); });
  };
  if (coverAll())
    return true;
  // The needs may lie in blocks that are larger than they are.
  evictIf([](Interval) { return true; });
  queue.trim();
  return coverAll();
}

/// `need` and every allocation that it overlaps. An array that has grown gets
/// room to grow on, or each further row would copy all of it.
Interval Mirror::getRangeFor(Interval need) {
  auto first = findAfter(need.begin), last = first;
  Interval old;
  for (; last != allocations.end() && last->second.range.overlaps(need); ++last)
    old = old.hull(last->second.range);
  if (old.empty())
    return need;

  Interval range = old.hull(need);
  size_t slack = old.size() / 8;
  uintptr_t floor = first == allocations.begin() ? 0 : std::prev(first)->first;
  uintptr_t ceiling =
      last == allocations.end() ? UINTPTR_MAX : last->second.range.begin;
  if (range.begin < old.begin)
    range.begin -= std::min(slack, range.begin - floor);
  if (range.end > old.end)
    range.end += std::min(slack, ceiling - range.end);
  return range;
}

bool Mirror::cover(Interval need, Needs all) {
  auto entry = findAfter(need.begin);
  if (entry != allocations.end() && entry->second.range.contains(need))
    return true;

  Interval range = getRangeFor(need);
  Allocation merged = {range,
                       makeRoom(range.widen(Alignment).size(), range, all)};
  if (!merged.block.memory)
    return false;
  for (entry = findAfter(range.begin);
       entry != allocations.end() && entry->second.range.overlaps(range);
       entry = allocations.erase(entry)) {
    Allocation &old = entry->second;
    for (Interval part : current.getPresent(old.range))
      queue.copy(merged.block, merged.getOffset(part.begin), old.block,
                 old.getOffset(part.begin), part.size());
    queue.release(old.block);
  }
  allocations.emplace(range.end, merged);
  return true;
}

/// Allocates, evicting the least recently used of the allocations that overlap
/// neither `range` nor `kept`.
Block Mirror::makeRoom(size_t bytes, Interval range, Needs kept) {
  for (;;) {
    Block block = queue.allocate(bytes);
    if (block.memory)
      return block;
    auto oldest = allocations.end();
    for (auto entry = allocations.begin(); entry != allocations.end();
         ++entry) {
      const Allocation &other = entry->second;
      if (!other.range.overlaps(range) && !overlapsAny(other.range, kept) &&
          (oldest == allocations.end() ||
           other.block.lastUse < oldest->second.block.lastUse))
        oldest = entry;
    }
    if (oldest == allocations.end())
      return {};
    evict(oldest);
  }
}

Mirror::Allocations::iterator Mirror::evict(Allocations::iterator entry) {
  writeBack(entry->second.range);
  invalidate(entry->second.range);
  queue.release(entry->second.block);
  return allocations.erase(entry);
}

void Mirror::evictIf(const std::function<bool(Interval)> &isChosen) {
  for (auto entry = allocations.begin(); entry != allocations.end();)
    entry = isChosen(entry->second.range) ? evict(entry) : std::next(entry);
}

void Mirror::upload(Interval interval, bool keepsOriginals) {
  Allocation &to = find(interval.begin);
  auto send = [&](Interval part, const void *data) {
    queue.upload(to.block, to.getOffset(part.begin), data, part.size());
  };
  if (keepsOriginals)
    send(interval, originals.add(interval));
  else
    host.load(interval, send);
  current.add(interval);
}

void Mirror::fetch(Mirror &peer, Interval interval) {
  originals.share(peer.originals, interval);
  current.add(interval);
  Allocation &to = find(interval.begin);
  while (!interval.empty()) {
    Allocation &from = peer.find(interval.begin);
    queue.fetch(to.block, to.getOffset(interval.begin), peer.queue, from.block,
                from.getOffset(interval.begin),
                interval.intersect(from.range).size());
    interval.begin = from.range.end;
  }
}

void Mirror::download(Interval interval, const Allocation &from) {
  auto fetch = [&](Interval part, void *data) {
    queue.download(data, from.block, from.getOffset(part.begin), part.size());
  };
  originals.visit(interval, [&](Interval part, char *before) {
    if (!before)
      return host.store(part, fetch);
    bounce(part, [&](Interval piece, void *buffer) {
      fetch(piece, buffer);
      mergeChanges(static_cast<char *>(piece.data()),
                   before + (piece.begin - part.begin),
                   static_cast<char *>(buffer), piece.size());
    });
    host.stale.remove(part);
  });
}

void Mirror::writeBack(Interval interval) {
  for (Interval stale : host.stale.getPresent(interval)) {
    for (Interval rest : current.getPresent(stale)) {
      while (!rest.empty()) {
        Allocation &from = find(rest.begin);
        download(rest.intersect(from.range), from);
        rest.begin = from.range.end;
      }
    }
  }
}
