/* Write requests, and a stream's queue of them. */
#ifndef XUV_IO_WRITE_H
#define XUV_IO_WRITE_H

#include "io/stream.h"

struct write;

/* Supplies the bytes of a write that has no buffers, such as a range of a file. If the write
 * fails they are missing from the stream, which breaks it. */
struct write_source {
  size_t left;

  /* As the stream's `write` operation, for the next of the `left` > 0 bytes. */
  ssize_t (*send)(struct write_source *source);

  /* The write's callback is next. */
  void (*release)(struct write_source *source);
};

enum write_storage {
  BUFFERS_INLINE,
  BUFFERS_ALLOCATED,
  BUFFERS_NONE,
};

struct write {
  UV_REQ_FIELDS
  uv_write_cb cb;
  uv_stream_t *send_handle;
  uv_stream_t *handle;
  uv_buf_t *buffers; /* what is left to write */
  size_t sent;
  unsigned count;
  enum write_storage storage : 8;
  unsigned begun : 1;     /* the implementation has seen some of it */
  unsigned cancelled : 1; /* while the implementation had it */
  union {
    uv_buf_t room[1]; /* and on, to the end of uv_write_t */
    uv_buf_t *allocated;
    struct write_source *source;
  };
};
OVERLAY(write, uv_write_t)
SAME_FIELD(struct write, handle, uv_write_t, handle);

/* Whether `stream` can take a write now. */
int write_check(const struct stream *stream);

/* Queues a write whose bytes come from `source`. */
void write_start_from(uv_write_t *req, struct stream *stream, struct write_source *source,
                      uv_write_cb cb);

/* Writes what fits of `bytes` now, and queues the rest with `req`. Returns 0 if all has gone,
 * RESULT_PENDING if `cb` is to follow, or an error. `size` is at most INT_MAX. */
int write_or_queue(uv_write_t *req, uv_stream_t *handle, char *bytes, size_t size, uv_write_cb cb);

/* uv_cancel() of a write. */
int write_cancel(uv_write_t *req);

/* The steps of stream_advance(). */

/* Writes what is queued, as far as the implementation takes it. It stops at a write that fails,
 * whose callback may close the stream and so cancel the rest. */
void writes_send(struct stream *stream);

/* Ends WRITE_LENT with what the implementation said of the writes at the head of the queue. */
void writes_take_back(struct stream *stream, ssize_t result);

/* Fails every write that has no result yet. */
void writes_fail(struct stream *stream, int status);

/* Calls the callbacks of the writes that have a result. */
void writes_report(struct stream *stream);

#endif
