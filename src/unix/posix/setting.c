/* The library's own environment variables, which a privileged program must not obey. */
#include "seam/os.h"

#include <stdlib.h>
#include <unistd.h>

const char *os_setting(const char *name) {
  return issetugid() ? NULL : getenv(name);
}
