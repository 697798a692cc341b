// `inline` with names stands before any statement, and follows the callees.
//
// RUN: clang++-22 %s -o %t.clang && %t.clang > %t.expected
// RUN: nu-c++ -Werror -pedantic -std=c++20 %s -o %t && %t | diff %t.expected -
// RUN: nu-c++ -O2 %s -o %t && %t | diff %t.expected -
// RUN: nu-c++ -S -emit-llvm %s -o - | FileCheck %s
// RUN: nu-c++ -DRECURSIVE -Xclang -verify=recursive -c %s -o %t.o
// RUN: nu-c++ -DMISSPELT -Xclang -verify=misspelt -c %s -o %t.o
// RUN: nu-c++ -DABSENT -Xclang -verify=absent -c %s -o %t.o
// RUN: nu-c++ -DSYNTAX -Xclang -verify=syntax -c %s -o %t.o

#include <cstdio>

namespace shapes {
[[gnu::noinline]] int square(int x) { return x * x; }
struct Box {
  int side;
  [[nodiscard]] int volume() const { return square(side) * side; }
};
} // namespace shapes

template <typename T>
static T checked(T x) {
  if (x > 100)
    throw T(x);
  return x;
}

// CHECK-LABEL: define {{.*}}declaration
// CHECK-NOT: call {{.*}}{{volume|square}}
// CHECK: call {{.*}}square
// CHECK-NOT: call
// CHECK: ret i32
int declaration(int x) {
#pragma nu inline(Box::volume, shapes::square)
  int first = shapes::Box{x}.volume(), second = shapes::square(first);
  return second + shapes::square(x);
}

// CHECK-LABEL: define {{.*}}leaves
// CHECK-NOT: {{call|invoke}} {{.*}}{{checked|square}}
// CHECK: ret i32
int leaves(int limit) {
  int sum = 0;
  try {
    for (int i = 0;; i++)
#pragma nu inline(checked) inline(square)
    {
      sum += checked(shapes::square(i));
      if (i == limit)
        break;
    }
  } catch (int thrown) {
    sum -= thrown;
  }
  return sum;
}

void directed(int *a) {
#pragma nu unroll(2) inline(square)
  for (int i = 0; i < 9; i++)
    a[i] = shapes::square(i);
}

#ifdef RECURSIVE
int even(int n);
int odd(int n) { return n && even(n - 1); }
// recursive-note@+1 {{it is called here}}
int even(int n) { return !n || odd(n - 1); }
int parity(int n) {
// recursive-error@+1 {{cannot inline 'odd': it calls itself}}
#pragma nu inline(odd, even)
  return odd(n);
}
#elif defined(MISSPELT)
int misspelt(int n) {
// misspelt-error@+1 {{cannot inline 'sqare': neither the code under}}
#pragma nu inline(sqare)
  return shapes::square(n);
}
#elif defined(ABSENT)
int elsewhere(int n);
int absent(int n) {
// absent-error@+1 {{cannot inline 'elsewhere': it has no body in this file}}
#pragma nu inline(elsewhere)
  return elsewhere(n); // absent-note {{it is called here}}
}
#elif defined(SYNTAX)
void syntax() {
// syntax-error@+1 {{'inline' takes the names of functions}}
#pragma nu inline(3)
  syntax();
// syntax-error@+1 {{'inline' must stand before}}
#pragma nu inline(syntax)
}
// syntax-error@+1 {{'inline' must stand before}}
#pragma nu inline(syntax)
int stray;
#endif

int main() {
  int a[9];
  directed(a);
  std::printf("%d %d %d %d\n", declaration(3), leaves(4), leaves(50), a[8]);
}
