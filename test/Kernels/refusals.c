// RUN: nu-cc -c %s -o %t.o -DSYNTAX -ferror-limit=0 -Xclang -verify=syntax
// RUN: nu-cc -c %s -o %t.o -DKERNELS -Xclang -verify=kernels
// RUN: nu-cc -c %s -o %t.o -DKERNELS -Xclang -verify=kernels -O2 --nu-target=cuda
// RUN: nu-cc -c %s -o %t.o -DHOST -Xclang -verify=host
// RUN: nu-cc -c %s -o %t.o -DNESTS -Xclang -verify=nests

#include <nu.h>
#include <stdio.h>

// clang-format off
#ifdef SYNTAX
// syntax-error@+1 {{'kernel' must stand before a function}}
#pragma nu kernel
int notFunction;
// syntax-error@+1 {{a kernel returns 'void'}}
#pragma nu kernel
int withResult(void);
// syntax-error@+1 {{'config' sets integers, 'float', 'double', 'bool' and 'const char *', not 'const int'}}
#pragma nu config("c")
const int constant = 1;
// syntax-error@+1 {{wrong arguments for 'config'; write 'config("name")'}}
#pragma nu config("a b")
int spaced;
// syntax-error@+1 {{the option 'n' is taken}}
#pragma nu config("n")
int first, second;
// syntax-error@+1 {{'local' must stand before the declaration of a local variable}}
#pragma nu local(global)
int global[4];

void plain(int *a);
struct Flags {
  int bit : 1;
};

void statements(int n, int *a, struct Flags *flags, unsigned char *small) {
// syntax-error@+1 {{'atomic' must stand before an update such as}}
#pragma nu atomic
  a[0] *= 2;
// syntax-error@+1 {{'atomic' must stand before an update such as}}
#pragma nu atomic
  a[0] = n - a[0];
// syntax-error@+1 {{'atomic' cannot update a bit-field}}
#pragma nu atomic
  flags->bit |= n;
// syntax-error@+1 {{'atomic' updates integers, 'float' and 'double', not 'int *'}}
#pragma nu atomic
  a++;
// syntax-error@+1 {{'atomic' computes in 'int', which may not hold this 'double'}}
#pragma nu atomic
  a[0] += 0.5;
// syntax-error@+1 {{'atomic' computes in 'unsigned char', which may not hold this 'int'}}
#pragma nu atomic
  *small = *small < n ? *small : n;
// syntax-error@+1 {{'plain' is no kernel}}
#pragma nu call(0, grid(n), group(1))
  plain(a);
// syntax-error@+1 {{wrong arguments for 'call'; write 'call(device, grid(...), group(...))'}}
#pragma nu call(0, grid(n, n, n, n), group(1))
  plain(a);
// syntax-error@+1 {{'team' must stand before a block}}
#pragma nu team(1, 1)
  plain(a);
// syntax-error@+1 {{'team' needs a line of its own}}
#pragma nu parallel team(1, 1)
  {}
// syntax-error@+1 {{'kernel' must stand before a function}}
#pragma nu kernel
  if (n) plain(a);

  int i;
#pragma nu team(n, 4)
  {
// syntax-error@+1 {{the declaration under this directive has no 'tile'}}
#pragma nu local(tile)
    int tiles[4];
// syntax-error@+1 {{work-group memory has no initialiser}}
#pragma nu local(zeros)
    int zeros[4] = {0};
// syntax-error@+1 {{'local' needs an array of constant size}}
#pragma nu local(sized)
    int sized[n];
    for (i = 0; i < n; ++i) // syntax-error {{all work-items share 'i'}}
// syntax-error@+1 {{'barrier' must stand among the statements of a block}}
#pragma nu barrier
      a[i] = 0;
    if (n)
      return; // syntax-error {{a work-item cannot jump out of its team's block}}
  }
}
#endif

#ifdef KERNELS
static int odd(int n);
static int even(int n) { return n == 0 || odd(n - 1); }
// kernels-error@+1 {{a kernel cannot call 'even' recursively}}
static int odd(int n) { return n != 0 && even(n - 1); }
#pragma nu kernel
void recurses(int *a) { *a = even(*a); }

