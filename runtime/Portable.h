//===- Portable.h - The system, for code that is written as source --------===//
//
// Source output has neither this runtime nor its system calls. With
// NU_PORTABLE, Rows.c takes these from the C library, and Nu then writes it out
// as it does the user's code.
//
//===----------------------------------------------------------------------===//

#ifndef NU_RUNTIME_PORTABLE_H
#define NU_RUNTIME_PORTABLE_H

#include "Runtime.h"

#include <stddef.h>

char *getenv(const char *name);
void *malloc(size_t bytes);
void free(void *block);
int getpagesize(void);
int madvise(void *address, size_t bytes, int advice);

#define __nu_scratch malloc
#define __nu_release free
#define getNumberFromEnvironment getenv

/// False on any system but Linux, from 5.14.
static inline bool canAccess(long begin, long end, bool isWrite) {
  enum { PopulateRead = 22 };
  long first = begin & -(long)getpagesize();
  return madvise((void *)first, end - first, PopulateRead + isWrite) == 0;
}

#endif // NU_RUNTIME_PORTABLE_H
