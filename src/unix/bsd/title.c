/* Showing the process title. */
#include "system/system_unix.h"

#include <stdlib.h>
#include <unistd.h>

enum {
  /* setproctitle cuts at 2 KiB, which includes the program's name. */
  LONGEST_TITLE = 2048 - 256 - sizeof ": "
};

int os_title_set(const char *title) {
  if (!title_area_is_claimed() || strlen(title) > LONGEST_TITLE)
    return UV_ENOBUFS;
  setproctitle("%s", title);
  return 0;
}
