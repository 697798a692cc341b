// Globals start with the same bits, however large, odd or entangled.

// RUN: %through-source -O2 %s -o %t && %t
// RUN: env EMIT=fortran %through-source -O2 %s -o %t && %t

#include <limits.h>
#include <string.h>

struct Ring {
  const struct Ring *next;
  long number;
};
static const struct Ring second, first = {&second, 1}, second = {&first, 2};

static struct {
  double weight;
  short low, high;
} range = {0.5, 3, 4};
static short *const ends[] = {&range.low, &range.high};

char text[70000] = "start";
int sparse[200000] = {INT_MIN, -2, [600] = 6};
double oddReals[] = {-__builtin_nan(""), __builtin_nan("0x77"), 1};
float oddSingles[] = {__builtin_nansf("5")};

static unsigned long getBits(const void *real, size_t bytes) {
  unsigned long bits = 0;
  memcpy(&bits, real, bytes);
  return bits;
}

int main(int argc, char **argv) {
  const struct Ring *ring = &first;
  for (int i = 0; i < 3 * argc; i++)
    ring = ring->next;
  oddReals[2] = __builtin_nan("0x99");
  return ring->number != 2 || *ends[argc] != 4 || text[argc] != 't' ||
         text[69999] != 0 || sparse[0] != INT_MIN || sparse[argc] != -2 ||
         sparse[600] != 6 || sparse[199999] != 0 ||
         getBits(&oddReals[0], 8) != 0xfff8000000000000 ||
         getBits(&oddReals[1], 8) != 0x7ff8000000000077 ||
         getBits(&oddReals[2], 8) != 0x7ff8000000000099 ||
         getBits(oddSingles, 4) != 0x7f800005;
}
