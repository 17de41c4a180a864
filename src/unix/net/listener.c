/* Accepting connections, and handles that arrived over IPC. */
#include "base/memory.h"
#include "io/udp.h"
#include "net/net.h"

enum {
  RETRY_MS = 20,
  LONGEST_BURST = 32,
  CLIENTS_PER_MISS = 32,
  BUSY_BURST = 4, /* from which clients are taken many at once, if there is a way */
};

struct listener {
  int accepted;        /* the client that waits for uv_accept(), or -1 */
  unsigned burst;      /* how many clients to take, if the next event follows at once */
  unsigned backoff;    /* how many to take singly first */
  uint32_t last_batch; /* in which it had an event */

  uv_stream_t *stream;
  accept_many take_many; /* or NULL */
  int ahead[MOST_CLIENTS_AHEAD];
  unsigned next, end;     /* those of `ahead` that have not been offered */
  struct deferred resume; /* offers them, since no event will */
};

int transport_listen(uv_stream_t *stream, int backlog) {
  struct transport *transport = transport_of(stream);
  if (transport->watcher.fd < 0)
    return UV_EINVAL;
  if (stream_is_listening(stream))
    return status_of(listen(transport->watcher.fd, backlog));
  struct listener *listener = memory_allocate(sizeof *listener);
  int error = listener ? status_of(listen(transport->watcher.fd, backlog)) : UV_ENOMEM;
  if (error) {
    memory_free(listener);
    return error;
  }
  *listener = (struct listener){.accepted = -1, .burst = 1, .stream = stream};
  deferred_init(&listener->resume);
  transport->listener = listener;
  watcher_start(handle_loop(stream), &transport->watcher, IO_READ);
  return 0;
}

void listener_take_many_by(uv_stream_t *stream, accept_many accept) {
  transport_of(stream)->listener->take_many = accept;
}

static bool has_clients_ahead(const struct listener *listener) {
  return listener && listener->next < listener->end;
}

void listener_close(uv_stream_t *stream) {
  struct listener *listener = transport_of(stream)->listener;
  if (listener->accepted >= 0)
    descriptor_close(listener->accepted);
  while (has_clients_ahead(listener))
    descriptor_close(listener->ahead[listener->next++]);
  deferred_cancel(&listener->resume);
  memory_free(listener);
  transport_of(stream)->listener = NULL;
}

/* Returns whether to try for another. */
static bool accept_one(struct loop *loop, uv_stream_t *stream) {
  struct transport *transport = transport_of(stream);
  struct listener *listener = transport->listener;
  int fd = has_clients_ahead(listener) ? listener->ahead[listener->next++]
                                       : descriptor_accept(transport->watcher.fd);
  if (fd == UV_EINTR || fd == UV_ECONNABORTED || fd == UV_EAGAIN)
    return fd != UV_EAGAIN;
  if (fd < 0) {
    /* The client stays in the backlog, and would be reported without end. */
    watcher_pause(loop, &transport->watcher, RETRY_MS);
    loop_report_trouble(loop, stream, "cannot accept a connection", fd);
    return false;
  }
  listener->accepted = fd;
  stream_on_connection(stream);
  if (transport->listener && transport->listener->accepted >= 0)
    watcher_stop(loop, &transport->watcher, IO_READ);
  return transport->watcher.wanted != 0;
}

static void offer_clients_ahead(struct deferred *resume) {
  uv_stream_t *stream = CONTAINER_OF(resume, struct listener, resume)->stream;
  struct transport *transport = transport_of(stream);
  while (has_clients_ahead(transport->listener) && transport->listener->accepted < 0)
    (void)accept_one(handle_loop(stream), stream);
  if (transport->listener)
    deferred_cancel(resume);
}

/* Returns whether there were any. */
static bool accept_ahead(struct loop *loop, uv_stream_t *stream, struct listener *listener) {
  if (!has_clients_ahead(listener)) {
    if (!listener->take_many || listener->burst < BUSY_BURST || !stream_is_private(stream) ||
        listener->last_batch + 1 != loop->io.batch || handle_has(stream, STREAM_SERIAL_ACCEPTS))
      return false;
    listener->next = 0;
    listener->end = listener->take_many(loop, stream_watcher(stream)->fd, listener->ahead);
    if (listener->end == 0)
      return false;
    listener->last_batch = loop->io.batch;
    if (listener->end == 1)
      listener->burst /= 2;
  }
  offer_clients_ahead(&listener->resume);
  return true;
}

/* An accept that finds nobody costs nearly as much as one that does, while one client for each
 * iteration is too few for a busy loop. So the burst doubles while it is being used up, and after
 * a miss clients are taken singly for a while. If a process that shares the socket has made it
 * blocking, a miss would block. */
void listener_on_ready(struct loop *loop, uv_stream_t *stream) {
  struct listener *listener = transport_of(stream)->listener;
  if (accept_ahead(loop, stream, listener))
    return;
  bool in_burst = listener->burst > 1 && listener->last_batch + 1 == loop->io.batch &&
                  !handle_has(stream, STREAM_SERIAL_ACCEPTS) &&
                  !descriptor_is_blocking(stream_watcher(stream)->fd);
  unsigned limit = in_burst ? listener->burst : 1;
  unsigned taken = 0;
  while (taken < limit && accept_one(loop, stream))
    taken++;
  if (handle_is_closing(stream))
    return;
  if (listener->backoff > 0)
    listener->backoff -= taken;
  else if (taken < limit)
    listener->backoff = CLIENTS_PER_MISS;
  listener->burst = listener->backoff > 0 ? 1 : SMALLER(limit * 2, LONGEST_BURST);
  listener->last_batch = loop->io.batch;
}

static int take_waiting(uv_stream_t *server) {
  if (!stream_is_listening(server))
    return ipc_take(server);
  struct listener *listener = transport_of(server)->listener;
  if (!listener || listener->accepted < 0)
    return -1;
  int fd = listener->accepted;
  listener->accepted = -1;
  if (has_clients_ahead(listener))
    deferred_queue(&handle_loop(server)->pending, &listener->resume, offer_clients_ahead);
  watcher_start(handle_loop(server), stream_watcher(server), IO_READ);
  return fd;
}

static int adopt_received(uv_handle_t *client, int fd) {
  if (client->type == UV_UDP)
    return readiness_udp_open((uv_udp_t *)client, fd, SOCKET_FOREIGN);
  return transport_open_socket((uv_stream_t *)client, fd, SOCKET_FOREIGN);
}

int transport_accept(uv_stream_t *server, uv_handle_t *client) {
  int fd = take_waiting(server);
  if (fd < 0)
    return UV_EAGAIN;
  uv_os_fd_t present;
  int error = uv_fileno(client, &present) == 0 ? UV_EBUSY : 0;
  if (!error)
    error = stream_is_ipc(server) ? adopt_received(client, fd)
                                  : transport_open_socket((uv_stream_t *)client, fd, SOCKET_OURS);
  if (error)
    descriptor_close(fd);
  return error;
}
