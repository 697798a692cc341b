# libnurt holds no LLVM, and links no driver.
add_library(nurt SHARED
  Abi.cpp Api.cpp Devices.cpp Driver.cpp Errors.cpp HostMemory.cpp
  IntervalSet.cpp KernelCall.cpp Kernels.cpp Launch.cpp Memory.cpp Mirror.cpp Originals.cpp
  Partition.cpp Payoff.cpp Peers.cpp Piece.cpp
  Protection.cpp Queue.cpp Session.cpp StreamApi.cpp Support.cpp
  ../Cuda/Cuda.cpp ../Hip/Hip.cpp ../OpenCL/OpenCL.cpp
  ../Mpi/Job.cpp ../Mpi/Link.cpp ../Mpi/Server.cpp ../Mpi/Sweeps.cpp
  ../Mpi/Threads.cpp)
target_include_directories(nurt PRIVATE ..
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>)
target_compile_options(nurt PRIVATE -O2 -fno-semantic-interposition)
target_link_libraries(nurt PRIVATE ${CMAKE_DL_LIBS})

# Its libstdc++ is private, since a driver may need a newer one than the
# system's. It is never unloaded, since it leaves handlers behind.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_options(nurt PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${exports},--gc-sections,-z,nodelete)
set_target_properties(nurt PROPERTIES LINK_DEPENDS ${exports})

configure_file(../include/nu.h ${PROJECT_BINARY_DIR}/include/nu.h COPYONLY)
