//===- CPreamble.h - What a file of C may start with ----------------------===//

#ifndef NU_LIB_TARGET_SOURCE_CPREAMBLE_H
#define NU_LIB_TARGET_SOURCE_CPREAMBLE_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::nu::source::c {

constexpr StringLiteral settings = R"(
#include <stdbool.h>
#include <stdint.h>

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off", "no-strict-aliasing", "no-trapping-math")
// The loops have their shape already.
#pragma GCC optimize("no-loop-interchange", "no-loop-unroll-and-jam", "no-predictive-commoning")
#pragma GCC optimize("no-thread-jumps", "no-tree-loop-distribute-patterns")
#else
#pragma STDC FP_CONTRACT OFF
#endif
#ifdef __clang__
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#endif
)";

constexpr StringLiteral threadNumbers = R"(
#ifdef _OPENMP
int omp_get_max_threads(void);
int omp_get_thread_num(void);
#else
#define omp_get_max_threads() 1
#define omp_get_thread_num() 0
#endif
)";

constexpr StringLiteral rounding = R"(
static inline bool rounds_to_nearest(void) {
  volatile float one = 1, tiny = 1e-30f;
  return one + tiny == one - tiny;
}
)";

constexpr StringLiteral prefetch = R"(
#ifdef __GNUC__
#define PREFETCH(cell, bytes) __builtin_prefetch((void *)((uintptr_t)(cell) + (bytes)))
#else
#define PREFETCH(cell, bytes) (void)(cell)
#endif
)";

constexpr StringLiteral rounded = R"(
// GCC fuses products that are added and subtracted in turn, whatever its flags.
#if defined(__GNUC__) && __GNUC__ >= 12
#define ROUNDED(product) __builtin_assoc_barrier(product)
#else
#define ROUNDED(product) (product)
#endif
)";

constexpr StringLiteral untypedPointers = R"(
// Unlike in their own headers, any pointer is `void *`, and a complex argument is its parts.
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wincompatible-library-redeclaration"
#pragma clang diagnostic ignored "-Wbuiltin-requires-header"
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
#endif
)";

} // namespace mlir::nu::source::c

#endif // NU_LIB_TARGET_SOURCE_CPREAMBLE_H
