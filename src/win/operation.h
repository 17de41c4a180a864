/* Overlapped operations. Each that is begun completes exactly once, in the loop's I/O phase, even
 * if it is cancelled or its handle closed. Until then it must stay in place.
 *
 *   if (operation_begin(loop, &read, on_read, route))
 *     operation_issued(&read, ReadFile(file, bytes, size, NULL, &read.overlapped)); */
#ifndef XUV_WIN_OPERATION_H
#define XUV_WIN_OPERATION_H

#include "loop/loop.h"
#include "win.h"

/* How the completions of a handle reach the loop. */
enum route {
  ROUTE_UNKNOWN,
  ROUTE_PORT,
  ROUTE_EVENT, /* it belongs to another port, as a shared socket does */
};

/* `status` and `size` are set, and the operation may be begun again. */
typedef void (*operation_cb)(struct operation *operation);

/* Sends the completions of `handle`, which is open for overlapped I/O, to this poller. */
int poller_attach(struct poller *poller, HANDLE handle);

/* Decides `*route` for `handle`, unless that has been done, and returns it. */
enum route io_route(struct loop *loop, HANDLE handle, enum route *route);

/* Readies `overlapped`. If this returns false, make no call: it will complete with the error. */
bool operation_begin(struct loop *loop, struct operation *operation, operation_cb complete,
                     enum route route);

/* Comes straight after the call, with whether that succeeded at once. Reads GetLastError(). */
void operation_issued(struct operation *operation, bool succeeded);

/* For a call that will most likely finish at once. It signals `event`, and no port gets its
 * completion. */
OVERLAPPED overlapped_for_event(HANDLE event);

/* Begins an operation whose `overlapped`, from overlapped_for_event(), the OS turned out to keep.
 * It takes over the event, unless it returns false with GetLastError() telling why. */
bool operation_adopt(struct loop *loop, struct operation *operation, operation_cb complete);

/* Completes a begun operation that the OS does not have, such as a blocking call on a thread of
 * ours. Any thread may call it. */
void operation_finish(struct operation *operation, int status, size_t size);

/* Does nothing unless it is pending. It then most likely completes with UV_ECANCELED. */
void operation_cancel(struct operation *operation, HANDLE handle);

#endif
