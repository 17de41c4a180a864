/* One endless pattern, of which every stream and datagram carries a part. For one thread. */
#ifndef MODEL_BYTES_H
#define MODEL_BYTES_H

#include <stdbool.h>
#include <stddef.h>

enum {
  LONGEST_PART = 32 * 1024
};

/* The next LONGEST_PART bytes from `offset`, which must not be changed. */
char *bytes_at(size_t offset);
bool bytes_match(const char *bytes, size_t size, size_t offset);

#endif
