/* Tells the loop when a process or a console is signalled. The system's thread pool does the
 * waiting. All of these calls belong to the loop's thread. */
#ifndef XUV_WIN_OBJECT_WAIT_H
#define XUV_WIN_OBJECT_WAIT_H

#include "loop/loop.h"
#include "win.h"

struct object_wait;

typedef void (*object_wait_cb)(struct object_wait *wait);

/* Closed when zeroed. */
struct object_wait {
  struct loop *loop;
  object_wait_cb signalled;
  PTP_CLEANUP_GROUP group;
  PTP_WAIT waiter;
  struct mail mail;
  atomic_bool is_queued;
};

/* Does nothing if it is open. */
int object_wait_open(struct loop *loop, struct object_wait *wait, object_wait_cb signalled);

/* Leads to one callback, in or after which it may be started again. */
void object_wait_start(struct object_wait *wait, HANDLE object);

/* No callback follows, and the wait may be freed or opened again. */
void object_wait_close(struct object_wait *wait);

#endif
