//===- Api.cpp - The functions of nu.h ------------------------------------===//

#include "nu.h"

#include "Device/Session.h"
#include "Device/Support.h"
#include "Mpi/Job.h"

using namespace nurt;

int nu_device_count() { return Session()->devices.getAll().size(); }

NuDevice nu_device(int index) {
  const DeviceInfo &info = Session()->devices.get(index).info;
  return {.id = info.id.c_str(),
          .name = info.name.c_str(),
          .memoryBytes = static_cast<size_t>(info.memoryBytes),
          .groupMemoryBytes = static_cast<size_t>(info.groupMemoryBytes),
          .computeUnits = static_cast<int>(info.computeUnits),
          .maxGroupItems = static_cast<int>(info.maxGroupItems),
          .hasDoubles = info.hasDoubles};
}

const char *nu_target_problem(const char *target) {
  std::optional<int64_t> index = findTarget(target);
  if (!index)
    return "no such target";
  const Discovery &found = Session()->devices.discover(*index);
  return found.devices.empty() ? found.problem.c_str() : nullptr;
}

int nu_use_devices(const char *list) {
  return Session()->devices.choose(list ? list : "").empty();
}

void nu_wait() { Session()->memory.finish(); }

struct NuResident {
  char *data;
  size_t bytes;
};

NuResident *nu_buffer_create(size_t bytes) {
  void *data = Session()->memory.allocate(bytes, /*isZeroed=*/true);
  return new NuResident{static_cast<char *>(data), bytes};
}

void nu_buffer_destroy(NuResident *buffer) {
  if (buffer)
    Session()->memory.release(buffer->data);
  delete buffer;
}

size_t nu_buffer_size(const NuResident *buffer) { return buffer->bytes; }

void *nu_buffer_data(NuResident *buffer) { return buffer->data; }

static Interval getPart(const NuResident &buffer, size_t offset, size_t bytes) {
  if (offset > buffer.bytes || bytes > buffer.bytes - offset)
    fail("%zu bytes at offset %zu are outside a buffer of %zu bytes", bytes,
         offset, buffer.bytes);
  return Interval::at(buffer.data, offset, offset + bytes);
}

const void *nu_buffer_read(const NuResident *buffer, size_t offset,
                           size_t bytes) {
  Session()->memory.hostReads(getPart(*buffer, offset, bytes));
  return buffer->data + offset;
}

void *nu_buffer_write(NuResident *buffer, size_t offset, size_t bytes) {
  Session()->memory.hostWrites(getPart(*buffer, offset, bytes));
  return buffer->data + offset;
}

int nu_protect(void *array, size_t bytes) {
  return Session()->protection.protect(Interval::at(array, 0, bytes));
}

void nu_unprotect(void *array, size_t bytes) {
  Session()->protection.unprotect(Interval::at(array, 0, bytes));
}

static double getTotal(Memory &memory, NuCounter counter) {
  Counters &counters = memory.counters;
  switch (counter) {
  case NuLaunches:
    return counters.launches;
  case NuBytesToDevice:
    return counters.bytesToDevice;
  case NuBytesToHost:
    return counters.bytesToHost;
  case NuCopySeconds:
    return counters.copySeconds;
  case NuDeviceSeconds:
    memory.finish();
    counters.timesKernels = true;
    return counters.deviceSeconds;
  case NuBytesBetweenRanks:
    return counters.bytesBetweenRanks;
  case NuMessages:
    return getMessageCounts().messages;
  }
  fail("there is no counter number %d", counter);
}

/// Guarded by the session's lock.
static double totalsAtReset[NuMessages + 1];

double nu_counter(NuCounter counter) {
  Session session;
  double total = getTotal(session->memory, counter);
  return total - totalsAtReset[counter];
}

void nu_reset_counter(NuCounter counter) {
  Session session;
  totalsAtReset[counter] = getTotal(session->memory, counter);
}
