/* The process's title and settings. */
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include "seam/os.h"
#include "system/system_unix.h"

int os_title_set(const char *title) {
  int error = title_area_write(title);
  /* top and pgrep go by the thread's name, which is the title's first 15 bytes. */
  if (!error)
    prctl(PR_SET_NAME, title, 0UL, 0UL, 0UL);
  return error;
}

/* A privileged program must ignore the library's own environment variables. */
const char *os_setting(const char *name) {
  return getauxval(AT_SECURE) ? NULL : getenv(name);
}
