//===- Abi.cpp - What generated code calls in libnurt ---------------------===//

#include "Device/Launch.h"
#include "Device/Piece.h"
#include "Device/Session.h"
#include "Device/Support.h"
#include "Mpi/Job.h"

#include <atomic>
#include <cerrno>
#include <utility>

using namespace nurt;

/// Whether a kernel was launched since the last `__nu_write_back`. That call
/// precedes every opaque one, so it must be cheap when there is nothing to do.
static std::atomic<bool> hasLaunched;
/// Whether a device may hold anything, resident memory included.
static std::atomic<bool> mayHoldData;

/// What the runtime knows of a thread.
struct Caller {
  /// Whether it has had the chance to write memory since its last launch.
  bool mayHaveWritten = true;
  /// The count of all threads' launches after that one.
  int64_t launchesSeen = 0;
  /// These two hold until its next `__nu_write_back`.
  bool maySetErrno = false, hasAskedForPayoff = false;
};
static thread_local Caller caller;

static void updateErrno() {
  if (!std::exchange(caller.maySetErrno, false))
    return;
  if (int error = Session()->memory.errors.collect())
    errno = error;
}

/// The interval of a host access, which may be one to `errno`.
static Interval announce(const void *base, int64_t begin, int64_t end) {
  Interval interval = Interval::at(base, begin, end);
  if (interval.overlaps(Interval::at(&errno, 0, sizeof errno)))
    updateErrno();
  return interval;
}

int64_t __nu_has_device(NuModule *module) {
  checkVersion(*module);
  return !Session()->devices.getChosen(*module).empty();
}

int64_t __nu_can_copy(const void *base, int64_t begin, int64_t end) {
  // Resident memory exists, although its pages may be closed.
  return std::ranges::all_of(
      Session()->memory.resident.getAbsent(Interval::at(base, begin, end)),
      isReadable);
}

void __nu_host_reads(const void *base, int64_t begin, int64_t end) {
  Interval interval = announce(base, begin, end);
  Session()->memory.hostReads(interval);
}

void __nu_host_writes(void *base, int64_t begin, int64_t end) {
  Interval interval = announce(base, begin, end);
  caller.mayHaveWritten = true;
  Session()->memory.hostWrites(interval);
}

void __nu_host_overwrites(void *base, int64_t begin, int64_t end) {
  Interval interval = announce(base, begin, end);
  caller.mayHaveWritten = true;
  Session()->memory.hostOverwrites(interval);
}

void __nu_write_back() {
  updateErrno();
  caller.mayHaveWritten = true;
  caller.hasAskedForPayoff = false;
  if (!hasLaunched.load(std::memory_order_acquire))
    return;
  Session session;
  session->memory.writeBack();
  session->protection.closePages();
  hasLaunched.store(false, std::memory_order_release);
}

void __nu_write_back_resident() {
  updateErrno();
  caller.mayHaveWritten = true;
  if (!mayHoldData.load(std::memory_order_acquire))
    return;
  Session session;
  session->memory.writeBackResident();
  mayHoldData.store(false, std::memory_order_release);
}

int64_t __nu_repays(const NuEstimate *estimate) {
  if (!estimate->fills && !mayHoldData.load(std::memory_order_relaxed))
    return false;
  if (estimate->threaded && !__nu_has_device(estimate->threaded))
    return estimate->fills;
  Session session;
  if (!std::exchange(caller.hasAskedForPayoff, true))
    session->payoff.forget();
  return session->payoff.repays(*estimate, session->memory);
}

void *__nu_device_scratch(int64_t bytes) {
  return Session()->memory.allocate(std::max<int64_t>(bytes, 0),
                                    /*isZeroed=*/false);
}

void __nu_device_release(void *scratch) {
  if (scratch)
    Session()->memory.release(scratch);
}

void __nu_device_launch(const NuLaunch *launch) {
  checkVersion(*launch->module);
  if (std::ranges::min(launch->groups) < 1)
    return;
  Session session;
  std::vector<Device *> devices =
      launch->device == NuChosenDevices
          ? session->devices.getChosen(*launch->module)
          : std::vector{&session->devices.get(launch->device)};
  if (devices.empty())
    session->devices.failWithoutDevice(*launch->module);
  // Another thread may have uploaded an interval while this one was writing to
  // bytes that the other's kernel skips.
  const int64_t &launches = session->memory.counters.launches;
  if (std::exchange(caller.mayHaveWritten, false) && hasLaunched &&
      caller.launchesSeen != launches)
    session->memory.dropDoubtfulCopies();
  run(*launch, devices, session->kernels, session->memory);
  caller.launchesSeen = launches;
  caller.maySetErrno |= setsErrno(*launch);
  mayHoldData.store(true, std::memory_order_relaxed);
  hasLaunched.store(true, std::memory_order_relaxed);
  waitAtExit();
}

void __nu_check_scratch(const void *scratch) {
  if (!scratch)
    fail("there is no memory for a kernel's scratch");
}

void __nu_take_device_counts(NuCounts *counts) {
  Session session;
  const Counters &counters = session->memory.counters;
  MessageCounts sent = getMessageCounts();
  NuCounts now = {counters.launches,          counters.bytesToDevice,
                  counters.bytesToHost,       sent.messages,
                  counters.bytesBetweenRanks, sent.commandBytes};
  NuCounts before = std::exchange(session->atReport, now);
  *counts = {now.launches - before.launches,
             now.bytesToDevice - before.bytesToDevice,
             now.bytesToHost - before.bytesToHost,
             now.messages - before.messages,
             now.bytesBetweenRanks - before.bytesBetweenRanks,
             now.commandBytes - before.commandBytes};
}
