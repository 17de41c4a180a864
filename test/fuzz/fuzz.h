/* What fuzz targets share. */
#ifndef TEST_FUZZ_H
#define TEST_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each target defines this, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A property that must hold for every input. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

static inline _Noreturn void fuzz_fail(const char *file, int line, const char *condition) {
  (void)fprintf(stderr, "%s:%d: %s is false\n", file, line, condition);
  abort();
}

/* Zeroed, and no larger than asked, so that the sanitizer sees an overrun. The caller frees it. */
static inline void *fuzz_allocate(size_t size) {
  void *block = calloc(size ? size : 1, 1);
  REQUIRE(block);
  return block;
}

/* The input with a terminator. The caller frees it. */
static inline char *fuzz_string(const uint8_t *data, size_t size) {
  return memcpy(fuzz_allocate(size + 1), data, size);
}

#endif
