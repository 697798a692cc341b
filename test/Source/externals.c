// Another file's variables keep their size and their value.

// RUN: gcc -DOTHER -c %s -o %t.o
// RUN: %through-source -O2 %s %t.o -o %t && %t
// RUN: env EMIT=fortran LEVEL=-O3 %through-source -O2 %s %t.o -o %t && %t

struct List {
  int count;
  int items[];
};

#ifdef OTHER
struct List primes = {5, {2, 3, 5, 7, 11}};
short weights[] = {1, 10, 100, 1000, 10000};
__attribute__((weak)) long fallback = 9;
#else
extern struct List primes;
extern short weights[];
extern long fallback;
extern char **environ;

int main(void) {
  int sum = 0;
  for (int i = 0; i < primes.count; i++)
    sum += primes.items[i] * weights[i];
  return sum != 117532 || fallback != 9 || !environ;
}
#endif
