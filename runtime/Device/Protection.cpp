//===- Protection.cpp - Synchronise by page faults ------------------------===//

#include "Device/Protection.h"

#include "Device/Session.h"

#include <csignal>
#include <optional>

using namespace nurt;

/// The handler from before the first of ours. Later ones are the drivers', and
/// they would pass a fault back here.
static std::optional<struct sigaction> earlierHandler;

static void onFault(int number, siginfo_t *info, void *context) {
  if (info->si_code == SEGV_ACCERR && !Session::isOpenOnThisThread() &&
      Session()->protection.handleFault(
          reinterpret_cast<uintptr_t>(info->si_addr)))
    return;
  const struct sigaction &earlier = *earlierHandler;
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    signal(number, SIG_DFL);
    raise(number);
  } else if (earlier.sa_flags & SA_SIGINFO) {
    earlier.sa_sigaction(number, info, context);
  } else {
    earlier.sa_handler(number);
  }
}

static void installHandler() {
  if (!earlierHandler)
    sigaction(SIGSEGV, nullptr, &earlierHandler.emplace());
  // Without `SA_ONSTACK`: a driver needs more than a signal stack offers.
  struct sigaction action = {};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
}

/// The pages at either end may hold other variables, or `malloc`'s records.
static Interval getWholePages(Interval array) {
  uintptr_t page = getPageBytes();
  return {(array.begin + page - 1) & -page, array.end & -page};
}

bool Protection::protect(Interval array) {
  Interval pages = getWholePages(array);
  if (pages.empty() || !memory.host.canClosePages())
    return false;
  installHandler();
  for (Interval plain : memory.resident.getAbsent(pages))
    memory.hostWrites(plain);
  covered.add(pages);
  memory.resident.add(pages);
  return true;
}

void Protection::unprotect(Interval array) {
  for (Interval pages : covered.getPresent(getWholePages(array))) {
    memory.hostWrites(pages);
    memory.host.allowWrites(pages);
    memory.resident.remove(pages);
    covered.remove(pages);
  }
}

void Protection::closePages() {
  std::vector<Interval> arrays = covered.getPresent(Interval::everything());
  if (arrays.empty())
    return;
  // Drivers install handlers of their own, as late as when a kernel first runs.
  memory.finish();
  installHandler();
  for (Interval array : arrays) {
    for (Interval stale : memory.host.stale.getPresent(array))
      memory.host.forbidReads(stale.widen(getPageBytes()));
    for (const Mirror &mirror : memory.mirrors)
      for (Interval copied : mirror.current.getPresent(array))
        memory.host.forbidWrites(copied.widen(getPageBytes()));
  }
}

bool Protection::handleFault(uintptr_t address) {
  Interval byte = {address, address + 1};
  if (!covered.overlaps(byte))
    return false;
  // A write to a stale page faults twice, and counts as a read the first time.
  bool isRead = memory.host.areReadsForbidden(byte);
  enum { BytesPerFault = 256 << 10 };
  for (Interval pages : covered.getPresent(byte.widen(BytesPerFault))) {
    if (isRead) {
      memory.hostReads(pages);
      memory.host.allowReads(pages);
    } else {
      memory.hostWrites(pages);
      memory.host.allowWrites(pages);
    }
  }
  return true;
}
