/* Hand-over on IOCP. The waits that are outstanding take no bytes, or one that the pipe keeps, so
 * they are cancelled. Then the handle is taken off its old port. */
#include "seam/hand_over.h"

#include "base/memory.h"
#include "io/udp.h"
#include "net/net.h"
#include "pipe/state.h"

enum {
  REPLACE_COMPLETION_INFORMATION = 61 /* FileReplaceCompletionInformation, from Windows 8.1 */
};

static void stop_tcp(struct tcp_socket *tcp) {
  operation_cancel(&tcp->read, (HANDLE)tcp->socket);
  if (tcp->room)
    operation_cancel(&tcp->room->operation, handle_loop(tcp->stream)->io.afd);
}

static void stop_pipe(struct winpipe *pipe) {
  if (pipe->synchronous)
    helper_interrupt(pipe->reader);
  else
    operation_cancel(&pipe->read, pipe_handle(pipe));
  if (pipe->timer)
    uv_timer_stop(pipe->timer);
  memory_free(pipe->timer);
  pipe->timer = NULL;
}

/* A pipe that has been shut down may be waiting for its peer to read. */
int hand_over_stream_leave(uv_stream_t *stream) {
  if (stream->type == UV_TCP)
    stop_tcp(tcp_socket_of(stream));
  else if (pipe_of(stream)->write.pending)
    return UV_EBUSY;
  else
    stop_pipe(pipe_of(stream));
  if (transport_of(stream)->operations > 0)
    handle_hold(stream);
  return 0;
}

/* The poll has been cancelled by the stop. */
void hand_over_udp_leave(uv_udp_t *udp) {
  if (udp_of(udp)->readiness.operation.pending)
    handle_hold(udp);
}

/* Where this fails the new port refuses the handle, whose completions then come by event. */
static void leave_port(HANDLE handle, enum route *route) {
  struct {
    HANDLE port;
    void *key;
  } none = {0};
  IO_STATUS_BLOCK status;
  if (*route != ROUTE_PORT)
    return;
  (void)NtSetInformationFile(handle, &status, &none, sizeof none,
                             (FILE_INFORMATION_CLASS)REPLACE_COMPLETION_INFORMATION);
  *route = ROUTE_UNKNOWN;
}

void hand_over_stream_arrive(uv_stream_t *stream) {
  leave_port(transport_of(stream)->handle,
             stream->type == UV_TCP ? &tcp_socket_of(stream)->route : &pipe_of(stream)->route);
}
