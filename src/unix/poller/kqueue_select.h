/* On macOS only select() can wait for /dev/tty, for the end of a FIFO and for some other kqueues,
 * so a thread does that on a kqueue's behalf.
 *
 * An event ends the watch. It reaches the kqueue as an EVFILT_USER whose `ident` is the descriptor
 * and whose `udata` holds the IO_* events. */
#ifndef XUV_UNIX_POLLER_KQUEUE_SELECT_H
#define XUV_UNIX_POLLER_KQUEUE_SELECT_H

#include "poller/backend.h"

/* Starts the thread on first use. Only IO_READ and IO_WRITE are ever reported as wanted. */
int selector_watch(struct poller *poller, int fd, unsigned events);

/* The other two do nothing if there is no thread. This one also withdraws an unread event, and
 * says whether the thread had the descriptor. */
bool selector_forget(struct poller *poller, int fd);
void selector_close(struct poller *poller);

#endif
