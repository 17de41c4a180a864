/* Seeded choices for model tests. */
#ifndef TEST_RANDOM_H
#define TEST_RANDOM_H

#include <stdint.h>

/** A number below `limit`. */
static inline unsigned random_below(uint64_t *state, unsigned limit) {
  *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (unsigned)(*state >> 33) % limit;
}

#endif
