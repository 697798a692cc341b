//===- Session.cpp - The runtime's state, behind its lock -----------------===//

#include "Device/Session.h"

#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <pthread.h>

using namespace nurt;

static std::mutex mutex;
static State *state;
static thread_local bool isOpen;

/// A fork does not wait for the lock, which may be held for a driver's thread
/// that forks to run a linker.
static void enterChild() {
  new (&mutex) std::mutex;
  state->devices.markInherited();
}

Session::Session() : callerError(errno) {
  mutex.lock();
  isOpen = true;
  if (!state) {
    state = new State;
    pthread_atfork(nullptr, nullptr, enterChild);
  }
}

Session::~Session() {
  isOpen = false;
  mutex.unlock();
  errno = callerError;
}

State *Session::operator->() const { return state; }

bool Session::isOpenOnThisThread() { return isOpen; }

static void finishKernels() {
  if (isOpen)
    return;
  Session session;
  for (Mirror &mirror : session->memory.mirrors)
    if (!mirror.queue.getDevice().isInherited)
      mirror.queue.finish();
}

void nurt::waitAtExit() {
  [[maybe_unused]] static int registered = atexit(finishKernels);
  // A driver that is still compiling registers later handlers, which run
  // earlier. The exiting thread's own destructors come before them all.
  static thread_local struct Waiter {
    ~Waiter() { finishKernels(); }
  } waiter;
}
