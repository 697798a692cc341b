//===- Job.h - The ranks, as the devices of rank 0 ------------------------===//

#ifndef NU_RUNTIME_MPI_JOB_H
#define NU_RUNTIME_MPI_JOB_H

#include "Device/Driver.h"

namespace nurt {

struct MessageCounts {
  int64_t messages = 0;
  /// Of the messages that hold no array.
  int64_t commandBytes = 0;
};

/// On rank 0, one device for each rank, if they run the code of `target`. None
/// unless `mpirun` has started several.
std::span<const std::unique_ptr<Device>> getRanks(int64_t target);

MessageCounts getMessageCounts();

} // namespace nurt

#endif // NU_RUNTIME_MPI_JOB_H
