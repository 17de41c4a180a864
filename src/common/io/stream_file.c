/* Writing a range of a file to a stream. The kernel moves what it can without waiting for a disk;
 * the rest is read off the loop's thread, a piece at a time, and written like any buffer. */
#include "base/memory.h"
#include "io/write.h"

enum {
  PIECE_SIZE = 256 * 1024
};

struct file_copy {
  uv_fs_t read;
  bool reading;
  struct write *write; /* NULL if the write ended during the read */
  uv_buf_t piece;
  char bytes[];
};

static void on_piece_read(uv_fs_t *read) {
  struct file_copy *copy = CONTAINER_OF(read, struct file_copy, read);
  struct write *write = copy->write;
  ssize_t size = read->result;
  uv_fs_req_cleanup(read);
  copy->reading = false;
  if (!write) {
    memory_free(copy);
  } else if (handle_is_closing(write->handle)) {
    return; /* the close cancels the write, and frees this with it */
  } else if (size > 0) {
    copy->piece = uv_buf_init(copy->bytes, (unsigned)size);
    write->buffers = &copy->piece;
    write->count = 1;
    stream_on_written(write->handle, 0);
  } else if (size == UV_EINTR) {
    stream_on_written(write->handle, 0); /* which reads the piece again */
  } else {
    stream_on_written(write->handle, size < 0 ? size : UV_EOF);
  }
}

static ssize_t read_piece(struct write *write) {
  size_t size = SMALLER(write->range.left, PIECE_SIZE); /* no later piece is larger */
  struct request *request = write_request(write);
  if (!request->extra)
    request->extra = memory_allocate(sizeof(struct file_copy) + size);
  struct file_copy *copy = request->extra;
  if (!copy)
    return UV_ENOMEM;
  copy->write = write;
  copy->piece = uv_buf_init(copy->bytes, (unsigned)size);
  int error = uv_fs_read(write->handle->loop, &copy->read, write->range.file, &copy->piece, 1,
                         write->range.offset, on_piece_read);
  copy->reading = !error;
  write->begun = true;
  if (error)
    return error == UV_EAGAIN ? UV_ENOMEM : error; /* here UV_EAGAIN would promise a call back */
  return UV_EAGAIN;
}

ssize_t write_file_step(struct write *write) {
  const struct file_range *range = &write->range;
  if (range->left == 0)
    return 0;
  if (write->count > 0)
    return transport_write(write->handle, write->buffers, write->count, NULL);
  const struct file_copy *copy = write_request(write)->extra;
  if (copy && copy->reading)
    return UV_EAGAIN;
  ssize_t result = transport_write_file(write->handle, range->file, range->offset, range->left);
  return result == UV_ENOTSUP ? read_piece(write) : result;
}

void write_file_release(struct write *write) {
  struct file_copy *copy = write_request(write)->extra;
  if (copy && copy->reading) {
    copy->write = NULL;
    uv_cancel((uv_req_t *)&copy->read);
  } else {
    memory_free(copy);
  }
}

int xuv_write_file(uv_write_t *req, uv_stream_t *handle, uv_file file, int64_t offset,
                   size_t length, uv_write_cb cb) {
  struct write *write = write_of(req);
  if (offset < 0 || (uint64_t)length > (uint64_t)(INT64_MAX - offset) ||
      length > SIZE_MAX - handle->write_queue_size)
    return UV_EINVAL;
  int error = file < 0 ? UV_EBADF : request_check(handle_loop(handle), req);
  if (!error)
    error = write_check(stream_of(handle));
  if (error)
    return error;
  write_request(write)->extra = NULL;
  write->count = 0;
  write->is_file = true;
  write->send_handle = NULL;
  write->range = (struct file_range){offset, length, file};
  write_start(write, stream_of(handle), length, cb);
  return 0;
}
