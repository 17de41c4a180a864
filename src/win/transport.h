/* The three kinds of stream that Windows has: TCP, pipes and the console. */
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

/* The `descriptor` operation of all three, and the last step of their `close`. */
int transport_descriptor(const uv_stream_t *stream, uv_os_fd_t *fd);
void transport_closed(uv_stream_t *stream);

/* Each gives a new stream its operations. */
void wintcp_init(uv_stream_t *stream);
void winpipe_init(uv_stream_t *stream);
void console_init(uv_stream_t *stream);

/* With the contracts of `listen`, `accept` and `abort_connect` in seam/provider.h. */
int wintcp_listen(uv_stream_t *stream, int backlog);
int wintcp_accept(uv_stream_t *server, uv_stream_t *client);
void wintcp_close_socket(uv_stream_t *stream); /* which is how a connect is aborted */
int winpipe_listen(uv_stream_t *stream, int backlog);
int winpipe_accept(uv_stream_t *server, uv_handle_t *client);
void winpipe_abort_connect(uv_stream_t *stream);

#endif
