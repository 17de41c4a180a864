/* Showing the process title. */
#include "system/system_unix.h"

int os_title_set(const char *title) {
  return title_area_write(title);
}
