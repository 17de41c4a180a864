/* A stream whose bytes move through the user's callbacks. Filters and memory pairs build on it. */
#ifndef XUV_EXT_USER_STREAM_H
#define XUV_EXT_USER_STREAM_H

#include "io/stream.h"

struct user_stream {
  uv_stream_t stream;
  const xuv_stream_ops_t *ops;
  uv_stream_t *lower;
  void *state; /* of a filter or a memory pair */
  struct mail mail;
  bool is_mailed;
  unsigned ready; /* UV_READABLE and UV_WRITABLE, until the callback gives UV_EAGAIN */
  unsigned holds; /* things that the close callback waits for */
};
OVERLAY(user_stream, xuv_stream_t)
SAME_FIELD(struct user_stream, lower, xuv_stream_t, lower);

static inline struct user_stream *user_stream_in(const uv_stream_t *stream) {
  return user_stream_of((const xuv_stream_t *)stream);
}

/* The close callback waits until each hold has been released. */
void user_stream_hold(struct user_stream *user);
void user_stream_release(struct user_stream *user);

/* Retries what is ready, now. Only from the loop. */
void user_stream_deliver(struct user_stream *user);

/* The stream operations of the same names, for others to wrap. */
void user_stream_arm(uv_stream_t *stream);
ssize_t user_stream_read(uv_stream_t *stream, const uv_buf_t *buffer);
ssize_t user_stream_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                          uv_stream_t *send_handle);
int user_stream_shutdown(uv_stream_t *stream);
void user_stream_close(uv_stream_t *stream);

#endif
