/* Sends a reply a chunk at a time. The next is read only when the socket has taken the last, so a
 * slow client costs one chunk of memory. */

#include "server.h"

#include <stdlib.h>

enum {
  MAX_CHUNK = 64 * 1024
};

static void read_chunk(struct connection *connection);

static void finish(struct connection *connection, int error) {
  free(connection->chunk);
  connection->chunk = NULL;
  reply_finish(connection, error);
}

static unsigned next_chunk_size(const struct connection *connection) {
  uint64_t left = connection->end - connection->offset;
  return left < MAX_CHUNK ? (unsigned)left : MAX_CHUNK;
}

static void on_sent(uv_write_t *write, int status) {
  struct connection *connection = write->handle->data;
  lifetime_limit(connection, connection->server->idle_ms);
  if (status < 0 || connection->offset == connection->end)
    finish(connection, status);
  else
    read_chunk(connection);
}

/* The head is sent with the first chunk. */
static void send_chunk(struct connection *connection, unsigned size) {
  uv_buf_t parts[2];
  unsigned count = 0;
  if (connection->head_size > 0)
    parts[count++] = uv_buf_init(connection->head, (unsigned)connection->head_size);
  if (size > 0)
    parts[count++] = uv_buf_init(connection->chunk, size);
  connection->head_size = 0;
  connection->offset += size;
  uv_stream_t *stream = (uv_stream_t *)&connection->socket;
  int error = uv_write(&connection->write, stream, parts, count, on_sent);
  if (error < 0)
    finish(connection, error);
}

static void on_chunk_read(uv_fs_t *request) {
  struct connection *connection = request->data;
  int size = (int)request->result;
  uv_fs_req_cleanup(request);
  if (size > 0)
    send_chunk(connection, (unsigned)size);
  else
    finish(connection, size < 0 ? size : UV_EOF); /* A file that shrank cannot fill its length. */
}

static void read_chunk(struct connection *connection) {
  uv_buf_t buffer = uv_buf_init(connection->chunk, next_chunk_size(connection));
  int error = uv_fs_read(connection->socket.loop, &connection->file_request, connection->file,
                         &buffer, 1, (int64_t)connection->offset, on_chunk_read);
  if (error < 0)
    finish(connection, error);
}

void transfer_start(struct connection *connection) {
  unsigned size = next_chunk_size(connection);
  if (size == 0) {
    send_chunk(connection, 0);
    return;
  }
  connection->chunk = malloc(size);
  if (connection->chunk == NULL)
    finish(connection, UV_ENOMEM);
  else
    read_chunk(connection);
}
