//===- Handles.cpp - Handles and errors -----------------------------------===//

#include "Handles.h"

#include <atomic>

using namespace mlir::nu;

static thread_local std::string lastError;

NuStatus capi::fail(NuStatus status, const llvm::Twine &message) {
  lastError = message.str();
  return status;
}

NuStatus capi::failOnHandle(llvm::StringRef kind) {
  return fail(NuBadHandle, "this handle is not that of a living " + kind);
}

NuStatus capi::failOnNull(llvm::StringRef function) {
  return fail(NuBadArgument, function + " was given a null pointer");
}

uint64_t capi::createId() {
  // Small numbers are the likeliest to be invented.
  static std::atomic<uint64_t> next = uint64_t{0x4e75} << 48;
  return next++;
}

const char *nuGetLastError() { return lastError.c_str(); }
