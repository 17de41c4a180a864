/* The name of a pseudo-terminal's slave, for systems that may lack ptsname_r(). */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "proc/pty.h"
#include "unix.h"

int pty_slave_path(int master, char path[TERMINAL_PATH_SIZE]) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards ptsname()'s result */
  pthread_mutex_lock(&lock);
  const char *name = ptsname(master);
  if (name)
    (void)snprintf(path, TERMINAL_PATH_SIZE, "%s", name);
  pthread_mutex_unlock(&lock);
  return name ? 0 : UV_ENOTTY;
}
