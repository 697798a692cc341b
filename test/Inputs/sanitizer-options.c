// libomp is not instrumented. It tells ThreadSanitizer of its barriers through
// Archer, which wants to see the same options.

#include <stdlib.h>

#if __has_feature(thread_sanitizer)
// NOLINTNEXTLINE(readability-identifier-naming, bugprone-reserved-identifier)
const char *__tsan_default_options(void) {
  return "ignore_noninstrumented_modules=1";
}

[[gnu::constructor]] static void askForArcher(void) {
  setenv("OMP_TOOL_LIBRARIES", "/usr/lib/llvm-22/lib/libarcher.so", 1);
  setenv("TSAN_OPTIONS", __tsan_default_options(), 1);
}
#endif
