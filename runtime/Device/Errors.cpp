//===- Errors.cpp - Kernels' errors, on their way to errno ----------------===//

#include "Device/Errors.h"

#include "Device/Support.h"

#include <cerrno>

using namespace nurt;

static void clear(Device &device, DeviceMemory word) {
  int32_t none = 0;
  device.upload(word, 0, &none, sizeof none);
}

DeviceMemory ErrorWords::get(Queue &queue) {
  std::thread::id caller = std::this_thread::get_id();
  for (std::thread::id wanted : {caller, std::thread::id()}) {
    for (Word &word : words) {
      if (word.queue == &queue && word.owner == wanted) {
        word.owner = caller;
        return word.memory;
      }
    }
  }
  Device &device = queue.getDevice();
  DeviceMemory memory = device.allocate(sizeof(int32_t));
  if (!memory) {
    queue.trim();
    memory = device.allocate(sizeof(int32_t));
  }
  if (!memory)
    fail("%s is out of memory\nnote: %s", device.info.id.c_str(),
         adviceOnMemory);
  clear(device, memory);
  words.push_back({&queue, memory, caller});
  return memory;
}

int ErrorWords::collect() {
  int result = 0;
  for (Word &word : words) {
    if (word.owner != std::this_thread::get_id())
      continue;
    word.owner = {};
    word.queue->finish();
    int32_t error = 0;
    word.queue->getDevice().download(&error, word.memory, 0, sizeof error);
    if (!error)
      continue;
    result = error == NuDomainError ? EDOM : ERANGE;
    clear(word.queue->getDevice(), word.memory);
  }
  return result;
}
