/* Keeps SIGPIPE from a thread during calls that have no MSG_NOSIGNAL, such as sendfile(). */
#ifndef XUV_UNIX_SIGPIPE_H
#define XUV_UNIX_SIGPIPE_H

#include <stdbool.h>

struct sigpipe_guard {
  bool was_blocked;
  bool was_pending;
};

void sigpipe_hold(struct sigpipe_guard *guard);

/* Discards the signal if the calls raised it, which needs one that `failed` or was short. */
void sigpipe_release(const struct sigpipe_guard *guard, bool failed);

#endif
