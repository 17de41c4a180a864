/* Where the environment is. */
#include "system/system_unix.h"

/* NOLINTNEXTLINE(readability-redundant-declaration): only some systems' headers declare it. */
extern char **environ;

char **environment_entries(void) {
  return environ;
}
