//===- Originals.cpp - Bytes as the host and a device agreed on them ------===//

#include "Device/Originals.h"

#include "Device/HostMemory.h"

#include <cstring>
#include <sys/mman.h>

using namespace nurt;

static std::shared_ptr<char[]> allocate(size_t bytes) {
  enum { HugePageBytes = 2 << 20 };
  if (bytes < HugePageBytes)
    return std::make_shared_for_overwrite<char[]>(bytes);
  // Faults on small pages would take longer than the copy.
  Interval pages = mapPages(bytes);
  madvise(pages.data(), pages.size(), MADV_HUGEPAGE);
  return {static_cast<char *>(pages.data()),
          [pages](char *) { unmapPages(pages); }};
}

const char *Originals::add(Interval interval) {
  remove(interval);
  std::shared_ptr<char[]> data = allocate(interval.size());
  memcpy(data.get(), interval.data(), interval.size());
  parts.emplace(interval.end, Part{interval.begin, data});
  return data.get();
}

void Originals::share(const Originals &other, Interval interval) {
  remove(interval);
  for (auto entry = other.parts.upper_bound(interval.begin);
       entry != other.parts.end() && entry->second.begin < interval.end;
       ++entry) {
    const auto &[end, part] = *entry;
    Interval kept = interval.intersect({part.begin, end});
    parts.emplace(kept.end, Part{kept.begin,
                                 {part.data, part.data.get() +
                                                 (kept.begin - part.begin)}});
  }
}

void Originals::remove(Interval interval) {
  auto entry = parts.upper_bound(interval.begin);
  while (!interval.empty() && entry != parts.end() &&
         entry->second.begin < interval.end) {
    auto [end, part] = *entry;
    entry = parts.erase(entry);
    if (part.begin < interval.begin)
      parts.emplace(interval.begin, part);
    if (end > interval.end)
      parts.emplace(end, Part{interval.end,
                              {part.data,
                               part.data.get() + (interval.end - part.begin)}});
  }
}

void Originals::visit(
    Interval interval,
    const std::function<void(Interval, char *)> &visitor) const {
  for (auto entry = parts.upper_bound(interval.begin);
       !interval.empty() && entry != parts.end() &&
       entry->second.begin < interval.end;
       ++entry) {
    const auto &[end, part] = *entry;
    Interval kept = interval.intersect({part.begin, end});
    if (interval.begin < kept.begin)
      visitor({interval.begin, kept.begin}, nullptr);
    visitor(kept, part.data.get() + (kept.begin - part.begin));
    interval.begin = kept.end;
  }
  if (!interval.empty())
    visitor(interval, nullptr);
}

// Only AVX-512 can mask single bytes of a store.
#ifdef __x86_64__
[[gnu::target_clones("arch=x86-64-v4", "default")]]
#endif
static void storeChanges(char *__restrict host, const char *originals,
                         const char *changed, size_t bytes) {
  for (size_t byte = 0; byte < bytes; ++byte)
    if (changed[byte] != originals[byte])
      host[byte] = changed[byte];
}

void nurt::mergeChanges(char *host, char *originals, const char *changed,
                        size_t bytes) {
  enum { BlockBytes = 4096 };
  for (size_t first = 0; first < bytes; first += BlockBytes) {
    size_t count = std::min<size_t>(bytes - first, BlockBytes);
    if (memcmp(changed + first, originals + first, count) == 0)
      continue;
    storeChanges(host + first, originals + first, changed + first, count);
    memcpy(originals + first, changed + first, count);
  }
}
