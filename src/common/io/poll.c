/* Poll handles: readiness of a descriptor that someone else reads and writes. */
#include "io/poll.h"

#include "io/descriptor.h"

enum {
  POLL_EVENTS = UV_READABLE | UV_WRITABLE | UV_DISCONNECT | UV_PRIORITIZED
};

static void close_poll(uv_handle_t *any) {
  uv_poll_t *handle = (uv_poll_t *)any;
  uv_poll_stop(handle);
  readiness_poll_close(handle);
}

static void describe(const uv_handle_t *handle, struct description *description) {
  description->callback = (any_function)((const uv_poll_t *)handle)->poll_cb;
  descriptor_describe(description, handle, NULL);
}

int uv_poll_init_socket(uv_loop_t *loop, uv_poll_t *handle, uv_os_sock_t socket) {
  static const struct handle_kind kind = {UV_POLL, close_poll, NULL, describe, descriptor_describe};
  if (loop_of(loop)->simulator)
    return UV_ENOTSUP;
  handle_init(loop, handle, &kind);
  handle->poll_cb = NULL;
  int error = readiness_poll_open(handle, socket);
  if (error)
    handle_abandon(handle);
  return error;
}

int uv_poll_init(uv_loop_t *loop, uv_poll_t *handle, int fd) {
  return uv_poll_init_socket(loop, handle, socket_from_fd(uv_get_osfhandle(fd)));
}

int uv_poll_start(uv_poll_t *handle, int events, uv_poll_cb cb) {
  if (events & ~POLL_EVENTS || (events && !cb) || handle_is_closing(handle))
    return UV_EINVAL;
  int error = readiness_poll_watch(handle, (unsigned)events);
  if (error || !events) {
    uv_poll_stop(handle);
    return error;
  }
  handle->poll_cb = cb;
  handle_start(handle);
  return 0;
}

int uv_poll_stop(uv_poll_t *handle) {
  if (handle_is_active(handle))
    (void)readiness_poll_watch(handle, 0);
  handle_stop(handle);
  return 0;
}

void poll_on_ready(uv_poll_t *handle, unsigned events) {
  /* Files under /sys signal a change as an error together with urgent data. */
  bool failed = events & READINESS_ERROR && !(events & UV_PRIORITIZED);
  if (failed)
    uv_poll_stop(handle);
  DISPATCH(handle_loop(handle), "poll", handle->poll_cb, handle, failed ? UV_EBADF : 0,
           failed ? 0 : (int)(events & POLL_EVENTS));
}
