//===- Errors.h - Kernels' errors, on their way to errno ------------------===//

#ifndef NU_RUNTIME_DEVICE_ERRORS_H
#define NU_RUNTIME_DEVICE_ERRORS_H

#include "Device/Queue.h"

#include <thread>

namespace nurt {

/// Each thread has a word on each device for its kernels to report in.
class ErrorWords {
public:
  DeviceMemory get(Queue &queue);
  /// Waits for this thread's kernels, and gives their `errno`, or zero.
  int collect();

private:
  struct Word {
    Queue *queue;
    DeviceMemory memory;
    /// No thread, while it is free. It then holds zero.
    std::thread::id owner;
  };
  std::vector<Word> words;
};

} // namespace nurt

#endif // NU_RUNTIME_DEVICE_ERRORS_H
