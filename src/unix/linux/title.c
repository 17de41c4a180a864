/* Showing the process title. */
#include "system/system_unix.h"

#include <sys/prctl.h>

int os_title_set(const char *title) {
  int error = title_area_write(title);
  /* top and pgrep go by the thread's name, which is the title's first 15 bytes. */
  if (!error)
    prctl(PR_SET_NAME, title, 0UL, 0UL, 0UL);
  return error;
}
