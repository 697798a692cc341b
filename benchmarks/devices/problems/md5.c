// The MD5 digests of a batch of messages of one block each. With several
// devices in NU_DEVICE, each takes a share.

#include "md5.h"
#include "../support/timing.h"

#include <stdlib.h>

void digestAll(int count, const uint32_t *blocks, uint32_t *digests);

#ifndef BY_HAND
void digestAll(int count, const uint32_t *blocks, uint32_t *digests) {
#pragma nu nuwork(256)
  for (int i = 0; i < count; i++)
    digestBlock(blocks + 16 * i, digests + 4 * i);
}
#endif

void benchmark(void) {
  int count = extent(1 << 22, 1001);
  uint32_t *blocks = (uint32_t *)randomBytes(64 * count);
  uint32_t *digests = (uint32_t *)randomBytes(16 * count);
  // The first message is empty, and its digest is known.
  for (int word = 0; word < 16; word++)
    blocks[word] = word ? 0 : 0x80;
  MEASURE(digestAll(count, blocks, digests), 0);
  if (digests[0] != 0xd98c1dd4 || digests[3] != 0x7e42f8ec)
    abort();
}
