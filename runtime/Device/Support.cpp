//===- Support.cpp - Messages and shared libraries ------------------------===//

#include "Device/Support.h"

#include <cstdarg>
#include <cstdio>
#include <dlfcn.h>
#include <unistd.h>

using namespace nurt;

[[gnu::format(printf, 1, 0)]] static std::string formatList(const char *pattern,
                                                            va_list values) {
  va_list copy;
  va_copy(copy, values);
  std::string text(vsnprintf(nullptr, 0, pattern, copy), '\0');
  va_end(copy);
  vsnprintf(text.data(), text.size() + 1, pattern, values);
  return text;
}

std::string nurt::format(const char *pattern, ...) {
  va_list values;
  va_start(values, pattern);
  std::string text = formatList(pattern, values);
  va_end(values);
  return text;
}

static char failureOrigin[32];

void nurt::setFailureOrigin(const std::string &origin) {
  origin.copy(failureOrigin, sizeof failureOrigin - 1);
}

void nurt::fail(const char *pattern, ...) {
  va_list values;
  va_start(values, pattern);
  std::string text = formatList(pattern, values);
  va_end(values);
  // A thread that holds the stream may be waiting for the runtime.
  if (ftrylockfile(stdout) == 0)
    fflush(stdout);
  dprintf(STDERR_FILENO, "nu: error: %s%s\n", failureOrigin, text.c_str());
  _exit(1);
}

Library::Library(std::initializer_list<const char *> names) {
  for (const char *candidate : names) {
    // Drivers bring their own LLVM, which must not meet another.
    if ((handle = dlopen(candidate, RTLD_NOW | RTLD_LOCAL))) {
      name = candidate;
      problem.clear();
      return;
    }
    const char *reason = dlerror();
    if (problem.empty())
      problem = format("no driver (%s)", reason);
  }
}

void *Library::lookUp(const char *symbol) {
  void *address = handle ? dlsym(handle, symbol) : nullptr;
  if (!address && problem.empty())
    problem = format("%s is too old: it lacks %s", name, symbol);
  return address;
}
