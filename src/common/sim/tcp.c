/* Simulated TCP as a stream sees it: the provider's calls and the stream's operations. */
#include "io/attachment.h"
#include "sim/socket.h"

enum {
  SEGMENT_SIZE = 1448,
  LONGEST_BACKLOG = 4096,
  SPLIT_GAP_NS = 10000,
};

_Static_assert(sizeof(struct transport) >= sizeof(struct socket *), "no room for the socket");

static struct socket **slot_of(const uv_stream_t *stream) {
  return (struct socket **)(void *)&stream_of(stream)->transport;
}

/* Readiness */

static bool is_over(const struct socket *socket) {
  return socket->tcp.state == TCP_BROKEN || socket->tcp.state == TCP_UNUSED;
}

static bool wants_read(const struct socket *socket) {
  return socket->wanted & UV_READABLE &&
         (socket->inbox_size > 0 || socket->tcp.has_fin || is_over(socket));
}

static bool wants_write(const struct socket *socket) {
  return socket->wanted & UV_WRITABLE && socket->tcp.outbox_size <= socket->send_buffer / 2;
}

static bool wants_accept(const struct socket *socket) {
  return socket->tcp.backlog_size > 0 && !socket->tcp.has_offered;
}

static bool has_broken_while_paused(const struct socket *socket) {
  return socket->tcp.has_just_broken &&
         stream_of((uv_stream_t *)socket->handle)->reading == READ_PAUSED;
}

bool simulated_tcp_is_ready(const struct socket *socket) {
  return socket->tcp.connect_result != RESULT_PENDING || wants_accept(socket) ||
         wants_read(socket) || wants_write(socket) || has_broken_while_paused(socket);
}

static void want(struct socket *socket, unsigned events, bool on) {
  if (!socket)
    return;
  socket->wanted = on ? socket->wanted | events : socket->wanted & ~events;
  socket_update(socket);
}

/* Any callback may close the stream, which frees the socket. */
void simulated_tcp_report(struct socket *socket) {
  uv_stream_t *stream = (uv_stream_t *)socket->handle;
  if (socket->tcp.has_just_broken) {
    socket->tcp.has_just_broken = false;
    socket_update(socket);
    attachments_notify(stream_of(stream), STREAM_INPUT_BROKE, 0);
  }
  int result = socket->tcp.connect_result;
  if (result != RESULT_PENDING) {
    socket->tcp.connect_result = RESULT_PENDING;
    socket_update(socket);
    stream_on_connected(stream, result);
  } else if (wants_accept(socket)) {
    socket->tcp.has_offered = true;
    socket_update(socket);
    stream_on_connection(stream);
  } else {
    if (wants_read(socket))
      stream_on_readable(stream);
    if ((socket = *slot_of(stream)) && socket->host->state == HOST_UP && wants_write(socket)) {
      want(socket, UV_WRITABLE, false);
      stream_on_writable(stream);
    }
  }
}

/* Operations */

static void arm(uv_stream_t *stream) {
  want(*slot_of(stream), UV_READABLE, true);
}

static void disarm(uv_stream_t *stream) {
  want(*slot_of(stream), UV_READABLE, false);
}

static int take_error(struct socket *socket, int otherwise) {
  int error = socket->error ? socket->error : otherwise;
  socket->error = 0;
  return error;
}

static ssize_t read_bytes(uv_stream_t *stream, const uv_buf_t *buffer) {
  struct socket *socket = *slot_of(stream);
  if (socket->inbox_size == 0) {
    if (socket->tcp.has_fin || !is_over(socket))
      return socket->tcp.has_fin ? UV_EOF : UV_EAGAIN;
    return take_error(socket, socket->tcp.state == TCP_UNUSED ? UV_ENOTCONN : UV_EOF);
  }
  size_t size = SMALLER(socket->inbox_size, buffer->len);
  for (size_t done = 0, part; done < size; done += part) {
    struct segment *segment = CONTAINER_OF(socket->inbox.next, struct segment, link);
    part = SMALLER(size - done, segment->size - segment->taken);
    memcpy(buffer->base + done, segment->bytes + segment->taken, part);
    segment->taken += part;
    if (segment->taken == segment->size)
      memory_free(list_take(&socket->inbox));
  }
  socket->inbox_size -= size;
  connection_made_room(socket);
  socket_update(socket);
  return (ssize_t)size;
}

