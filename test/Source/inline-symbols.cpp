// An inline function or constant has one address in all files.

// RUN: clang++-22 -O2 -DOTHER -c %s -o %t.o
// RUN: %through-source -O2 -DCONSTANT -DFUNCTION %s %t.o -o %t && %t

// Fortran cannot say so, but may copy what is only read or called.
// RUN: env EMIT=fortran %through-source -O2 %s %t.o -o %t && %t
// RUN: not nu-c++ -O2 --emit=fortran -DCONSTANT %s 2>&1 | FileCheck %s --check-prefix=CONSTANT
// RUN: not nu-c++ -O2 --emit=fortran -DFUNCTION %s 2>&1 | FileCheck %s --check-prefix=FUNCTION

inline constexpr int squares[] = {0, 1, 4, 9};
inline int twice(int number) { return 2 * number; }

bool isSquares(const int *table);
bool isTwice(int (*function)(int));

#ifdef OTHER
bool isSquares(const int *table) { return table == squares; }
bool isTwice(int (*function)(int)) { return function == twice; }
#else
int main(int argc, char **) {
  bool isRight = twice(squares[argc + 1]) == 8;
#ifdef CONSTANT
  // CONSTANT: inline-symbols.cpp:[[@LINE+1]]:{{.*}} all files must share '{{.*}}squares'
  isRight &= isSquares(squares);
#endif
#ifdef FUNCTION
  // FUNCTION: inline-symbols.cpp:[[@LINE+1]]:{{.*}} all files must share 'twice'
  isRight &= isTwice(twice);
#endif
  return !isRight;
}
#endif
