/* Showing the process title. */
#include "system/system_unix.h"

#include <pthread.h>

int os_title_set(const char *title) {
  int error = title_area_write(title);
  /* Debuggers and profilers go by the thread's name, if the title is short enough to be one. */
  if (!error)
    pthread_setname_np(title);
  return error;
}
