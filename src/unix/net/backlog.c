/* How many written bytes the kernel still holds for a stream. Each system has its own way to ask,
 * and OpenBSD and illumos have none for sockets. */
#include <sys/ioctl.h>

#include "net/net.h"

static size_t ask(int fd, unsigned long request) {
  int size = 0;
  return ioctl(fd, request, &size) == 0 && size > 0 ? (size_t)size : 0;
}

#if defined(__linux__)
#  define SOCKET_NOT_SENT 0x894B /* SIOCOUTQNSD, whose header musl lacks */

/* TCP's count leaves out what only awaits its acknowledgement. A pipe's is its reader's. */
size_t transfer_backlog(uv_stream_t *stream) {
  int fd = stream_watcher(stream)->fd;
  if (stream->type == UV_TCP)
    return ask(fd, SOCKET_NOT_SENT);
  return ask(fd, handle_has(stream, STREAM_IS_PIPE) ? FIONREAD : TIOCOUTQ);
}
#elif defined(SO_NWRITE)
size_t transfer_backlog(uv_stream_t *stream) {
  int fd = stream_watcher(stream)->fd;
  int size;
  if (getsockopt(fd, SOL_SOCKET, SO_NWRITE, &size, &(socklen_t){sizeof size}) == 0)
    return (size_t)size;
  return ask(fd, TIOCOUTQ);
}
#elif defined(FIONWRITE)
size_t transfer_backlog(uv_stream_t *stream) {
  return ask(stream_watcher(stream)->fd, FIONWRITE);
}
#else
size_t transfer_backlog(uv_stream_t *stream) {
  return ask(stream_watcher(stream)->fd, TIOCOUTQ);
}
#endif