/* A place in an array of buffers. */
struct cursor {
  const uv_buf_t *buffer;
  size_t offset;
};

static bool queue_segment(struct socket *socket, struct cursor *cursor, size_t size) {
  struct segment *segment = memory_allocate(sizeof *segment + size);
  if (!segment)
    return false;
  for (size_t done = 0, part; done < size; done += part, cursor->offset += part) {
    for (; cursor->offset == cursor->buffer->len; cursor->buffer++)
      cursor->offset = 0;
    part = SMALLER(size - done, cursor->buffer->len - cursor->offset);
    memcpy(segment->bytes + done, cursor->buffer->base + cursor->offset, part);
  }
  segment->size = size;
  segment->taken = 0;
  segment->arrival = route_send(socket->host, socket->tcp.remote, size);
  list_append(&socket->tcp.outbox, &segment->link);
  socket->tcp.outbox_size += size;
  return true;
}

/* The second part of a write that is split comes late enough to be read apart from the first. */
static size_t queue_bytes(struct socket *socket, const uv_buf_t *buffers, size_t size) {
  xuv_world_t *world = socket->host->world;
  struct route *route = route_between(socket->host, socket->tcp.remote);
  bool splits = size > 1 && world_chance(world, route->link.splitting);
  size_t cut = splits ? 1 + (size_t)xuv_world_random(world, size - 1) : size;
  struct cursor cursor = {buffers, 0};
  size_t done = 0;
  while (done < size) {
    size_t part = SMALLER((done < cut ? cut : size) - done, SEGMENT_SIZE);
    if (done == cut)
      route->last_arrival = saturating_add(route->last_arrival, SPLIT_GAP_NS);
    if (!queue_segment(socket, &cursor, part))
      break;
    done += part;
  }
  return done;
}

static ssize_t try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                         uv_stream_t *send_handle) {
  struct socket *socket = *slot_of(stream);
  (void)send_handle;
  if (!socket)
    return UV_EBADF;
  if (!socket_is_connected(socket) || socket->tcp.ending != ENDING_NONE)
    return take_error(socket, UV_EPIPE);
  size_t size = buffers_size(buffers, count);
  size_t room = socket->send_buffer - SMALLER(socket->tcp.outbox_size, socket->send_buffer);
  if (socket->tcp.is_blocking) /* a host cannot wait inside a call, so its buffer grows */
    room = INT32_MAX;
  if (size == 0 || room == 0)
    return size == 0 ? 0 : UV_EAGAIN;
  size = queue_bytes(socket, buffers, SMALLER(size, room));
  connection_schedule(socket);
  socket_update(socket);
  return size > 0 ? (ssize_t)size : UV_ENOMEM;
}

static ssize_t write_bytes(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                           uv_stream_t *send_handle) {
  ssize_t result = try_write(stream, buffers, count, send_handle);
  if (result == UV_EAGAIN)
    want(*slot_of(stream), UV_WRITABLE, true);
  return result;
}

static int shut_down(uv_stream_t *stream) {
  struct socket *socket = *slot_of(stream);
  if (!socket || !socket_is_connected(socket))
    return UV_ENOTCONN;
  if (socket->tcp.ending == ENDING_NONE)
    connection_end(socket, ENDING_FIN);
  return 0;
}

static void close_socket(uv_stream_t *stream) {
  if (*slot_of(stream))
    connection_close(*slot_of(stream));
  *slot_of(stream) = NULL;
}

static int descriptor(const uv_stream_t *stream, uv_os_fd_t *fd) {
  if (!*slot_of(stream))
    return UV_EBADF;
  *fd = (uv_os_fd_t)(uintptr_t)(*slot_of(stream))->number;
  return 0;
}

static int set_blocking(uv_stream_t *stream, bool blocking) {
  if (!*slot_of(stream))
    return UV_EBADF;
  (*slot_of(stream))->tcp.is_blocking = blocking;
  return 0;
}

static size_t send_backlog(uv_stream_t *stream) {
  return *slot_of(stream) ? (*slot_of(stream))->tcp.outbox_size : 0;
}

