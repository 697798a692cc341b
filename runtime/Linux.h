//===- Linux.h - The system, without its headers --------------------------===//

#ifndef NU_RUNTIME_LINUX_H
#define NU_RUNTIME_LINUX_H

// The runtime is linked into programs that may define their own `read` or
// `open`. So it takes few but ISO C's reserved names from the C library, and
// makes its own system calls, which also leave `errno` alone.
//
// The AArch64 code is compiled but has never been run.

#include <stddef.h>
#include <stdint.h>

char *getenv(const char *name);
void *malloc(size_t bytes);
void *calloc(size_t count, size_t bytes);
[[noreturn]] void abort(void);
[[noreturn]] void exit(int status);
void free(void *block);
int snprintf(char *buffer, size_t size, const char *format, ...);
char *strchr(const char *text, int character);
char *strrchr(const char *text, int character);
char *strstr(const char *text, const char *part);
size_t strspn(const char *text, const char *characters);
size_t strlen(const char *text);
int getpagesize(void);
int sched_getcpu(void);
int sigprocmask(int how, const void *signals, void *previous);
int *__errno_location(void);
#define errno (*__errno_location())

#if defined(__x86_64__)

enum {
  SysRead = 0,
  SysWrite = 1,
  SysClose = 3,
  SysYield = 24,
  SysMadvise = 28,
  SysGetPid = 39,
  SysSetLimit = 160,
  SysSetAffinity = 203,
  SysGetAffinity = 204,
  SysOpenAt = 257,
};

static inline long systemCall(long number, long a, long b, long c) {
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c)
                   : "rcx", "r11", "memory");
  return number;
}

/// The rounding and flush modes of a thread: SSE's without the exception
/// flags, and x87's, which parts of the math library consult.
static inline uint64_t getFloatModes(void) {
  uint16_t x87;
  __asm__ volatile("fnstcw %0" : "=m"(x87));
  return (uint64_t)x87 << 32 | (__builtin_ia32_stmxcsr() & ~0x3FU);
}

enum { RoundingModes = 0x6000, FlushModes = 0x8040 };

static inline void setFloatModes(uint64_t modes) {
  uint16_t x87 = modes >> 32;
  __asm__ volatile("fldcw %0" : : "m"(x87));
  __builtin_ia32_ldmxcsr((unsigned)modes);
}

#elif defined(__aarch64__)

enum {
  SysOpenAt = 56,
  SysClose = 57,
  SysRead = 63,
  SysWrite = 64,
  SysSetAffinity = 122,
  SysGetAffinity = 123,
  SysYield = 124,
  SysSetLimit = 164,
  SysGetPid = 172,
  SysMadvise = 233,
};

static inline long systemCall(long number, long a, long b, long c) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a,
                   x1 __asm__("x1") = b, x2 __asm__("x2") = c;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
  return x0;
}

enum { RoundingModes = 0xC00000, FlushModes = 0x1000000 };

static inline uint64_t getFloatModes(void) {
  return __builtin_arm_rsr64("fpcr");
}
static inline void setFloatModes(uint64_t modes) {
  __builtin_arm_wsr64("fpcr", modes);
}

#endif

enum { CacheLineBytes = 64, MaxCores = 4096 };

/// The state of a question that is asked only once.
typedef enum { Unknown, No, Yes } Answer;

static inline int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max(int64_t a, int64_t b) { return a > b ? a : b; }

static inline long getProcessId(void) { return systemCall(SysGetPid, 0, 0, 0); }

typedef struct {
  uint64_t words[MaxCores / 64];
} CoreSet;

/// The cores that a thread may run on; zero names the calling thread.
static inline CoreSet getAffinity(long thread) {
  CoreSet cores = {};
  systemCall(SysGetAffinity, thread, sizeof cores, (long)&cores);
  return cores;
}

static inline void setAffinity(const CoreSet *cores) {
  systemCall(SysSetAffinity, 0, sizeof *cores, (long)cores);
}

static inline int64_t countCores(const CoreSet *cores) {
  int64_t count = 0;
  for (int word = 0; word < MaxCores / 64; ++word)
    count += __builtin_popcountll(cores->words[word]);
  return count;
}

/// The system reads a limit, of 16 bytes, before it rejects its number.
static inline bool isReadable(const char *address) {
  enum { NoLimit = -1, Fault = -14 };
  return systemCall(SysSetLimit, NoLimit, (long)address & -16, 0) != Fault;
}

/// Whether all the bytes from `begin` up to `end` may be read, or written.
static inline bool canAccess(long begin, long end, bool isWrite) {
  // These fail where an access would fault, and before Linux 5.14.
  enum { PopulateRead = 22, PopulateWrite };
  long first = begin & -(long)getpagesize();
  return systemCall(SysMadvise, first, end - first,
                    isWrite ? PopulateWrite : PopulateRead) == 0;
}

/// Leaves the calling thread only the signals that its own work raises.
static inline void blockProcessSignals(void) {
  enum {
    Block = 0,
    Ill = 4,
    Trap,
    Abrt,
    Bus,
    Fpe,
    Segv = 11,
    Prof = 27,
    Sys = 31
  };
  uint64_t own = 1U << Ill | 1U << Trap | 1U << Abrt | 1U << Bus | 1U << Fpe |
                 1U << Segv | 1U << Prof | 1U << Sys;
  uint64_t signals[16] = {~(own >> 1)};
  sigprocmask(Block, signals, nullptr);
}

/// Reads the start of a file as a string, which is empty on failure.
static inline void readFile(const char *path, char *text, long size) {
  enum { CurrentFolder = -100, ReadOnlyCloseOnExec = 02000000 };
  long length = 0;
  long file =
      systemCall(SysOpenAt, CurrentFolder, (long)path, ReadOnlyCloseOnExec);
  if (file >= 0) {
    length = systemCall(SysRead, file, (long)text, size - 1);
    systemCall(SysClose, file, 0, 0);
  }
  text[max(length, 0)] = 0;
}

/// Prints a line, given as for `printf`.
#define SAY(...)                                                               \
  do {                                                                         \
    char said[512];                                                            \
    snprintf(said, sizeof said, "nu: " __VA_ARGS__);                           \
    systemCall(SysWrite, 2, (long)said, (long)strlen(said));                   \
    systemCall(SysWrite, 2, (long)"\n", 1);                                    \
  } while (false)

/// Prints an error, and ends the program.
#define FAIL(...)                                                              \
  do {                                                                         \
    SAY("error: " __VA_ARGS__);                                                \
    exit(1);                                                                   \
  } while (false)

/// The decimal number at the start of `text`; zero if there is none.
static inline int64_t parseNumber(const char *text) {
  int64_t number = 0;
  while (text && *text == ' ')
    ++text;
  for (; text && *text >= '0' && *text <= '9' && number < INT64_MAX / 16;
       ++text)
    number = number * 10 + (*text - '0');
  return number;
}

static inline int64_t getNumberFromEnvironment(const char *name) {
  return parseNumber(getenv(name));
}

#endif // NU_RUNTIME_LINUX_H
