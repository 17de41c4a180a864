/* Streams of the user's own. Each callback is tried until it gives UV_EAGAIN, and again after
 * xuv_stream_ready(). That travels as mail, so these streams are served in the poll phase too. */
#include "ext/user_stream.h"

#include <limits.h>

#include "io/descriptor.h"

void user_stream_hold(struct user_stream *user) {
  if (user->holds++ == 0)
    handle_hold(user);
}

void user_stream_release(struct user_stream *user) {
  if (--user->holds == 0)
    handle_release(user);
}

static bool is_ready_to_read(const struct user_stream *user) {
  return user->ready & UV_READABLE && stream_is_reading(user);
}

static bool is_ready_to_write(const struct user_stream *user) {
  return user->ready & UV_WRITABLE && stream_of(&user->stream)->writing == WRITE_WAITING;
}

static void mail_self(struct user_stream *user) {
  if (user->is_mailed || handle_is_closing(user))
    return;
  user->is_mailed = true;
  user_stream_hold(user);
  mail_post(handle_loop(user), &user->mail);
}

void user_stream_deliver(struct user_stream *user) {
  if (is_ready_to_write(user))
    stream_on_writable(&user->stream);
  if (is_ready_to_read(user))
    stream_on_readable(&user->stream);
  if (is_ready_to_read(user))
    mail_self(user);
}

static void on_mail(struct loop *loop, struct mail *mail) {
  struct user_stream *user = CONTAINER_OF(mail, struct user_stream, mail);
  (void)loop;
  user->is_mailed = false;
  user_stream_deliver(user);
  user_stream_release(user);
}

int xuv_stream_ready(xuv_stream_t *stream, int events) {
  struct user_stream *user = user_stream_of(stream);
  if (events & ~(UV_READABLE | UV_WRITABLE))
    return UV_EINVAL;
  user->ready |= (unsigned)events;
  if (is_ready_to_read(user) || is_ready_to_write(user))
    mail_self(user);
  return 0;
}

void user_stream_arm(uv_stream_t *stream) {
  xuv_stream_ready((xuv_stream_t *)stream, UV_READABLE);
}

static void disarm(uv_stream_t *stream) {
  (void)stream;
}

/* What a callback returned, if that is possible for `size` bytes. */
static ssize_t checked(ssize_t result, size_t size) {
  return result <= UV_ERRNO_MAX || (result > 0 && (size_t)result > size) ? UV_EINVAL : result;
}

/* Readiness is cleared before each call, so that one given from inside it is kept. */
ssize_t user_stream_read(uv_stream_t *stream, const uv_buf_t *buffer) {
  struct user_stream *user = user_stream_in(stream);
  if (!user->ops->read)
    return UV_ENOTCONN;
  user->ready &= ~(unsigned)UV_READABLE;
  ssize_t size;
  CALL_INLINE(stream, "stream read", user->ops->read,
              size = user->ops->read((xuv_stream_t *)stream, buffer));
  size = checked(size, buffer->len);
  if (size != UV_EAGAIN)
    user->ready |= UV_READABLE;
  return size == 0 ? UV_EOF : size;
}

static ssize_t retry_when_ready(struct user_stream *user) {
  if (user->ready & UV_WRITABLE)
    mail_self(user);
  return UV_EAGAIN;
}

ssize_t user_stream_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                          uv_stream_t *send_handle) {
  struct user_stream *user = user_stream_in(stream);
  (void)send_handle;
  for (; count > 0 && buffers->len == 0; count--)
    buffers++;
  if (count == 0)
    return 0;
  user->ready &= ~(unsigned)UV_WRITABLE;
  ssize_t size;
  CALL_INLINE(stream, "stream write", user->ops->write,
              size = user->ops->write((xuv_stream_t *)stream, buffers, count));
  size = checked(size, buffers_size(buffers, count));
  return size == 0 || size == UV_EAGAIN ? retry_when_ready(user) : size;
}

/* uv_try_write() returns an int. */
static ssize_t try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                         uv_stream_t *send_handle) {
  if (buffers_size(buffers, count) <= INT_MAX)
    return user_stream_write(stream, buffers, count, send_handle);
  while (buffers->len == 0)
    buffers++;
  uv_buf_t first = uv_buf_init(buffers->base, (unsigned)SMALLER(buffers->len, INT_MAX));
  return user_stream_write(stream, &first, 1, send_handle);
}

int user_stream_shutdown(uv_stream_t *stream) {
  struct user_stream *user = user_stream_in(stream);
  if (!user->ops->shutdown)
    return SHUTDOWN_NOT_SENT;
  user->ready &= ~(unsigned)UV_WRITABLE;
  ssize_t status;
  CALL_INLINE(stream, "stream shutdown", user->ops->shutdown,
              status = user->ops->shutdown((xuv_stream_t *)stream));
  status = checked(status, 0);
  return (int)(status == UV_EAGAIN ? retry_when_ready(user) : status);
}

void user_stream_close(uv_stream_t *stream) {
  struct user_stream *user = user_stream_in(stream);
  user->ready = 0;
  if (user->ops->close)
    user->ops->close((xuv_stream_t *)stream);
}

int xuv_stream_init(uv_loop_t *loop, xuv_stream_t *stream, const xuv_stream_ops_t *ops) {
  static const struct handle_kind kind = {UV_STREAM, stream_close, stream_finish_close,
                                          stream_describe, descriptor_describe};
  static const struct stream_operations operations = {
      .arm = user_stream_arm,
      .disarm = disarm,
      .read = user_stream_read,
      .write = user_stream_write,
      .try_write = try_write,
      .shutdown = user_stream_shutdown,
      .close = user_stream_close,
  };
  if (!loop || !stream || !ops || (!ops->read && !ops->write))
    return UV_EINVAL;
  struct user_stream *user = user_stream_of(stream);
  stream_init(loop, &user->stream, &kind);
  stream_of(&user->stream)->operations = &operations;
  stream_open(user, (ops->read ? UV_READABLE : 0) | (ops->write ? UV_WRITABLE : 0));
  user->ops = ops;
  user->lower = NULL;
  user->state = NULL;
  user->mail.deliver = on_mail;
  user->is_mailed = false;
  user->ready = 0;
  user->holds = 0;
  return 0;
}
