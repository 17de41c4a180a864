/* The system calls that move a stream's bytes. None may block unless the stream asks for that, and
 * O_NONBLOCK cannot be relied on: it belongs to the open file, which a child may share and alter.
 */
#include <limits.h>
#include <poll.h>
#include <sys/uio.h>
#ifdef __linux__
#  include <sys/syscall.h>
#endif

#include "net/net.h"
#include "sigpipe.h"

SAME_FIELD(struct iovec, iov_base, uv_buf_t, base);
SAME_FIELD(struct iovec, iov_len, uv_buf_t, len);

/* Some systems refuse a larger transfer outright. */
#define LARGEST_TRANSFER ((size_t)INT_MAX)

/* macOS ignores MSG_DONTWAIT when sending, and has this instead. */
#ifdef __APPLE__
#  define SEND_NOWAIT 0x20000 /* MSG_NBIO */
#else
#  define SEND_NOWAIT MSG_DONTWAIT
#endif

/* Linux's RWF_NOWAIT at the file's own position, which not every C library has a function for. */
#ifdef SYS_pwritev2
#  define WITHOUT_WAITING(call, fd, buffers, count)                                                \
    count_of(syscall(call, fd, buffers, count, -1L, -1L, 8))
#else
#  define WITHOUT_WAITING(call, fd, buffers, count) UV_ENOTSUP
#endif

/* Whether the kernel or a sandbox has refused RWF_NOWAIT, which is then not tried again. */
static bool is_nowait_refused(uv_stream_t *stream, ssize_t result) {
  if (result != UV_ENOTSUP && result != UV_ENOSYS && result != UV_EPERM && result != UV_EINVAL)
    return false;
  handle_clear(stream, STREAM_TAKES_NOWAIT);
  return true;
}

bool descriptor_is_blocking(int fd) {
  int flags = fcntl(fd, F_GETFL);
  return flags >= 0 && !(flags & O_NONBLOCK);
}

/* Returns the events that hold, or an error. */
static int poll_one(int fd, short events, int timeout) {
  struct pollfd target = {.fd = fd, .events = events};
  return poll(&target, 1, timeout) < 0 ? -errno : target.revents;
}

static ssize_t read_once(uv_stream_t *stream, const uv_buf_t *buffer) {
  int fd = stream_watcher(stream)->fd;
  struct iovec room = {buffer->base, SMALLER(buffer->len, LARGEST_TRANSFER)};
  if (stream_is_ipc(stream))
    return ipc_read(stream, buffer);
  if (handle_has(stream, STREAM_IS_SOCKET))
    return count_of(recv(fd, room.iov_base, room.iov_len, MSG_DONTWAIT));
  if (handle_has(stream, STREAM_TAKES_NOWAIT)) {
    ssize_t size = WITHOUT_WAITING(SYS_preadv2, fd, &room, 1);
    if (!is_nowait_refused(stream, size))
      return size;
  }
  int ready = descriptor_is_blocking(fd) ? poll_one(fd, POLLIN, 0) : POLLIN;
  if (ready <= 0)
    return ready == UV_EINTR ? UV_EINTR : UV_EAGAIN;
  return count_of(read(fd, room.iov_base, room.iov_len));
}

ssize_t transfer_read(uv_stream_t *stream, const uv_buf_t *buffer) {
  ssize_t size;
  do
    size = read_once(stream, buffer);
  while (size == UV_EINTR);
  bool ended = size == 0 || (size == UV_EIO && handle_has(stream, STREAM_PTY_MASTER));
  return ended ? UV_EOF : size;
}

/* A blocking pipe that has any room takes PIPE_BUF bytes without waiting. */
static ssize_t write_while_there_is_room(int fd, const uv_buf_t *buffers, unsigned count) {
  ssize_t total = 0;
  for (const uv_buf_t *buffer = buffers; buffer < buffers + count; buffer++) {
    for (size_t done = 0; done < buffer->len;) {
      size_t piece = SMALLER(buffer->len - done, PIPE_BUF);
      ssize_t size = poll_one(fd, POLLOUT, 0) > 0 ? count_of(write(fd, buffer->base + done, piece))
                                                  : UV_EAGAIN;
      if (size <= 0)
        return total > 0 ? total : size;
      done += (size_t)size;
      total += size;
    }
  }
  return total;
}

static ssize_t write_plainly(int fd, const uv_buf_t *buffers, unsigned count) {
  return count_of(count == 1 ? write(fd, buffers->base, buffers->len)
                             : writev(fd, (const struct iovec *)buffers, (int)count));
}

/* A terminal does not say how much it would take, so it is non-blocking for this one call. */
static ssize_t write_with_flag_set(int fd, const uv_buf_t *buffers, unsigned count) {
  int error = descriptor_set_nonblocking(fd, true);
  ssize_t size = error ? error : write_plainly(fd, buffers, count);
  (void)descriptor_set_nonblocking(fd, false);
  return size;
}

