//===- Memory.cpp - Keep the host and the devices in agreement ------------===//

#include "Device/Memory.h"

#include "Device/Peers.h"
#include "Device/Support.h"

using namespace nurt;

Mirror &Memory::getMirror(Device &device) {
  auto [entry, isNew] = positions.try_emplace(&device, mirrors.size());
  return isNew ? mirrors.emplace_back(device, host, counters)
               : mirrors[entry->second];
}

void Memory::finish() {
  for (Mirror &mirror : mirrors)
    mirror.queue.finish();
}

void Memory::provide(Mirror &mirror, Interval interval, bool keepsOriginals) {
  if (mirror.isRank())
    for (Interval missing : mirror.current.getAbsent(interval))
      for (Interval stale : host.stale.getPresent(missing))
        fetchFromPeers(mirrors, positions[&mirror.queue.getDevice()], stale);
  for (Interval missing : mirror.current.getAbsent(interval)) {
    hostReads(missing);
    // What is still stale has never been written.
    for (Interval defined : host.stale.getAbsent(missing)) {
      // The host announces each write to resident memory.
      for (Interval part : resident.getPresent(defined))
        mirror.upload(part, /*keepsOriginals=*/false);
      for (Interval part : resident.getAbsent(defined))
        mirror.upload(part, keepsOriginals);
    }
  }
}

void Memory::provideForGaps(Mirror &mirror, Interval interval) {
  // The host's bytes are no originals for an earlier upload, since another
  // thread may have written some since.
  mirror.originals.visit(interval, [&](Interval part, const char *originals) {
    if (!originals)
      for (Interval clean : host.stale.getAbsent(part))
        for (Interval plain : resident.getAbsent(clean))
          mirror.current.remove(plain);
  });
  provide(mirror, interval, /*keepsOriginals=*/true);
}

void Memory::placeWithMargins(Mirror &mirror, Interval need) {
  if (mirror.hasPlaced(need))
    return;
  size_t margin = need.size() / 16;
  Interval buffer = findOwned(need.begin);
  Interval wider[] = {buffer.intersect(
      {need.begin - std::min(margin, need.begin), need.end + margin})};
  if (buffer.contains(need) && mirror.fitsIn(wider, mirror.queue.getCapacity()))
    mirror.place(wider);
}

/// Rank 0 keeps no second copy of a resident buffer that the ranks have
/// written.
void Memory::dropHostPages(Interval interval) {
  constexpr size_t minBytes = 1 << 20;
  for (Interval clean : host.stale.getAbsent(interval))
    if (clean.size() >= minBytes)
      clearPages(clean.intersect(findOwned(clean.begin)));
}

void Memory::devicesWrite(std::span<const Write> writes) {
  for (const auto &[mirror, interval, hasGaps] : writes) {
    if (!hasGaps)
      mirror->originals.remove(interval);
    if (mirror->isRank()) {
      dropHostPages(interval);
      mirror->written.add(interval);
    }
    mirror->current.add(interval);
    host.stale.add(interval);
  }
  if (mirrors.size() == 1)
    return;
  IntervalSet written;
  std::unordered_map<const Mirror *, IntervalSet> own;
  for (const Write &write : writes) {
    written.add(write.interval);
    own[write.mirror].add(write.interval);
  }
  // From what each holds, so that the time does not go by the square of ranks.
  for (Mirror &mirror : mirrors)
    for (Interval held : mirror.current.getPresent(Interval::everything()))
      for (Interval part : written.getPresent(held))
        for (Interval lost : own[&mirror].getAbsent(part))
          mirror.invalidate(lost);
}

void Memory::hostReads(Interval interval) {
  for (Mirror &mirror : mirrors)
    mirror.writeBack(interval);
}

void Memory::hostWrites(Interval interval) {
  hostReads(interval);
  hostOverwrites(interval);
}

void Memory::hostOverwrites(Interval interval) {
  for (Mirror &mirror : mirrors)
    mirror.invalidate(interval);
  host.stale.remove(interval);
}

void Memory::freeUnusedBlocks() {
  for (Mirror &mirror : mirrors)
    mirror.evictIf(
        [&](Interval range) { return !mirror.current.overlaps(range); });
}

void Memory::writeBack() {
  for (Interval plain : resident.getAbsent(Interval::everything()))
    hostWrites(plain);
  freeUnusedBlocks();
}

void Memory::writeBackResident() {
  hostWrites(Interval::everything());
  freeUnusedBlocks();
}

void Memory::dropDoubtfulCopies() {
  for (Mirror &mirror : mirrors) {
    IntervalSet withGaps;
    mirror.originals.visit(Interval::everything(),
                           [&](Interval part, const char *originals) {
                             if (originals)
                               withGaps.add(part);
                           });
    for (Interval part : withGaps.getPresent(Interval::everything()))
      hostReads(part);
  }
  for (Interval plain : resident.getAbsent(Interval::everything()))
    for (Interval clean : host.stale.getAbsent(plain))
      hostOverwrites(clean);
}

void *Memory::allocate(size_t bytes, bool isZeroed) {
  Interval pages = mapPages(bytes);
  resident.add(pages);
  if (!isZeroed)
    host.stale.add(pages);
  owned.emplace(pages.data(), pages);
  return pages.data();
}

void Memory::release(void *start) {
  auto entry = owned.extract(start);
  if (!entry)
    fail("%p is not a resident buffer, or was already released", start);
  Interval pages = entry.mapped();
  hostOverwrites(pages);
  resident.remove(pages);
  freeUnusedBlocks();
  unmapPages(pages);
}

Interval Memory::findOwned(uintptr_t address) const {
  auto after = owned.upper_bound(Interval{address}.data());
  return after != owned.begin() && address < std::prev(after)->second.end
             ? std::prev(after)->second
             : Interval();
}

Interval Memory::findUnowned(uintptr_t address) const {
  auto after = owned.upper_bound(Interval{address}.data());
  return {after == owned.begin() ? 0 : std::prev(after)->second.end,
          after == owned.end() ? UINTPTR_MAX : after->second.begin};
}
