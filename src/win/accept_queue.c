/* Offering a server's clients to the user. */
#include "accept_queue.h"

#include "loop/timer.h"

enum {
  RETRY_MS = 20
};

/* A callback that closes the server may free the queue. */
static void offer(struct accept_queue *queue) {
  uv_stream_t *server = queue->server;
  transport_operation_began(server);
  while (!handle_is_closing(server) && !queue->offered && !list_is_empty(&queue->clients)) {
    queue->offered = true;
    stream_on_connection(server);
  }
  transport_operation_ended(server);
}

static void deliver(struct loop *loop, struct mail *mail) {
  struct accept_queue *queue = CONTAINER_OF(mail, struct accept_queue, next_offer);
  (void)loop;
  queue->is_posted = false;
  offer(queue);
}

void accept_queue_init(struct accept_queue *queue, uv_stream_t *server) {
  *queue = (struct accept_queue){.server = server, .next_offer.deliver = deliver};
  list_init(&queue->clients);
  timer_init_internal(server->loop, &queue->retry);
}

void accept_queue_add(struct accept_queue *queue, struct list *client) {
  list_append(&queue->clients, client);
  offer(queue);
}

/* No callback may run inside uv_accept(), so the next client is offered by mail. */
struct list *accept_queue_take(struct accept_queue *queue) {
  if (!queue->offered)
    return NULL;
  queue->offered = false;
  struct list *client = list_take(&queue->clients);
  if (!queue->is_posted && !list_is_empty(&queue->clients)) {
    queue->is_posted = true;
    mail_post(handle_loop(queue->server), &queue->next_offer);
  }
  return client;
}

void accept_queue_retry_later(struct accept_queue *queue, int error, uv_timer_cb cb) {
  uv_stream_t *server = queue->server;
  loop_report_trouble(handle_loop(server), server, "cannot accept a connection", error);
  uv_timer_start(&queue->retry, cb, RETRY_MS, 0);
}

void accept_queue_stop(struct accept_queue *queue) {
  uv_timer_stop(&queue->retry);
  if (queue->is_posted)
    mail_withdraw(handle_loop(queue->server), &queue->next_offer);
}
