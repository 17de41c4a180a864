/* The transport on readiness: try the call, and if it would block, watch the descriptor. */
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "base/address.h"
#include "net/net.h"

SAME_FIELD(struct stream, transport.watcher.fd, uv_stream_t, io_watcher.fd);
SAME_FIELD(struct iovec, iov_base, uv_buf_t, base);
SAME_FIELD(struct iovec, iov_len, uv_buf_t, len);

/* Some systems refuse a larger transfer outright. */
#define LARGEST_TRANSFER ((size_t)INT_MAX)

static void finish_connect(struct loop *loop, uv_stream_t *stream) {
  struct watcher *watcher = stream_watcher(stream);
  int failure = 0;
  socklen_t size = sizeof failure;
  if (getsockopt(watcher->fd, SOL_SOCKET, SO_ERROR, &failure, &size) < 0)
    failure = errno;
  if (failure == EINPROGRESS)
    return;

  /* As in libuv, writes that waited for the connection leave at the next poll. */
  bool writes_wait = !failure && stream_of(stream)->writes.unsent;
  handle_set_to(stream, STREAM_WRITE_WAITING, writes_wait);
  if (!writes_wait)
    watcher_stop(loop, watcher, IO_WRITE);
  stream_on_connected(stream, -failure);
}

static void on_ready(struct loop *loop, struct watcher *watcher, unsigned events) {
  uv_stream_t *stream = stream_public(CONTAINER_OF(watcher, struct stream, transport.watcher));
  if (UNLIKELY(handle_has(stream, STREAM_LISTENING | STREAM_CONNECTING))) {
    if (handle_has(stream, STREAM_LISTENING))
      listener_on_ready(loop, stream);
    else
      finish_connect(loop, stream);
    return;
  }
  if (events & (IO_ERROR | IO_HANGUP))
    events |= IO_READ | IO_WRITE;
  if (events & watcher->wanted & IO_READ)
    stream_on_readable(stream);
  if (events & watcher->wanted & IO_WRITE && !handle_has(stream, STREAM_CONNECTING)) {
    watcher_stop(loop, watcher, IO_WRITE);
    stream_on_written(stream, 0);
  }
}

void transport_init(uv_stream_t *stream) {
  struct transport *transport = transport_of(stream);
  transport->received = NULL;
  transport->accepted = -1;
  watcher_init(&transport->watcher, -1, on_ready);
}

void transport_attach(uv_stream_t *stream, int fd, unsigned flags) {
  stream_watcher(stream)->fd = fd;
  handle_clear(stream, STREAM_IS_SOCKET | STREAM_MADE_HERE);
  handle_set(stream, flags);
}

/* Asking the socket is cheapest, but a sandbox may refuse that for any descriptor. */
static bool is_a_socket(int fd) {
  int size;
  int error = socket_get(fd, SOCKET_SEND_BUFFER, &size);
  struct stat status;
  return error != UV_ENOTSOCK && (!error || fstat(fd, &status) != 0 || S_ISSOCK(status.st_mode));
}

void transport_adopt(uv_stream_t *stream, int fd) {
  transport_attach(stream, fd, is_a_socket(fd) ? STREAM_IS_SOCKET : 0);
}

int net_check_foreign(struct loop *loop, const struct watcher *watcher, int fd) {
  if (watcher_exists(loop, fd))
    return UV_EEXIST;
  int error = descriptor_set_nonblocking(fd, true);
  return !error && watcher->fd >= 0 && watcher->fd != fd ? UV_EBUSY : error;
}

int transport_open_socket(uv_stream_t *stream, uv_os_sock_t socket, enum socket_origin origin) {
  if (origin != SOCKET_FOREIGN) {
    transport_attach(stream, socket, STREAM_IS_SOCKET | STREAM_MADE_HERE);
    return 0;
  }
  int error = net_check_foreign(handle_loop(stream), stream_watcher(stream), socket);
  if (!error)
    transport_adopt(stream, socket);
  return error;
}

int transport_fd(const struct transport *transport, uv_os_fd_t *fd) {
  if (transport->watcher.fd < 0)
    return UV_EBADF;
  *fd = transport->watcher.fd;
  return 0;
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
  transport_attach(to, watcher->fd, STREAM_IS_SOCKET | STREAM_MADE_HERE);
  watcher->fd = -1;
}

void transport_close(uv_stream_t *stream) {
  struct transport *transport = transport_of(stream);
  if (stream->type == UV_NAMED_PIPE)
    pipe_forget_name((uv_pipe_t *)stream);
  if (stream_is_ipc(stream))
    ipc_close(stream);
  if (transport->accepted >= 0)
    descriptor_close((int)transport->accepted);
  transport->accepted = -1;
  transport_abort_connect(stream);
}