static ssize_t write_to_file(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count) {
  int fd = stream_watcher(stream)->fd;
  bool may_block = handle_has(stream, STREAM_BLOCKING_WRITES);
  if (!may_block && handle_has(stream, STREAM_TAKES_NOWAIT)) {
    ssize_t size = WITHOUT_WAITING(SYS_pwritev2, fd, buffers, count);
    if (!is_nowait_refused(stream, size))
      return size;
  }
  if (may_block || !descriptor_is_blocking(fd))
    return write_plainly(fd, buffers, count);
  return handle_has(stream, STREAM_IS_PIPE) ? write_while_there_is_room(fd, buffers, count)
                                            : write_with_flag_set(fd, buffers, count);
}

static ssize_t write_without_signal(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count) {
  struct sigpipe_guard guard;
  sigpipe_hold(&guard);
  ssize_t size = write_to_file(stream, buffers, count);
  sigpipe_release(&guard, size != (ssize_t)buffers_size(buffers, count));
  return size;
}

static ssize_t write_once(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                          uv_stream_t *send_handle) {
  int fd = stream_watcher(stream)->fd;
  if (!handle_has(stream, STREAM_IS_SOCKET) && !send_handle)
    return handle_has(stream, STREAM_NO_SIGPIPE) ? write_without_signal(stream, buffers, count)
                                                 : write_to_file(stream, buffers, count);
  /* A socket that is the standard output stands for a pipe, whose writer the signal is to end. */
  int flags = fd == STDOUT_FILENO || fd == STDERR_FILENO ? 0 : MSG_NOSIGNAL;
  flags |= handle_has(stream, STREAM_BLOCKING_WRITES) ? 0 : SEND_NOWAIT;
  if (count == 1 && !send_handle)
    return count_of(send(fd, buffers->base, buffers->len, flags));
  struct msghdr message = {.msg_iov = (struct iovec *)buffers, .msg_iovlen = count};
  return send_handle ? ipc_write(fd, &message, send_handle, flags)
                     : count_of(sendmsg(fd, &message, flags));
}

/* Offers as much as one system call can carry, and says in `offered` how much that was. */
static ssize_t write_some(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                          uv_stream_t *send_handle, size_t *offered) {
  uv_buf_t first = {.base = buffers->base, .len = SMALLER(buffers->len, LARGEST_TRANSFER)};
  unsigned taken = 1;
  *offered = first.len;
  while (taken < SMALLER(count, IOV_MAX) && buffers[taken].len <= LARGEST_TRANSFER - *offered &&
         first.len == buffers->len)
    *offered += buffers[taken++].len;

  ssize_t size;
  do
    size = write_once(stream, taken == 1 ? &first : buffers, taken, send_handle);
  while (size == UV_EINTR);
  if (size == UV_EPROTOTYPE) /* macOS's error for a socket that is being torn down */
    return UV_ECONNRESET;
  return size == UV_ENOBUFS ? UV_EAGAIN : size;
}

ssize_t transfer_try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                           uv_stream_t *send_handle) {
  size_t offered;
  return write_some(stream, buffers, count, send_handle, &offered);
}

/* A full pty whose other side has gone never has room again, yet reports its hang-up without end.
 */
static bool is_full_for_good(uv_stream_t *stream, int timeout) {
  int events = poll_one(stream_watcher(stream)->fd, POLLOUT, timeout);
  return events > 0 && events & POLLHUP && !(events & POLLOUT);
}

ssize_t transfer_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                       uv_stream_t *send_handle) {
  struct watcher *watcher = stream_watcher(stream);
  if (watcher->wanted & IO_WRITE)
    return UV_EAGAIN; /* the last write was short, which saves asking */
  bool blocking = handle_has(stream, STREAM_BLOCKING_WRITES);
  size_t offered;
  ssize_t size;
  do {
    size = write_some(stream, buffers, count, send_handle, &offered);
    if (size == UV_EAGAIN && (blocking || !handle_has(stream, STREAM_IS_SOCKET | STREAM_IS_PIPE)) &&
        is_full_for_good(stream, blocking ? -1 : 0))
      return UV_EPIPE;
  } while (size == UV_EAGAIN && blocking);
  if (size == UV_EAGAIN || (size >= 0 && (size_t)size < offered && !blocking))
    watcher_start(handle_loop(stream), watcher, IO_WRITE);
  return size;
}

ssize_t transfer_file(uv_stream_t *stream, uv_file file, int64_t offset, size_t size) {
  struct watcher *watcher = stream_watcher(stream);
  bool is_socket = handle_has(stream, STREAM_IS_SOCKET);
  if (watcher->wanted & IO_WRITE)
    return UV_EAGAIN;
  if (descriptor_is_blocking(watcher->fd))
    return UV_ENOTSUP;
  ssize_t sent = zero_copy_send(watcher->fd, is_socket || handle_has(stream, STREAM_NO_SIGPIPE),
                                file, offset, size);
  if (sent == UV_EAGAIN && !is_socket && is_full_for_good(stream, 0))
    return UV_EPIPE;
  if (sent == UV_EAGAIN)
    watcher_start(handle_loop(stream), watcher, IO_WRITE);
  return sent;
}
