// Variables keep their alignment. Fortran can only keep a small one.

// RUN: gcc -DOTHER -c %s -o %t.o
// RUN: %through-source -O2 -DBYTES=1024 %s %t.o -o %t && %t
// RUN: env EMIT=fortran %through-source -O2 -DBYTES=8 %s %t.o -o %t && %t

#ifndef BYTES
#define BYTES 8
#endif

int misses(void *cells, unsigned long bytes);

#ifdef OTHER
int misses(void *cells, unsigned long bytes) {
  return (unsigned long)cells % bytes != 0;
}
#else
_Alignas(BYTES) char before[3] = {1}, after[3] = {2};
// Nothing can tell where this one lies, so Fortran takes it too.
static _Alignas(64) int unseen[4];

int main(int argc, char **argv) {
  _Alignas(BYTES) char one[3] = {1}, two[3] = {2};
  _Alignas(512) char sized[argc];
  sized[0] = 0;
  return misses(before, BYTES) || misses(after, BYTES) || misses(one, BYTES) ||
         misses(two, BYTES) || misses(sized, 512) || unseen[argc]++;
}
#endif
