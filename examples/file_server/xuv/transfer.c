/* Sends a reply with xuv's send-file, so that a slow client costs no memory, and under a cork, so
 * that the head need not travel in a packet of its own. */

#include "../server.h"

#include <xuv.h>

/* A length is a size_t, which may have 32 bits. */
enum {
  MAX_RANGE = 1 << 30
};

static void on_last_write(uv_write_t *write, int status);

static int write_range(struct connection *connection) {
  uint64_t offset = connection->offset;
  uint64_t left = connection->end - offset;
  size_t size = left < MAX_RANGE ? (size_t)left : MAX_RANGE;
  connection->offset += size;
  return xuv_write_file(&connection->file_write, (uv_stream_t *)&connection->socket,
                        connection->file, (int64_t)offset, size, on_last_write);
}

static void on_last_write(uv_write_t *write, int status) {
  struct connection *connection = write->handle->data;
  bool more = status == 0 && connection->offset < connection->end;
  if (more)
    status = write_range(connection);
  if (!more || status < 0)
    reply_finish(connection, status);
}

/* Writes end in order, so the head's leaves the rest to the file's, if that is under way. */
static void on_head_written(uv_write_t *write, int status) {
  struct connection *connection = write->handle->data;
  if (connection->offset == 0)
    reply_finish(connection, status);
  else if (status < 0)
    connection_close(connection);
}

void transfer_start(struct connection *connection) {
  uv_stream_t *stream = (uv_stream_t *)&connection->socket;
  uv_buf_t head = uv_buf_init(connection->head, (unsigned)connection->head_size);
  int error = xuv_stream_set_cork(stream, 1);
  if (error == 0)
    error = uv_write(&connection->write, stream, &head, 1, on_head_written);
  if (error < 0) {
    reply_finish(connection, error);
  } else if (connection->end > 0 && write_range(connection) < 0) {
    connection->offset = 0;
    connection_close(connection);
  }
}
