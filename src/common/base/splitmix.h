/* The SplitMix64 generator, whose output is well mixed even for seeds as alike as 1 and 2. */
#ifndef XUV_BASE_SPLITMIX_H
#define XUV_BASE_SPLITMIX_H

#include <stdint.h>

/* A bijection that spreads each bit over all. */
static inline uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

static inline uint64_t splitmix_next(uint64_t *state) {
  return scramble(*state += UINT64_C(0x9e3779b97f4a7c15));
}

#endif
