// The MD5 digest of one padded block, as RFC 1321 defines it.

#ifndef NU_BENCHMARKS_DEVICES_PROBLEMS_MD5_H
#define NU_BENCHMARKS_DEVICES_PROBLEMS_MD5_H

#include <stdint.h>

#ifdef __CUDACC__
#define DEVICE __device__
#else
#define DEVICE
#endif

DEVICE static inline uint32_t turn(uint32_t sum, int bits) {
  return sum << bits | sum >> (32 - bits);
}

#define F(x, y, z) (((x) & (y)) | (~(x) & (z)))
#define G(x, y, z) (((x) & (z)) | ((y) & ~(z)))
#define H(x, y, z) ((x) ^ (y) ^ (z))
#define I(x, y, z) ((y) ^ ((x) | ~(z)))

/// Four steps, from step `first` of a round that takes word `start + stride *
/// step`.
#define STEPS(mix, first, start, stride, turns, p, q, r, s)                    \
  a = b + turn(a + mix(b, c, d) + block[((start) + (stride) * (first)) % 16] + \
                   (p),                                                        \
               (turns) >> 24);                                                 \
  d = a + turn(d + mix(a, b, c) +                                              \
                   block[((start) + (stride) * ((first) + 1)) % 16] + (q),     \
               (turns) >> 16 & 31);                                            \
  c = d + turn(c + mix(d, a, b) +                                              \
                   block[((start) + (stride) * ((first) + 2)) % 16] + (r),     \
               (turns) >> 8 & 31);                                             \
  b = c + turn(b + mix(c, d, a) +                                              \
                   block[((start) + (stride) * ((first) + 3)) % 16] + (s),     \
               (turns) & 31)

DEVICE static inline void digestBlock(const uint32_t *block, uint32_t *digest) {
  uint32_t a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476;
  STEPS(F, 0, 0, 1, 0x070c1116, 0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee);
  STEPS(F, 4, 0, 1, 0x070c1116, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501);
  STEPS(F, 8, 0, 1, 0x070c1116, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be);
  STEPS(F, 12, 0, 1, 0x070c1116, 0x6b901122, 0xfd987193, 0xa679438e,
        0x49b40821);
  STEPS(G, 0, 1, 5, 0x05090e14, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa);
  STEPS(G, 4, 1, 5, 0x05090e14, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8);
  STEPS(G, 8, 1, 5, 0x05090e14, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed);
  STEPS(G, 12, 1, 5, 0x05090e14, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9,
        0x8d2a4c8a);
  STEPS(H, 0, 5, 3, 0x040b1017, 0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c);
  STEPS(H, 4, 5, 3, 0x040b1017, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70);
  STEPS(H, 8, 5, 3, 0x040b1017, 0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05);
  STEPS(H, 12, 5, 3, 0x040b1017, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8,
        0xc4ac5665);
  STEPS(I, 0, 0, 7, 0x060a0f15, 0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039);
  STEPS(I, 4, 0, 7, 0x060a0f15, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1);
  STEPS(I, 8, 0, 7, 0x060a0f15, 0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1);
  STEPS(I, 12, 0, 7, 0x060a0f15, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
        0xeb86d391);
  digest[0] = a + 0x67452301;
  digest[1] = b + 0xefcdab89;
  digest[2] = c + 0x98badcfe;
  digest[3] = d + 0x10325476;
}

#endif // NU_BENCHMARKS_DEVICES_PROBLEMS_MD5_H
