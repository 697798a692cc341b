//===- Link.cpp - Messages between the ranks ------------------------------===//

#include "Mpi/Link.h"

#include "Device/Support.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

using namespace nurt;
using namespace std::chrono_literals;

static int readNumber(const char *variable, int number) {
  if (const char *text = getenv(variable))
    std::from_chars(text, text + strlen(text), number);
  return number;
}

int nurt::countRanks() {
  // MPICH's launcher sets the second, and its ranks must not all run `main`.
  return readNumber("OMPI_COMM_WORLD_SIZE", readNumber("PMI_SIZE", 1));
}

int nurt::countLocalRanks() {
  return std::max(readNumber("OMPI_COMM_WORLD_LOCAL_SIZE", 1), 1);
}

int nurt::getLocalRank() { return readNumber("OMPI_COMM_WORLD_LOCAL_RANK", 0); }

Link::Link() {
  if (!getenv("OMPI_COMM_WORLD_SIZE"))
    fail("this program needs Open MPI's mpirun, and was started by another");
  int (*initialize)(int *, char ***, int, int *) = nullptr;
  int (*getRank)(Handle, int *) = nullptr, (*getSize)(Handle, int *) = nullptr;
  Library library({"libmpi.so.40"});
  library.bind(world, "ompi_mpi_comm_world");
  library.bind(byte, "ompi_mpi_byte");
  library.bind(initialize, "MPI_Init_thread");
  library.bind(finalize, "MPI_Finalize");
  library.bind(getRank, "MPI_Comm_rank");
  library.bind(getSize, "MPI_Comm_size");
  library.bind(isend, "MPI_Isend");
  library.bind(irecv, "MPI_Irecv");
  library.bind(test, "MPI_Test");
  library.bind(iprobe, "MPI_Iprobe");
  library.bind(getCount, "MPI_Get_count");
  if (!library.getProblem().empty())
    fail("mpi: %s", library.getProblem().c_str());

  enum { OneThreadAtATime = 2 };
  int provided = 0;
  initialize(nullptr, nullptr, OneThreadAtATime, &provided);
  getRank(world, &rank);
  getSize(world, &size);
}

Link::Request Link::send(int to, Channel channel, const void *data,
                         size_t bytes) {
  Request request = nullptr;
  isend(data, static_cast<int>(bytes), byte, to, channel, world, &request);
  return request;
}

Link::Request Link::receive(int from, Channel channel, void *data,
                            size_t bytes) {
  Request request = nullptr;
  irecv(data, static_cast<int>(bytes), byte, from, channel, world, &request);
  return request;
}

/// A sleep is a small part of the time waited so far, and so delays little.
template <typename Test>
static void poll(bool maySleep, Test isDone) {
  using Clock = std::chrono::steady_clock;
  for (Clock::time_point start = Clock::now(); !isDone();) {
    Clock::duration waited = Clock::now() - start;
    if (maySleep && waited > 2ms)
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / 64, 2ms));
    else if (waited > 10us)
      std::this_thread::yield();
  }
}

void Link::wait(Request request) {
  // A long message travels in fragments, which both ends must keep moving.
  poll(/*maySleep=*/false, [&] {
    int isDone = 0;
    test(&request, &isDone, nullptr);
    return isDone;
  });
}

std::string Link::await(int from, Channel channel) {
  Status status = {};
  poll(/*maySleep=*/true, [&] {
    int hasCome = 0;
    iprobe(from, channel, world, &hasCome, &status);
    return hasCome;
  });
  int bytes = 0;
  getCount(&status, byte, &bytes);
  std::string message(bytes, '\0');
  wait(receive(from, channel, message.data(), message.size()));
  return message;
}
