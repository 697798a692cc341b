#include <stdint.h>

void shift(int64_t n, float *first, float *second, float *kept);

enum { Count = 100003 };
static float both[Count], kept[Count];

int main(void) {
  shift(Count, both, both, kept);
  int wrong = 0;
  for (int i = 0; i < Count; i++)
    wrong |= both[i] != 2 || kept[i] != 2;
  return wrong;
}
