/* The pattern. Its period is prime, so that bytes lost or repeated in round numbers show. */
#include "bytes.h"

#include <stdint.h>
#include <string.h>

enum {
  PERIOD = 8191
};

char *bytes_at(size_t offset) {
  static char pattern[PERIOD + LONGEST_PART];
  static bool made;
  for (size_t i = 0; !made && i < sizeof pattern; i++)
    pattern[i] = (char)((uint32_t)(i % PERIOD) * 2654435761U >> 24);
  made = true;
  return pattern + offset % PERIOD;
}

bool bytes_match(const char *bytes, size_t size, size_t offset) {
  return size <= LONGEST_PART && memcmp(bytes, bytes_at(offset), size) == 0;
}