void transport_read_arm(uv_stream_t *stream) {
  watcher_start(handle_loop(stream), stream_watcher(stream), IO_READ);
}

void transport_read_disarm(uv_stream_t *stream) {
  watcher_stop(handle_loop(stream), stream_watcher(stream), IO_READ);
}

static ssize_t read_once(uv_stream_t *stream, const uv_buf_t *buffer) {
  int fd = stream_watcher(stream)->fd;
  size_t size = SMALLER(buffer->len, LARGEST_TRANSFER);
  if (stream_is_ipc(stream))
    return ipc_read(stream, buffer);
  if (!handle_has(stream, STREAM_IS_SOCKET))
    return count_of(read(fd, buffer->base, size));
  return count_of(recv(fd, buffer->base, size, MSG_DONTWAIT));
}

ssize_t transport_read(uv_stream_t *stream, const uv_buf_t *buffer) {
  ssize_t size;
  do
    size = read_once(stream, buffer);
  while (size == UV_EINTR);
  bool ended = size == 0 || (size == UV_EIO && handle_has(stream, STREAM_PTY_MASTER));
  return ended ? UV_EOF : size;
}

static ssize_t write_once(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                          uv_stream_t *passenger) {
  int fd = stream_watcher(stream)->fd;
  bool is_socket = handle_has(stream, STREAM_IS_SOCKET);
  if (count == 1 && !passenger)
    return count_of(is_socket ? send(fd, buffers->base, buffers->len, MSG_NOSIGNAL)
                              : write(fd, buffers->base, buffers->len));
  if (!is_socket && !passenger)
    return count_of(writev(fd, (const struct iovec *)buffers, (int)count));
  struct msghdr message = {.msg_iov = (struct iovec *)buffers, .msg_iovlen = count};
  return passenger ? ipc_write(fd, &message, passenger, MSG_NOSIGNAL)
                   : count_of(sendmsg(fd, &message, MSG_NOSIGNAL));
}

/* Offers as much as one system call can carry, and says in `offered` how much that was. */
static ssize_t write_some(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                          uv_stream_t *passenger, size_t *offered) {
  uv_buf_t first = {.base = buffers->base, .len = SMALLER(buffers->len, LARGEST_TRANSFER)};
  unsigned taken = 1;
  *offered = first.len;
  while (taken < SMALLER(count, IOV_MAX) && buffers[taken].len <= LARGEST_TRANSFER - *offered &&
         first.len == buffers->len)
    *offered += buffers[taken++].len;

  ssize_t size;
  do
    size = write_once(stream, taken == 1 ? &first : buffers, taken, passenger);
  while (size == UV_EINTR);
  if (size == UV_EPROTOTYPE) /* macOS's word for a socket that is being torn down */
    return UV_ECONNRESET;
  return size == UV_ENOBUFS ? UV_EAGAIN : size;
}

ssize_t transport_try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                            uv_stream_t *passenger) {
  size_t offered;
  return write_some(stream, buffers, count, passenger, &offered);
}

/* Someone else may have made a shared descriptor non-blocking. */
static bool wait_for_room(uv_stream_t *stream) {
  struct pollfd target = {.fd = stream_watcher(stream)->fd, .events = POLLOUT};
  return poll(&target, 1, -1) > 0 || errno == EINTR;
}

ssize_t transport_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                        uv_stream_t *passenger) {
  struct watcher *watcher = stream_watcher(stream);
  if (watcher->wanted & IO_WRITE)
    return UV_EAGAIN; /* the last write was short, which saves asking */
  bool blocking = handle_has(stream, STREAM_BLOCKING_WRITES);
  size_t offered;
  ssize_t size;
  do
    size = write_some(stream, buffers, count, passenger, &offered);
  while (size == UV_EAGAIN && blocking && wait_for_room(stream));
  if (size == UV_EAGAIN || (size >= 0 && (size_t)size < offered && !blocking))
    watcher_start(handle_loop(stream), watcher, IO_WRITE);
  return size;
}

ssize_t transport_write_file(uv_stream_t *stream, uv_file file, int64_t offset, size_t size) {
  struct watcher *watcher = stream_watcher(stream);
  if (watcher->wanted & IO_WRITE)
    return UV_EAGAIN;
  ssize_t sent =
      zero_copy_send(watcher->fd, handle_has(stream, STREAM_IS_SOCKET), file, offset, size);
  if (sent == UV_EAGAIN)
    watcher_start(handle_loop(stream), watcher, IO_WRITE);
  return sent;
}

int transport_shutdown(uv_stream_t *stream) {
  return status_of(shutdown(stream_watcher(stream)->fd, SHUT_WR));
}

int transport_set_blocking(uv_stream_t *stream, bool blocking) {
  return descriptor_set_nonblocking(stream_watcher(stream)->fd, !blocking);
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