// kernels-error@+1 {{a kernel cannot call 'printf', only <math.h> and the functions that its file defines}}
static void show(int n) { printf("%d\n", n); }
#pragma nu kernel
void prints(int *a) { // kernels-note {{called from here}}
  show(*a);           // kernels-note {{called from here}}
}

typedef struct { long count; int *data; } List;
void aliases(int *a, List now, const List *next) {
#pragma nu local(tile)
  int tile[6];
  int *middle = tile + 1;
// kernels-error@+1 {{'tile' is 'local', so a team cannot reach it through a pointer or a lambda from outside}}
#pragma nu team(1, 4)
  { tile[nu_local_id(0)] = 1; *a = *middle; }
#pragma nu team(1, 1)
  {
    while (--*a) {
      now.data[0] = 1;
      now = *next; // kernels-error {{a kernel cannot overwrite a record's pointer that it follows}}
    }
  }
}

int unknown(int);
void teams(int n, int *a, int **rows, int (*function)(int), long double *wide) {
#pragma nu team(n, 1)
  { *a = unknown(1); } // kernels-error {{a kernel cannot call 'unknown'}}
#pragma nu team(n, 1)
  { *a = function(1); } // kernels-error {{a kernel cannot call through a pointer}}
#pragma nu team(n, 1)
  { *rows[nu_global_id(0)] = 1; } // kernels-error {{a kernel cannot follow a pointer that it computes or picks from memory}}
#pragma nu team(n, 1)
  { *rows = a; } // kernels-error {{a kernel cannot store a pointer}}
#pragma nu team(n, 1)
  { *wide += 1; } // kernels-error {{a kernel cannot compute with the type}}
#pragma nu team(n, 1)
  {
    int own[2] = {1, 2};
    (n > 2 ? own : a)[n % 2] = 3; // kernels-error {{stays within private, work-group or global memory}}
    a[2] = own[n % 2];
  }
#pragma nu team(n, 1)
  {
    int large[5000];
    large[a[0]] = 1;
    a[1] = large[a[2]]; // kernels-error {{a work-item has at most 16 KB of private arrays}}
  }
#pragma nu team(n, 1)
  {
// kernels-error@+1 {{'parallel' cannot apply in a kernel or a team}}
#pragma nu parallel
    for (int i = 0; i < n; ++i)
      a[i] = 0;
  }
#pragma nu image(table)
  int table[4] = {1, 2, 3, n};
#pragma nu team(n, 1)
  { table[n] = 0; } // kernels-error {{a kernel cannot write to the image 'table'}}
// kernels-error@+1 {{a group has between 1 and 1024 work-items}}
#pragma nu team(n, 2048)
  { *a = 1; }
}
#endif

#ifdef HOST
#pragma nu kernel
void clear(int *a) { a[nu_global_id(0)] = 0; }

void host(int *a) {
  clear(a);                // host-error {{the call of a kernel needs '#pragma nu call}}
  a[nu_local_id(0)] = 1;   // host-error {{'nu_local_id' must be in a team, in a kernel, or in a function that one calls}}
// host-error@+1 {{a barrier must be in a team}}
#pragma nu globalbarrier
}
#endif

#ifdef NESTS
void nests(int n, const unsigned char *key, int *restrict count, int *restrict out) {
// nests-error@+2 {{cannot apply 'parallel'}}
#pragma nu parallel
  for (int i = 0; i < n; ++i) {
#pragma nu atomic
    count[key[i]]++; // nests-note {{which iteration (i=1) may read afterwards}}
    out[i] = count[0];
  }
// nests-error@+2 {{cannot apply 'nuwork(8)'}}
#pragma nu nuwork(8)
  for (int i = 0; i < n; ++i) {
#pragma nu atomic
    count[key[i]]++; // nests-note {{which iteration (i=1) may write afterwards}}
#pragma nu atomic
    count[key[i]] ^= 1;
  }
// nests-error@+2 {{cannot apply 'vectorize'}}
#pragma nu vectorize
  for (int i = 0; i < n; ++i)
#pragma nu atomic
    count[key[i]]++; // nests-note {{an atomic update has no vector form}}
// nests-error@+2 {{cannot apply 'expand(count)'}}
#pragma nu parallel expand(count)
  for (int i = 0; i < n; ++i)
#pragma nu atomic
    count[0]++; // nests-note {{this subscript}}
}
#endif
// clang-format on
