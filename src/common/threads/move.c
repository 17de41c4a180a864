/* Moving a handle to another loop. To its old loop that is a close which keeps the OS object: the
 * handle waits until no callback and no operation points to it, and then travels as mail. */
#include "io/attachment.h"
#include "io/udp.h"
#include "seam/hand_over.h"

struct move {
  void *data;
  uv_handle_t *handle;
  xuv_move_cb callback;
  struct loop *to;
  const struct handle_kind *kind;
  union {
    struct deferred departure;
    struct mail mail;
  };
};
OVERLAY(move, xuv_move_t)

/* Arriving */

static int open_stream(uv_stream_t *handle) {
  if (handle->type == UV_TCP && !handle_loop(handle)->provider)
    handle_loop(handle)->provider = provider_preferred(handle_loop(handle));
  hand_over_stream_arrive(handle);
  attachments_notify(stream_of(handle), STREAM_ARRIVED, 0);
  return 0;
}

static int open_udp(uv_udp_t *handle) {
  uv_os_sock_t socket;
  int error = udp_socket(udp_of(handle), &socket);
  if (!error)
    error = readiness_udp_open(handle, socket, SOCKET_OURS);
  if (error) {
    readiness_udp_close(handle);
    handle_clear(handle, UDP_BOUND | UDP_CONNECTED);
  }
  return error;
}

static void arrive(struct loop *loop, struct mail *mail) {
  struct move *move = CONTAINER_OF(mail, struct move, mail);
  uv_handle_t *handle = move->handle;
  unsigned flags = handle->flags & ~(unsigned)(HANDLE_CLOSING | HANDLE_MOVING);
  atomic_fetch_sub(&loop->posts, 1);
  handle_init(loop->public, handle, move->kind);
  handle->flags = flags;
  int status =
      handle->type == UV_UDP ? open_udp((uv_udp_t *)handle) : open_stream((uv_stream_t *)handle);
  DISPATCH(loop, "move", move->callback, (xuv_move_t *)move, status);
}

/* Leaving */

static void depart(struct deferred *departure) {
  struct move *move = CONTAINER_OF(departure, struct move, departure);
  handle_abandon(move->handle);
  move->mail.deliver = arrive;
  mail_send(move->to, &move->mail);
}

static int stop_stream(struct stream *stream) {
  if (stream->writes.first || stream->shutdown || stream_is_connecting(stream))
    return UV_EBUSY;
  if (stream->role != ROLE_OPEN || !stream_has_descriptor(stream))
    return UV_ENOTCONN;
  for (const struct attachment *each = stream->attachments; each; each = each->next)
    if (!each->may_move)
      return UV_EBUSY;
  int error = hand_over_stream_leave(stream_public(stream));
  if (error)
    return error;
  handle_set(stream, HANDLE_CLOSING);
  uv_read_stop(stream_public(stream));
  deferred_cancel(&stream->deferred);
  if (stream->writing == WRITE_CORKED || stream->writing == WRITE_WAITING)
    stream->writing = WRITE_READY; /* the writes that it waited with were cancelled */
  attachments_notify(stream, STREAM_LEAVING, 0);
  return 0;
}

/* Stopping a receiver of batches, from its callback, would drop the rest of a batch. */
static int stop_udp(struct udp *udp) {
  uv_os_sock_t socket;
  bool receives_batches = udp->recv_cb && !udp->receiver && handle_has(udp, UDP_BATCHED);
  if (udp->send_queue_count > 0 || receives_batches)
    return UV_EBUSY;
  if (udp_socket(udp, &socket) != 0)
    return UV_ENOTCONN;
  handle_clear(udp, UDP_BACKLOGGED | UDP_SEND_BLOCKED);
  uv_udp_recv_stop((uv_udp_t *)udp);
  deferred_cancel(&udp->deferred);
  hand_over_udp_leave((uv_udp_t *)udp);
  return 0;
}

static int stop(uv_handle_t *handle, const struct loop *to) {
  if ((handle->type != UV_TCP && handle->type != UV_NAMED_PIPE && handle->type != UV_UDP) ||
      handle_loop(handle)->simulator || to->simulator)
    return UV_ENOTSUP;
  return handle->type == UV_UDP ? stop_udp(udp_of((uv_udp_t *)handle))
                                : stop_stream(stream_of((uv_stream_t *)handle));
}

int xuv_move(xuv_move_t *public, uv_handle_t *handle, uv_loop_t *loop, xuv_move_cb cb) {
  if (!public || !handle || !loop || !loop_of(loop) || !cb || handle_is_closing(handle))
    return UV_EINVAL;
  loop_check_thread(handle_loop(handle), handle, "move a handle");
  if (UNLIKELY(handle_loop(handle)->observer))
    handle_loop(handle)->observer_hooks->close(handle_loop(handle), handle);
  int error = stop(handle, loop_of(loop));
  if (error)
    return error;
  struct move *move = move_of(public);
  move->handle = handle;
  move->callback = cb;
  move->to = loop_of(loop);
  move->kind = handle_kind_of(handle);
  move->departure.run = depart;
  atomic_fetch_add(&move->to->posts, 1);
  handle_leave(handle, &move->departure);
  return 0;
}
