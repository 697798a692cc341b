//===- Memory.cpp - Keep the host and the devices in agreement ------------===//

#include "Device/Memory.h"

#include "Device/Support.h"

using namespace nurt;

Mirror &Memory::getMirror(Device &device) {
  for (Mirror &mirror : mirrors)
    if (&mirror.queue.getDevice() == &device)
      return mirror;
  return mirrors.emplace_back(device, host, counters);
}

void Memory::finish() {
  for (Mirror &mirror : mirrors)
    mirror.queue.finish();
}

void Memory::provide(Mirror &mirror, Interval interval, bool keepsOriginals) {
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

void Memory::deviceWrites(Mirror &mirror, Interval interval, bool hasGaps) {
  for (Mirror &other : mirrors)
    if (&other != &mirror)
      other.invalidate(interval);
  if (!hasGaps)
    mirror.originals.remove(interval);
  mirror.current.add(interval);
  host.stale.add(interval);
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
