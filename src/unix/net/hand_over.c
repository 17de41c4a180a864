/* Hand-over on readiness: one poller forgets the descriptor, and the next learns of it when it is
 * first wanted. */
#include "seam/hand_over.h"

#include "io/udp.h"
#include "net/net.h"

int hand_over_stream_leave(uv_stream_t *stream) {
  watcher_drop(handle_loop(stream), stream_watcher(stream));
  return 0;
}

void hand_over_udp_leave(uv_udp_t *udp) {
  watcher_drop(handle_loop(udp), &udp_of(udp)->readiness.watcher);
}

/* It takes the operations of its new loop. */
void hand_over_stream_arrive(uv_stream_t *stream) {
  if (stream->type != UV_TCP)
    return;
  int fd = stream_watcher(stream)->fd;
  provider_of(stream)->init_stream(stream);
  stream_watcher(stream)->fd = fd;
}
