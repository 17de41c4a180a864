/* Writing a range of a file to a stream. The kernel moves what it can without waiting for a disk;
 * the rest is read off the loop's thread, a piece at a time, and written like any buffer. */
#include "base/memory.h"
#include "io/write.h"

enum {
  PIECE_SIZE = 256 * 1024
};

struct piece {
  uv_fs_t read;
  struct file_range *range; /* NULL if the write ended during the read */
  bool is_being_read;
  int error;
  int64_t start, end; /* the part of the file that `bytes` holds */
  char bytes[];
};

struct file_range {
  struct write_source source;
  uv_stream_t *stream;
  uv_file file;
  int64_t end;
  struct piece *piece; /* NULL until one is needed */
};

static void on_piece_read(uv_fs_t *read) {
  dispatch_is_own(read->loop);
  struct piece *piece = CONTAINER_OF(read, struct piece, read);
  ssize_t size = read->result;
  uv_fs_req_cleanup(read);
  piece->is_being_read = false;
  if (!piece->range) {
    memory_free(piece);
    return;
  }
  if (size > 0)
    piece->end += size;
  else if (size != UV_EINTR) /* after which it is read again */
    piece->error = size < 0 ? (int)size : UV_EOF;
  stream_on_writable(piece->range->stream);
}

/* As a write's result, UV_EAGAIN would promise an event. */
static int as_failure(int error) {
  return error == UV_EAGAIN ? UV_ENOMEM : error;
}

static ssize_t read_piece(struct file_range *range, int64_t offset) {
  size_t size = SMALLER(range->source.left, PIECE_SIZE); /* no later piece is larger */
  if (!range->piece)
    range->piece = memory_allocate(sizeof *range->piece + size);
  struct piece *piece = range->piece;
  if (!piece)
    return UV_ENOMEM;
  piece->range = range;
  piece->error = 0;
  piece->start = piece->end = offset;
  uv_buf_t room = uv_buf_init(piece->bytes, (unsigned)size);
  int error =
      uv_fs_read(range->stream->loop, &piece->read, range->file, &room, 1, offset, on_piece_read);
  piece->is_being_read = !error;
  return error ? as_failure(error) : UV_EAGAIN;
}

static ssize_t send_range(struct write_source *source) {
  struct file_range *range = (struct file_range *)source;
  const struct stream_operations *operations = stream_of(range->stream)->operations;
  struct piece *piece = range->piece;
  int64_t offset = range->end - (int64_t)source->left;
  if (piece && (piece->is_being_read || piece->error))
    return piece->is_being_read ? UV_EAGAIN : as_failure(piece->error);
  if (piece && offset < piece->end) {
    uv_buf_t rest =
        uv_buf_init(piece->bytes + (offset - piece->start), (unsigned)(piece->end - offset));
    return operations->write(range->stream, &rest, 1, NULL);
  }
  ssize_t result = operations->write_file
                       ? operations->write_file(range->stream, range->file, offset, source->left)
                       : UV_ENOTSUP;
  return result == UV_ENOTSUP ? read_piece(range, offset) : result;
}

static void release_range(struct write_source *source) {
  struct piece *piece = ((struct file_range *)source)->piece;
  memory_free(source);
  if (piece && piece->is_being_read) {
    piece->range = NULL;
    uv_cancel((uv_req_t *)&piece->read);
  } else {
    memory_free(piece);
  }
}

int xuv_write_file(uv_write_t *req, uv_stream_t *handle, uv_file file, int64_t offset,
                   size_t length, uv_write_cb cb) {
  if (offset < 0 || (uint64_t)length > (uint64_t)(INT64_MAX - offset) ||
      length > SIZE_MAX - handle->write_queue_size)
    return UV_EINVAL;
  int error = file < 0 ? UV_EBADF : request_check(handle_loop(handle), req);
  if (!error)
    error = write_check(stream_of(handle));
  if (error)
    return error;
  struct file_range *range = memory_allocate(sizeof *range);
  if (!range)
    return UV_ENOMEM;
  *range = (struct file_range){
      {length, send_range, release_range}, handle, file, offset + (int64_t)length, NULL};
  write_start_from(req, stream_of(handle), &range->source, cb);
  return 0;
}
