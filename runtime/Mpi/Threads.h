//===- Threads.h - A rank's own cores, as a device ------------------------===//

#ifndef NU_RUNTIME_MPI_THREADS_H
#define NU_RUNTIME_MPI_THREADS_H

#include "Device/Driver.h"

namespace nurt {

/// Its memory handles are addresses, and each call returns when it is done.
/// Its kernels are functions of the program, which share out their own loops.
std::unique_ptr<Device> createThreadsDevice(int64_t threads);

/// What that device loads, on any rank, for an image of `NuTargetMpi`: where in
/// which file of the program the image lies.
std::string locateImage(const NuImage &image);

} // namespace nurt

#endif // NU_RUNTIME_MPI_THREADS_H
