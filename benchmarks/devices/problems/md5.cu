// A thread for each message.

#include "../support/by-hand.cuh"
#include "md5.h"

__global__ void message(int count, const uint32_t *messages,
                        uint32_t *digests) {
  if (int i = GLOBAL_ID(x); i < count)
    digestBlock(messages + 16 * i, digests + 4 * i);
}

extern "C" void digestAll(int count, const uint32_t *blocks,
                          uint32_t *digests) {
  OnDevice<uint32_t> from(blocks, 16 * count), to(nullptr, 4 * count);
  launch(message, ::blocks(count, 256), 256, count, from, to);
  to.copyTo(digests);
}
