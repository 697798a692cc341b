//===- Buffer.cpp - Resident buffers --------------------------------------===//

#include "Handles.h"

#include "nu.h"

#include <cstring>
#include <sys/mman.h>

using namespace mlir::nu::capi;

/// The runtime would end the process if it ran out of memory.
static bool canAllocate(size_t bytes) {
  bytes = std::max<size_t>(bytes, 1);
  void *trial = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

static NuStatus withBytes(NuBuffer handle, size_t offset, size_t bytes,
                          llvm::function_ref<void(NuResident *)> action) {
  std::shared_ptr<NuResident> buffer =
      Handles<NuResident>::get().find(handle.id);
  if (!buffer)
    return failOnHandle("buffer");
  size_t size = nu_buffer_size(buffer.get());
  if (offset > size || bytes > size - offset)
    return fail(NuBadArgument, llvm::formatv("{0} bytes at offset {1} are "
                                             "outside a buffer of {2} bytes",
                                             bytes, offset, size));
  action(buffer.get());
  return NuOk;
}

NuStatus nuBufferCreate(size_t bytes, NuBuffer *buffer) {
  if (!buffer)
    return failOnNull(__func__);
  if (!canAllocate(bytes))
    return fail(NuSystemError,
                "cannot allocate " + llvm::Twine(bytes) + " bytes");
  buffer->id = Handles<NuResident>::get().add(
      {nu_buffer_create(bytes), nu_buffer_destroy});
  return NuOk;
}

NuStatus nuBufferDestroy(NuBuffer buffer) {
  return Handles<NuResident>::get().remove(buffer.id) ? NuOk
                                                      : failOnHandle("buffer");
}

NuStatus nuBufferGetAddress(NuBuffer handle, void **address) {
  if (!address)
    return failOnNull(__func__);
  return withBytes(handle, 0, 0, [&](NuResident *buffer) {
    *address = nu_buffer_data(buffer);
  });
}

NuStatus nuBufferRead(NuBuffer handle, size_t offset, size_t bytes, void *to) {
  if (!to)
    return failOnNull(__func__);
  return withBytes(handle, offset, bytes, [&](NuResident *buffer) {
    std::memmove(to, nu_buffer_read(buffer, offset, bytes), bytes);
  });
}

NuStatus nuBufferWrite(NuBuffer handle, size_t offset, size_t bytes,
                       const void *from) {
  if (!from)
    return failOnNull(__func__);
  return withBytes(handle, offset, bytes, [&](NuResident *buffer) {
    std::memmove(nu_buffer_write(buffer, offset, bytes), from, bytes);
  });
}
