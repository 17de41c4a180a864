/* The three transports of Windows. Their functions have the contracts of the transport_*() calls
 * of the same names, which transport.c passes on by the kind of stream. */
#ifndef XUV_WIN_TRANSPORT_H
#define XUV_WIN_TRANSPORT_H

#include "io/stream.h"
#include "operation.h"

static inline struct transport *transport_of(const void *stream) {
  return &stream_of(stream)->transport;
}

/* These bracket each operation that points to the stream. Once a closing stream has none left,
 * its close callback may come; it does not come before the present I/O phase is over. */
void transport_operation_began(uv_stream_t *stream);
void transport_operation_ended(uv_stream_t *stream);

void wintcp_read_arm(uv_stream_t *stream);
ssize_t wintcp_read(uv_stream_t *stream, const uv_buf_t *buffer);
ssize_t wintcp_try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count);
ssize_t wintcp_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count);
ssize_t wintcp_write_file(uv_stream_t *stream, uv_file file, int64_t offset, size_t size);
int wintcp_shutdown(uv_stream_t *stream);
int wintcp_listen(uv_stream_t *stream, int backlog);
int wintcp_accept(uv_stream_t *server, uv_stream_t *client);
void wintcp_close(uv_stream_t *stream);

void winpipe_init(uv_stream_t *stream);
void winpipe_read_arm(uv_stream_t *stream);
void winpipe_read_disarm(uv_stream_t *stream);
ssize_t winpipe_read(uv_stream_t *stream, const uv_buf_t *buffer);
ssize_t winpipe_try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                          uv_stream_t *passenger);
ssize_t winpipe_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                      uv_stream_t *passenger);
int winpipe_shutdown(uv_stream_t *stream);
int winpipe_listen(uv_stream_t *stream, int backlog);
int winpipe_accept(uv_stream_t *server, uv_handle_t *client);
void winpipe_abort_connect(uv_stream_t *stream);
void winpipe_close(uv_stream_t *stream);

void console_read_arm(uv_stream_t *stream);
void console_read_disarm(uv_stream_t *stream);
ssize_t console_read(uv_stream_t *stream, const uv_buf_t *buffer);
ssize_t console_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count); /* blocks */
void console_close(uv_stream_t *stream);

#endif
