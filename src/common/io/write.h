/* A write request: buffers, or a range of a file. */
#ifndef XUV_IO_WRITE_H
#define XUV_IO_WRITE_H

#include "io/stream.h"

struct file_range {
  int64_t offset;
  size_t left;
  uv_file file;
};

/* The request's `extra` is NULL or owns a block: buffers that `room` is too small for, or what a
 * file range is being copied through. */
struct write {
  UV_REQ_FIELDS
  uv_write_cb cb;
  uv_stream_t *send_handle;
  uv_stream_t *handle;
  uv_buf_t *buffers; /* what is left to write; of a file range, what has been read of it */
  unsigned count;
  bool begun; /* the OS has seen some of it */
  bool is_file;
  union {
    uv_buf_t room[1]; /* and on, to the end of uv_write_t */
    struct file_range range;
  };
};
OVERLAY(write, uv_write_t)
SAME_FIELD(struct write, handle, uv_write_t, handle);

static inline struct request *write_request(struct write *write) {
  return (struct request *)write;
}

/* Whether `stream` can take a write now. */
int write_check(const struct stream *stream);

/* Queues a write of `size` bytes, whose source the caller has filled in. */
void write_start(struct write *write, struct stream *stream, size_t size, uv_write_cb cb);

/* As transport_write(), for the next part of a file range. */
ssize_t write_file_step(struct write *write);

/* The range is finished or has failed. */
void write_file_release(struct write *write);

#endif
