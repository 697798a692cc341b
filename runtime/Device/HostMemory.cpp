//===- HostMemory.cpp - The host's copy of the data -----------------------===//

#include "Device/HostMemory.h"

#include "Device/Support.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace nurt;

size_t nurt::getPageBytes() { return sysconf(_SC_PAGESIZE); }

Interval nurt::mapPages(size_t bytes) {
  bytes = std::max<size_t>(bytes, 1);
  void *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    fail("cannot reserve %zu bytes of host memory: %s", bytes, strerror(errno));
  return Interval::at(start, 0, bytes).widen(getPageBytes());
}

bool nurt::isReadable(Interval interval) {
  // It fails where a load would fault, and before Linux 5.14.
  enum { PopulateRead = 22 };
  Interval pages = interval.widen(getPageBytes());
  return madvise(pages.data(), pages.size(), PopulateRead) == 0;
}

void nurt::unmapPages(Interval pages) { munmap(pages.data(), pages.size()); }

void nurt::clearPages(Interval interval) {
  uintptr_t page = getPageBytes();
  Interval pages = {(interval.begin + page - 1) & -page, interval.end & -page};
  if (!pages.empty())
    madvise(pages.data(), pages.size(), MADV_DONTNEED);
}

static void protect(Interval pages, int access) {
  if (mprotect(pages.data(), pages.size(), access))
    fail("cannot change the protection of %zu bytes at %p: %s\n"
         "note: call nu_unprotect before freeing protected memory",
         pages.size(), pages.data(), strerror(errno));
}

void nurt::bounce(Interval interval, const HostMemory::Transfer &action) {
  std::vector<char> buffer(std::min<size_t>(interval.size(), 4 << 20));
  for (; !interval.empty(); interval.begin += buffer.size())
    action(interval.intersect({0, interval.begin + buffer.size()}),
           buffer.data());
}

static void checkMoved(ssize_t moved, Interval part) {
  if (moved != static_cast<ssize_t>(part.size()))
    fail("cannot reach %zu protected bytes at %p through /proc/self/mem",
         part.size(), part.data());
}

void HostMemory::store(Interval interval, const Transfer &download) {
  for (Interval part : unwritable.getAbsent(interval))
    download(part, part.data());
  for (Interval closed : unwritable.getPresent(interval))
    bounce(closed, [&](Interval part, void *buffer) {
      download(part, buffer);
      checkMoved(pwrite(memoryFile, buffer, part.size(), part.begin), part);
    });
  stale.remove(interval);
}

void HostMemory::load(Interval interval, const Transfer &upload) {
  for (Interval part : unreadable.getAbsent(interval))
    upload(part, part.data());
  for (Interval closed : unreadable.getPresent(interval))
    bounce(closed, [&](Interval part, void *buffer) {
      checkMoved(pread(memoryFile, buffer, part.size(), part.begin), part);
      upload(part, buffer);
    });
}

bool HostMemory::canClosePages() {
  if (memoryFile >= 0)
    return true;
  int file = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
  if (file < 0)
    return false;
  Interval page = mapPages(1);
  protect(page, PROT_NONE);
  char byte = 0;
  if (pwrite(file, &byte, 1, page.begin) == 1 &&
      pread(file, &byte, 1, page.begin) == 1)
    memoryFile = file;
  else
    close(file);
  unmapPages(page);
  return memoryFile >= 0;
}

void HostMemory::forbidReads(Interval pages) {
  for (Interval part : unreadable.getAbsent(pages))
    protect(part, PROT_NONE);
  unreadable.add(pages);
  unwritable.add(pages);
}

void HostMemory::forbidWrites(Interval pages) {
  for (Interval part : unwritable.getAbsent(pages))
    protect(part, PROT_READ);
  unwritable.add(pages);
}

void HostMemory::allowReads(Interval pages) {
  for (Interval part : unreadable.getPresent(pages))
    protect(part, PROT_READ);
  unreadable.remove(pages);
}

void HostMemory::allowWrites(Interval pages) {
  protect(pages, PROT_READ | PROT_WRITE);
  unreadable.remove(pages);
  unwritable.remove(pages);
}