static int input_error(uv_stream_t *stream) {
  const struct socket *socket = *slot_of(stream);
  return socket && !socket->tcp.has_fin ? socket->error : 0;
}

/* The provider */

static void init_stream(uv_stream_t *stream) {
  static const struct stream_operations operations = {
      .arm = arm,
      .disarm = disarm,
      .read = read_bytes,
      .write = write_bytes,
      .try_write = try_write,
      .shutdown = shut_down,
      .close = close_socket,
      .descriptor = descriptor,
      .set_blocking = set_blocking,
      .send_backlog = send_backlog,
      .input_error = input_error,
  };
  transport_init(stream); /* for the fields that programs read */
  stream_of(stream)->operations = &operations;
  *slot_of(stream) = NULL;
}

static int open_stream(uv_stream_t *stream, uv_os_sock_t number, enum socket_origin origin) {
  (void)origin;
  return *slot_of(stream) ? UV_EBUSY : socket_adopt((uv_handle_t *)stream, number, slot_of(stream));
}

static int set_keepalive(uv_os_sock_t number, const struct socket_keepalive *keepalive) {
  struct socket *socket = socket_numbered(number);
  if (!socket)
    return UV_ENOTSUP;
  bool is_whole = keepalive && socket_keepalive_is_whole(keepalive);
  socket->tcp.keeps_alive = keepalive != NULL;
  socket->tcp.probes = 0;
  if (is_whole)
    socket->tcp.keepalive = *keepalive;
  connection_schedule(socket);
  return !keepalive || is_whole ? 0 : UV_EINVAL;
}

static int start_connect(uv_stream_t *stream, const struct sockaddr *address) {
  struct socket *socket = *slot_of(stream);
  if (socket->host->state != HOST_UP)
    return UV_ENETDOWN;
  if (socket->tcp.state != TCP_UNUSED)
    return UV_EISCONN;
  int error = socket_route(socket, address, &socket->source, &socket->peer);
  if (error || ip_is_group(&socket->peer.ip))
    return error ? error : UV_ENETUNREACH;
  socket->has_peer = true;
  connection_send_syn(socket);
  socket_update(socket);
  return 0;
}

static void give(struct socket *socket, uv_stream_t *stream) {
  *slot_of(stream) = socket;
  socket->handle = (uv_handle_t *)stream;
}

static void move(uv_stream_t *from, uv_stream_t *to) {
  give(*slot_of(from), to);
  *slot_of(from) = NULL;
}

static int start_listening(uv_stream_t *stream, int backlog) {
  struct socket *socket = *slot_of(stream);
  if (socket->tcp.state != TCP_UNUSED && socket->tcp.state != TCP_LISTENING)
    return UV_EINVAL;
  int error = socket_ensure_port(socket);
  if (error || socket_port_conflicts(socket, &socket->local))
    return error ? error : UV_EADDRINUSE;
  socket->tcp.state = TCP_LISTENING;
  socket->tcp.backlog_limit = SMALLER((unsigned)backlog, LONGEST_BACKLOG);
  want(socket, UV_READABLE, false);
  return 0;
}

static int accept_client(uv_stream_t *server, uv_handle_t *handle) {
  struct socket *listener = *slot_of(server);
  if (!listener || listener->tcp.state != TCP_LISTENING || !listener->tcp.has_offered)
    return UV_EAGAIN;
  struct socket *client =
      CONTAINER_OF(list_take(&listener->tcp.backlog), struct socket, tcp.backlog);
  listener->tcp.backlog_size--;
  listener->tcp.has_offered = false;
  socket_update(listener);
  if (*slot_of((uv_stream_t *)handle)) {
    connection_close(client);
    return UV_EBUSY;
  }
  give(client, (uv_stream_t *)handle);
  return 0;
}

void simulated_tcp_fill(struct provider *provider) {
  provider->set_keepalive = set_keepalive;
  provider->init_stream = init_stream;
  provider->open_stream = open_stream;
  provider->connect = start_connect;
  provider->abort_connect = close_socket;
  provider->move = move;
  provider->listen = start_listening;
  provider->accept = accept_client;
}
