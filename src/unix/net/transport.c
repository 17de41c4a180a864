/* Streams on readiness: try the call, and if it would block, watch the descriptor. */
#include <poll.h>
#include <sys/stat.h>

#include "base/address.h"
#include "net/net.h"

SAME_FIELD(struct stream, transport.watcher.fd, uv_stream_t, io_watcher.fd);

/* Returns and clears the socket's pending error. */
static int take_error(int fd) {
  int failure = 0;
  socklen_t size = sizeof failure;
  return getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &size) < 0 ? -errno : -failure;
}

static void finish_connect(struct loop *loop, uv_stream_t *stream) {
  struct watcher *watcher = stream_watcher(stream);
  int status = take_error(watcher->fd);
  if (status == -EINPROGRESS)
    return;

  /* As in libuv, writes that waited for the connection leave at the next poll. */
  if (status || !stream_of(stream)->writes.unsent)
    watcher_stop(loop, watcher, IO_WRITE);
  stream_on_connected(stream, status);
}

static void on_ready(struct loop *loop, struct watcher *watcher, unsigned events) {
  uv_stream_t *stream = stream_public(CONTAINER_OF(watcher, struct stream, transport.watcher));
  if (stream_is_listening(stream)) {
    listener_on_ready(loop, stream);
    return;
  }
  if (UNLIKELY(stream_is_connecting(stream))) {
    finish_connect(loop, stream);
    return;
  }
  if (events & (IO_ERROR | IO_HANGUP))
    events |= IO_READ | IO_WRITE;
  if (events & watcher->wanted & IO_READ)
    stream_on_readable(stream);
  if (events & watcher->wanted & IO_WRITE && !stream_is_connecting(stream)) {
    watcher_stop(loop, watcher, IO_WRITE);
    stream_on_writable(stream);
  }
}

static void arm(uv_stream_t *stream) {
  watcher_start(handle_loop(stream), stream_watcher(stream), IO_READ);
}

static void disarm(uv_stream_t *stream) {
  watcher_stop(handle_loop(stream), stream_watcher(stream), IO_READ);
}

static int shut_down(uv_stream_t *stream) {
  int error = status_of(shutdown(stream_watcher(stream)->fd, SHUT_WR));
  return error == UV_EAGAIN ? UV_ENOBUFS : error; /* UV_EAGAIN would promise an event */
}

static void close_stream(uv_stream_t *stream) {
  if (stream_is_listening(stream))
    listener_close(stream);
  else if (transport_of(stream)->received)
    ipc_close(stream);
  transport_abort_connect(stream);
}

static int descriptor(const uv_stream_t *stream, uv_os_fd_t *fd) {
  if (stream_watcher(stream)->fd < 0)
    return UV_EBADF;
  *fd = stream_watcher(stream)->fd;
  return 0;
}

static int set_blocking(uv_stream_t *stream, bool blocking) {
  return descriptor_set_nonblocking(stream_watcher(stream)->fd, !blocking);
}

/* SO_ERROR alone also gives errors that TCP is still trying to get past, such as a lost route.
 * UV_EPIPE is a reset that came after the end of the input, which is therefore whole. */
static int input_error(uv_stream_t *stream) {
  struct pollfd socket = {.fd = stream_watcher(stream)->fd, .events = POLLIN};
  bool may_be_over = handle_has(stream, STREAM_IS_SOCKET) && poll(&socket, 1, 0) > 0 &&
                     socket.revents & (POLLERR | POLLHUP);
  int error = may_be_over ? take_error(socket.fd) : 0;
  return error == UV_EPIPE ? 0 : error;
}

static const struct stream_operations operations = {
    .arm = arm,
    .disarm = disarm,
    .read = transfer_read,
    .write = transfer_write,
    .try_write = transfer_try_write,
    .shutdown = shut_down,
    .close = close_stream,
    .descriptor = descriptor,
    .set_blocking = set_blocking,
    .write_file = transfer_file,
    .send_backlog = transfer_backlog,
    .input_error = input_error,
};

const struct stream_operations *transport_operations(void) {
  return &operations;
}

void transport_init(uv_stream_t *stream) {
  stream_of(stream)->operations = &operations;
  transport_of(stream)->received = NULL;
  watcher_init(stream_watcher(stream), -1, on_ready);
}

static void attach(uv_stream_t *stream, int fd, unsigned flags) {
  stream_watcher(stream)->fd = fd;
  handle_clear(stream, STREAM_IS_SOCKET | STREAM_IS_PIPE | STREAM_TAKES_NOWAIT | STREAM_MADE_HERE);
  handle_set(stream, flags);
}

/* Asking the socket is cheapest, but a sandbox may refuse that for any descriptor. */
static unsigned flags_for(int fd) {
  int size;
  int error = socket_get(fd, SOCKET_SEND_BUFFER, &size);
  struct stat status;
  if (!error || fstat(fd, &status) != 0)
    return error == UV_ENOTSOCK ? 0 : STREAM_IS_SOCKET;
  if (S_ISFIFO(status.st_mode))
    return STREAM_IS_PIPE | STREAM_TAKES_NOWAIT;
  return S_ISSOCK(status.st_mode) ? STREAM_IS_SOCKET : 0;
}

void transport_adopt(uv_stream_t *stream, int fd) {
  attach(stream, fd, flags_for(fd));
}

int net_check_foreign(struct loop *loop, const struct watcher *watcher, int fd) {
  if (watcher_exists(loop, fd))
    return UV_EEXIST;
  int error = descriptor_set_nonblocking(fd, true);
  return !error && watcher->fd >= 0 && watcher->fd != fd ? UV_EBUSY : error;
}

int transport_open_socket(uv_stream_t *stream, uv_os_sock_t socket, enum socket_origin origin) {
  if (origin != SOCKET_FOREIGN) {
    attach(stream, socket, STREAM_IS_SOCKET | STREAM_MADE_HERE);
    return 0;
  }
  int error = net_check_foreign(handle_loop(stream), stream_watcher(stream), socket);
  if (!error)
    transport_adopt(stream, socket);
  return error;
}

void transport_abort_connect(uv_stream_t *stream) {
  struct watcher *watcher = stream_watcher(stream);
  watcher_drop(handle_loop(stream), watcher);
  if (watcher->fd > STDERR_FILENO || (watcher->fd >= 0 && handle_has(stream, STREAM_MADE_HERE)))
    descriptor_close(watcher->fd);
  watcher->fd = -1;
}

void transport_move(uv_stream_t *from, uv_stream_t *to) {
  struct watcher *watcher = stream_watcher(from);
  watcher_drop(handle_loop(from), watcher);
  attach(to, watcher->fd, STREAM_IS_SOCKET | STREAM_MADE_HERE);
  watcher->fd = -1;
}

/* An interrupted connect goes on by itself, like one in progress. */
int transport_connect_to(uv_stream_t *stream, const struct sockaddr *address, socklen_t size) {
  struct watcher *watcher = stream_watcher(stream);
  if (connect(watcher->fd, address, size) < 0 && errno != EINPROGRESS && errno != EINTR)
    return -errno;
  watcher_start(handle_loop(stream), watcher, IO_WRITE);
  return 0;
}

int transport_connect(uv_stream_t *stream, const struct sockaddr *address) {
  return transport_connect_to(stream, address, address_size(address));
}
