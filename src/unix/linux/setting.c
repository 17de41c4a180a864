/* The library's own environment variables, which a privileged program must not obey. */
#include "seam/os.h"

#include <stdlib.h>
#include <sys/auxv.h>

const char *os_setting(const char *name) {
  return getauxval(AT_SECURE) ? NULL : getenv(name);
}
