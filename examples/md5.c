// The MD5 digests of a batch of messages, shared among all devices.
//
//   nu-cc -O2 --nu-target=opencl,cpu md5.c -lm -o md5 && ./md5 --messages=1000

#include <math.h>
#include <nu.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#pragma nu config("messages")
static int count = 100000;

typedef struct {
  uint32_t length;
  unsigned char bytes[124];
} Message;

typedef struct {
  uint32_t a, b, c, d;
} Digest;

#pragma nu image(sines)
static uint32_t sines[64];
static const int shifts[4][4] = {
    {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};

/// Four bytes of the message, which a one bit and then zeros follow.
static uint32_t readWord(const Message *message, uint32_t first) {
  uint32_t word = 0;
  for (uint32_t at = first; at < first + 4; at++) {
    if (at == message->length)
      return word | 0x80U << 8 * (at - first);
    if (at > message->length || at >= sizeof message->bytes)
      break;
    word |= (uint32_t)message->bytes[at] << 8 * (at - first);
  }
  return word;
}

static Digest mix(Digest before, const uint32_t words[16]) {
  Digest s = before;
  for (int step = 0; step < 64; step++) {
    uint32_t bits[4] = {(s.b & s.c) | (~s.b & s.d), (s.d & s.b) | (~s.d & s.c),
                        s.b ^ s.c ^ s.d, s.c ^ (s.b | ~s.d)};
    int word[4] = {step, 5 * step + 1, 3 * step + 5, 7 * step};
    int round = step / 16, shift = shifts[round][step % 4];
    uint32_t sum = s.a + bits[round] + sines[step] + words[word[round] % 16];
    s = (Digest){s.d, s.b + (sum << shift | sum >> (32 - shift)), s.b, s.c};
  }
  return (Digest){before.a + s.a, before.b + s.b, before.c + s.c,
                  before.d + s.d};
}

#pragma nu kernel
static void hash(const Message *messages, Digest *digests) {
  const Message *message = &messages[nu_global_id(0)];
  Digest digest = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  uint32_t blocks = (message->length + 8) / 64 + 1;
  for (uint32_t block = 0; block < blocks; block++) {
    uint32_t words[16];
    for (int k = 0; k < 16; k++)
      words[k] = readWord(message, 64 * block + 4 * k);
    if (block == blocks - 1)
      words[14] = 8 * message->length;
    digest = mix(digest, words);
  }
  digests[nu_global_id(0)] = digest;
}

int main(void) {
  for (int step = 0; step < 64; step++)
    sines[step] = (uint32_t)ldexp(fabs(sin(step + 1)), 32);
  // Message i is the number i, right-aligned in i % 120 columns.
  Message *messages = calloc(count, sizeof *messages);
  Digest *digests = calloc(count, sizeof *digests);
  for (int i = 0; i < count; i++)
    messages[i].length = snprintf((char *)messages[i].bytes,
                                  sizeof messages->bytes, "%*d", i % 120, i);

  // A launch does not wait, so the devices work side by side.
  int devices = nu_device_count() > 0 ? nu_device_count() : 1;
  for (int device = 0; device < devices; device++) {
    long first = (long)count * device / devices,
         end = (long)count * (device + 1) / devices;
#pragma nu call(device, grid(end - first), group(64))
    hash(messages + first, digests + first);
  }

  for (int i = 0; i < count; i++)
    printf("%08x%08x%08x%08x\n", __builtin_bswap32(digests[i].a),
           __builtin_bswap32(digests[i].b), __builtin_bswap32(digests[i].c),
           __builtin_bswap32(digests[i].d));
  free(messages);
  free(digests);
}
