//===- Threads.cpp - A rank's own cores, as a device ----------------------===//

#include "Mpi/Threads.h"

#include "Device/HostMemory.h"
#include "Device/Support.h"
#include "Mpi/Commands.h"
#include "Mpi/Link.h"

#include <cerrno>
#include <chrono>
#include <dlfcn.h>
#include <link.h>
#include <map>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

using namespace nurt;

std::string nurt::locateImage(const NuImage &image) {
  Dl_info symbol;
  link_map *file = nullptr;
  if (!dladdr1(image.code, &symbol, reinterpret_cast<void **>(&file),
               RTLD_DL_LINKMAP))
    fail("the kernels for the ranks are in no executable or shared library");
  std::string place;
  pack(place, reinterpret_cast<uintptr_t>(image.code) - file->l_addr);
  return place + file->l_name;
}

namespace {
class ThreadsDevice final : public Device {
public:
  explicit ThreadsDevice(int64_t threads);

  void open() override {}
  DeviceMemory allocate(size_t bytes) override;
  void release(DeviceMemory memory) override {
    unmapPages(blocks.extract(memory).mapped());
  }
  void upload(DeviceMemory to, size_t offset, const void *from,
              size_t bytes) override {
    memcpy(at(to, offset), from, bytes);
  }
  void download(void *to, DeviceMemory from, size_t offset,
                size_t bytes) override {
    memcpy(to, at(from, offset), bytes);
  }
  Program load(const NuImage &image, std::string &reason) override;
  Function getFunction(Program program, const char *symbol) override;
  int64_t getMaxGroupItems(Function) override { return info.maxGroupItems; }
  void enqueue(const Dispatch &dispatch) override;
  void enqueueCopy(DeviceMemory to, size_t toOffset, DeviceMemory from,
                   size_t fromOffset, size_t bytes) override {
    memcpy(at(to, toOffset), at(from, fromOffset), bytes);
  }
  void finish() override {}
  double takeKernelSeconds() override { return std::exchange(seconds, 0); }

private:
  static char *at(DeviceMemory memory, size_t offset) {
    return reinterpret_cast<char *>(memory) + offset;
  }

  std::map<DeviceMemory, Interval> blocks;
  std::vector<uint64_t> words;
  double seconds = 0;
};
} // namespace

ThreadsDevice::ThreadsDevice(int64_t threads) {
  info.name = "threads";
  info.computeUnits = threads;
  info.memoryBytes = info.maxAllocationBytes =
      sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / countLocalRanks();
  info.maxGroupItems = INT32_MAX;
  info.maxGroupSize.fill(INT32_MAX);
  info.maxGroups.fill(INT64_MAX / 2);
}

DeviceMemory ThreadsDevice::allocate(size_t bytes) {
  Interval pages = mapPages(bytes);

  madvise(pages.data(), pages.size(), MADV_HUGEPAGE);
  return blocks.emplace(static_cast<DeviceMemory>(pages.data()), pages)
      .first->first;
}

Program ThreadsDevice::load(const NuImage &image, std::string &reason) {
  std::string_view place(static_cast<const char *>(image.code), image.bytes);
  auto offset = unpack<uintptr_t>(place);
  void *library =
      dlopen(place.empty() ? nullptr : std::string(place).c_str(), RTLD_LAZY);
  link_map *file = nullptr;
  if (!library ||
      dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&file))) {
    reason = dlerror();
    return nullptr;
  }
  return reinterpret_cast<Program>(file->l_addr + offset);
}

Function ThreadsDevice::getFunction(Program program, const char *symbol) {
  auto *kernel = reinterpret_cast<NuRankKernel *>(program);
  while (strcmp(kernel->symbol, symbol) != 0)
    ++kernel;
  return reinterpret_cast<Function>(kernel);
}

void ThreadsDevice::enqueue(const Dispatch &dispatch) {
  words.clear();
  for (const Argument &argument : dispatch.arguments)
    words.push_back(argument.bits);
  auto begin = static_cast<int64_t>(words.end()[dispatch.splitDimension - 3]);
  auto start = std::chrono::steady_clock::now();
  errno = 0;
  reinterpret_cast<NuRankKernel *>(dispatch.function)
      ->run(words.data(), begin,
            begin + dispatch.groups[dispatch.splitDimension]);
  for (size_t index = 0; errno && index < dispatch.buffers.size(); ++index)
    if (dispatch.buffers[index].flags & NuBufferErrors)
      *reinterpret_cast<int32_t *>(words[2 * index]) =
          errno == EDOM ? NuDomainError : NuRangeError;
  if (dispatch.isTimed)
    seconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
            .count();
}

std::unique_ptr<Device> nurt::createThreadsDevice(int64_t threads) {
  return std::make_unique<ThreadsDevice>(threads);
}
