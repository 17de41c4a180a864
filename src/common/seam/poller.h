/* The poller: where a loop waits for the OS. A back end (epoll, kqueue, event ports, IOCP) only
 * reports. It never calls user code, keeps time or retries.
 *
 * platform.h defines `struct poller`, `struct poller_event`, `struct io` and POLLER_BATCH. */
#ifndef XUV_SEAM_POLLER_H
#define XUV_SEAM_POLLER_H

#include "base/base.h"
#include "platform.h"

struct loop;

#define POLLER_FOREVER UINT64_MAX

/* `poller` starts zeroed. On failure nothing stays open. */
int poller_open(struct poller *poller);
void poller_close(struct poller *poller);

/* Replaces the kernel's object with an empty one and leaves the old one undisturbed, since after
 * a fork it is the parent's. */
int poller_reopen(struct poller *poller);

/* A descriptor that is readable while poller_wait() would not block, or -1. */
int poller_fd(const struct poller *poller);

/* Ends the current or else the next wait. Any thread and any signal handler may call it, and it
 * keeps errno. Wake-ups coalesce. */
void poller_wake(struct poller *poller);

/* Waits up to `timeout` ns, rounded up to what the OS can express, and stores up to POLLER_BATCH
 * events. Returns their number. It is 0 after a timeout, a wake-up or a signal, and so says
 * nothing of how much time has passed. */
unsigned poller_wait(struct poller *poller, uint64_t timeout, struct poller_event *events);

/* Above the back ends, each OS family routes events to their owners through `loop->io`. */

void io_open(struct loop *loop);
void io_close(struct loop *loop);

/* Reopens the poller and registers everything with it again. */
int io_reopen(struct loop *loop);

/* Keeps `signum` blocked during waits, or gives UV_ENOSYS. */
int io_block_signal(struct loop *loop, int signum);

/* Hands each event to its owner, and returns how many still had one. If none had, the loop goes
 * on waiting. */
unsigned io_deliver(struct loop *loop, const struct poller_event *events, unsigned count);

#endif
