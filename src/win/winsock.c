/* Starting Winsock. It is never stopped: the program's own sockets may rely on it. */
#include "win.h"

static BOOL CALLBACK start(INIT_ONCE *once, void *error, void **context) {
  (void)once;
  (void)context;
  WSADATA details;
  *(int *)error = WSAStartup(MAKEWORD(2, 2), &details);
  return *(int *)error == 0;
}

int winsock_start(void) {
  static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
  int error = 0;
  /* After a failure the next caller tries again. */
  InitOnceExecuteOnce(&once, start, &error, NULL);
  return uv_translate_sys_error(error);
}
