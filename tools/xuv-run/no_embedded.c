/* --embedded where it cannot switch a program. One on a shared libuv runs as without it. */

#include "xuv-run.h"

struct image embedded_dynamic_names(const struct image *program) {
  return (struct image){program->bytes, 0};
}

void embedded_prepare(const char *program) {
  if (program != NULL)
    fail(EXIT_CANNOT_RUN,
         "%s has libuv compiled in, and --embedded works only on Linux on x86-64 and arm64; "
         "use a build that links libuv as a shared library",
         program);
}
