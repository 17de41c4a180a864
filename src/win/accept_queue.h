/* What a TCP listener and a pipe server share: the clients that have connected, which are offered
 * to the user one at a time, and the pause after a failure. */
#ifndef XUV_WIN_ACCEPT_QUEUE_H
#define XUV_WIN_ACCEPT_QUEUE_H

#include "transport.h"

struct accept_queue {
  uv_stream_t *server;
  struct list clients;
  bool offered; /* the user has been told of the first */
  bool is_posted;
  struct mail next_offer;
  uv_timer_t retry;
};

void accept_queue_init(struct accept_queue *queue, uv_stream_t *server);

/* From the completion of an operation of the server. It may run the connection callback. */
void accept_queue_add(struct accept_queue *queue, struct list *client);

/* Removes the client that has been offered, or returns NULL. */
struct list *accept_queue_take(struct accept_queue *queue);

/* Reports `error` to the loop's diagnostics, and soon calls `cb` with `queue->retry`. */
void accept_queue_retry_later(struct accept_queue *queue, int error, uv_timer_cb cb);

/* The server is closing. No callback follows, and the clients are the caller's to close. */
void accept_queue_stop(struct accept_queue *queue);

#endif
