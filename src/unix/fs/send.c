/* Moving a range of one file into another descriptor, through the kernel if it will. */
#include <poll.h>

#include "fs/file.h"
#include "sigpipe.h"

enum {
  RELAY_SIZE = 32 * 1024
};

static int wait_until_ready(int fd, short event) {
  struct pollfd watched = {.fd = fd, .events = event};
  int status = status_of(poll(&watched, 1, -1));
  return status == UV_EINTR ? 0 : status;
}

static ssize_t read_source(int source, const uv_buf_t *buffer, int64_t offset) {
  ssize_t size = os_fs_read(source, buffer, 1, offset);
  return size == UV_ESPIPE ? os_fs_read(source, buffer, 1, -1) : size;
}

/* NetBSD sends SIGPIPE to the whole process, so blocking it in this thread is not enough. */
static ssize_t write_target(int target, const uv_buf_t *buffer) {
  ssize_t size;
  SET_UNINTERRUPTED(size, send(target, buffer->base, buffer->len, MSG_NOSIGNAL));
  return size == UV_ENOTSOCK ? os_fs_write(target, buffer, 1, -1) : size;
}

/* One buffer's worth. All that was read is written, since a pipe cannot be read again. */
static ssize_t relay(int target, int source, int64_t offset, size_t length) {
  char bytes[RELAY_SIZE];
  uv_buf_t buffer = {.base = bytes, .len = SMALLER(length, sizeof bytes)};
  ssize_t size = read_source(source, &buffer, offset);
  for (ssize_t done = 0; done < size;) {
    buffer = (uv_buf_t){.base = bytes + done, .len = (size_t)(size - done)};
    ssize_t written = write_target(target, &buffer);
    if (written == 0)
      return done;
    if (written == UV_EAGAIN)
      written = wait_until_ready(target, POLLOUT);
    if (written < 0)
      return done > 0 ? done : written;
    done += written;
  }
  return size;
}

ssize_t file_send_range(int target, int source, int64_t offset, size_t length) {
  bool by_kernel = true;
  size_t done = 0;
  while (done < length) {
    size_t wanted = SMALLER(length - done, INT_MAX);
    int64_t from = offset + (int64_t)done;
    ssize_t moved = by_kernel ? file_transfer(target, source, from, wanted)
                              : relay(target, source, from, wanted);
    if (moved == 0)
      break;
    if (by_kernel && moved == UV_ENOTSUP) {
      by_kernel = false;
      continue;
    }
    if (by_kernel && moved == UV_EAGAIN)
      moved = wait_until_ready(target, POLLOUT);
    if (moved < 0 && moved != UV_EINTR)
      return done > 0 ? (ssize_t)done : moved;
    done += (size_t)LARGER(moved, 0);
  }
  return (ssize_t)done;
}

ssize_t os_fs_sendfile(uv_file target, uv_file source, int64_t offset, size_t length) {
  struct stat kind;
  if (offset < 0)
    return UV_EINVAL;
  int error;
  SET_UNINTERRUPTED(error, fstat(target, &kind));
  if (error)
    return error;
  length = SMALLER(length, SSIZE_MAX);
  if (!S_ISSOCK(kind.st_mode))
    return file_send_range(target, source, offset, length);

  struct sigpipe_guard guard;
  sigpipe_hold(&guard);
  ssize_t result = file_send_range(target, source, offset, length);
  sigpipe_release(&guard, result < 0 || (size_t)result < length);
  return result;
}
