/* Catching signals. The common code keeps the handles; the OS says when a signal arrives. */
#ifndef XUV_SEAM_SIGNALS_H
#define XUV_SEAM_SIGNALS_H

#include "base/base.h"

struct loop;

/* No system numbers its signals higher. */
#define LAST_SIGNAL 128

enum signal_action {
  SIGNAL_RESTORE, /* whatever the process did before it was caught */
  SIGNAL_CATCH,
  SIGNAL_CATCH_ONCE /* where the OS can, a default action returns as the signal arrives */
};

/* Called under signals_lock(). UV_EINVAL if there is no such signal, or it cannot be caught. A
 * signal that has been caught can be given any action. */
int signal_set_action(int signum, enum signal_action action);

/* Called on a loop's thread just before a signal's callback. It may run other callbacks. */
void signal_before_callback(struct loop *loop, int signum);

/* What the common code supplies */

/* Tells every handle of `signum`, and returns whether there was one. Safe on any thread and in a
 * signal handler. */
bool signal_announce(int signum);

/* Around a fork. The child forgets the signals that its parent has yet to deliver. */
void signals_lock(void);
void signals_unlock(void);
void signals_unlock_in_child(void);

#endif
