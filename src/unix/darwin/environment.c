/* Where the environment is. A shared library cannot name `environ` here. */
#include "system/system_unix.h"

#include <crt_externs.h>

char **environment_entries(void) {
  return *_NSGetEnviron();
}
