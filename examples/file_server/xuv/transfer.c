/* Sends a reply as two writes, the head and the body. A large body goes by xuv's send-file, so a
 * slow client costs no memory. A small one is cheaper to copy, since the cork then has both writes
 * leave in one system call. */

#include "../server.h"

#include <stdlib.h>
#include <xuv.h>

enum {
  MAX_COPY = 16 * 1024,
  MAX_RANGE = 1 << 30 /* A length is a size_t, which may have 32 bits. */
};

static void on_body_written(uv_write_t *write, int status);

static void finish(struct connection *connection, int error) {
  free(connection->chunk);
  connection->chunk = NULL;
  reply_finish(connection, error);
}

static int write_body(struct connection *connection) {
  uv_stream_t *stream = connection->stream;
  uv_write_t *write = &connection->body_write;
  uint64_t left = connection->end - connection->offset;
  unsigned size = left < MAX_RANGE ? (unsigned)left : MAX_RANGE;
  uv_buf_t copy = uv_buf_init(connection->chunk, size);
  int error = copy.base != NULL
                  ? uv_write(write, stream, &copy, 1, on_body_written)
                  : xuv_write_file(write, stream, connection->file, (int64_t)connection->offset,
                                   size, on_body_written);
  if (error == 0)
    connection->offset += size;
  return error;
}

static void on_body_written(uv_write_t *write, int status) {
  struct connection *connection = write->handle->data;
  bool more = status == 0 && connection->offset < connection->end;
  if (more)
    status = write_body(connection);
  if (!more || status < 0)
    finish(connection, status);
}

/* Writes end in order, so a body that is under way is the one to finish. */
static void on_head_written(uv_write_t *write, int status) {
  struct connection *connection = write->handle->data;
  if (connection->offset == 0)
    finish(connection, status);
  else if (status < 0)
    connection_close(connection);
}

static void send_reply(struct connection *connection) {
  uv_stream_t *stream = connection->stream;
  uv_buf_t head = uv_buf_init(connection->head, (unsigned)connection->head_size);
  int error = xuv_stream_set_cork(stream, 1);
  if (error == 0)
    error = uv_write(&connection->write, stream, &head, 1, on_head_written);
  if (error < 0)
    finish(connection, error);
  else if (connection->end > 0 && write_body(connection) < 0)
    connection_close(connection);
}

static void on_copied(uv_fs_t *request) {
  struct connection *connection = request->data;
  bool whole = request->result == (ssize_t)connection->end;
  uv_fs_req_cleanup(request);
  if (!whole) { /* Send-file reads on, or meets the error again. */
    free(connection->chunk);
    connection->chunk = NULL;
  }
  send_reply(connection);
}

void transfer_start(struct connection *connection) {
  if (connection->end > 0 && connection->end <= MAX_COPY)
    connection->chunk = malloc((size_t)connection->end);
  if (connection->chunk == NULL) {
    send_reply(connection);
    return;
  }
  uv_buf_t copy = uv_buf_init(connection->chunk, (unsigned)connection->end);
  int error = uv_fs_read(connection->socket.loop, &connection->file_request, connection->file,
                         &copy, 1, 0, on_copied);
  if (error < 0)
    finish(connection, error);
}
