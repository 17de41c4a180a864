/* Readiness for UDP and poll handles, which on Unix is just what the poller reports. */
#include <fcntl.h>

#include "io/poll.h"
#include "io/udp.h"
#include "net/net.h"

SAME_FIELD(struct udp, readiness.watcher.fd, uv_udp_t, io_watcher.fd);
SAME_FIELD(struct poll_handle, readiness.watcher.fd, uv_poll_t, io_watcher.fd);
_Static_assert(IO_ERROR == READINESS_ERROR, "events pass through as they are");

enum {
  SEND_RETRY_MS = 1
};

/* The reads and writes that follow find out what a hang-up or an error means. */
static unsigned expand_hangup(const struct watcher *watcher, unsigned events) {
  if (events & IO_HANGUP)
    events |= watcher->wanted & (IO_READ | IO_WRITE | IO_PEER_DONE);
  return events & ~(unsigned)IO_HANGUP;
}

int readiness_fd(const struct readiness *readiness, uv_os_fd_t *fd) {
  if (readiness->watcher.fd < 0)
    return UV_EBADF;
  *fd = readiness->watcher.fd;
  return 0;
}

static struct watcher *udp_watcher(uv_udp_t *udp) {
  return &udp_of(udp)->readiness.watcher;
}

/* After ENOBUFS a socket is writable all along, so a send that is refused again is put off. */
static void on_udp_ready(struct loop *loop, struct watcher *watcher, unsigned events) {
  struct udp *udp = CONTAINER_OF(watcher, struct udp, readiness.watcher);
  const struct request *first = udp->sends.unsent;
  udp_on_ready((uv_udp_t *)udp, expand_hangup(watcher, events));
  if (events & watcher->wanted & IO_WRITE && udp->sends.unsent == first)
    watcher_pause(loop, watcher, SEND_RETRY_MS);
}

void readiness_udp_init(uv_udp_t *udp) {
  watcher_init(udp_watcher(udp), -1, on_udp_ready);
}

int readiness_udp_open(uv_udp_t *udp, uv_os_sock_t socket, enum socket_origin origin) {
  int error =
      origin == SOCKET_OURS ? 0 : net_check_foreign(handle_loop(udp), udp_watcher(udp), socket);
  if (!error)
    udp_watcher(udp)->fd = socket;
  return error;
}

void readiness_udp_watch(uv_udp_t *udp, unsigned events) {
  if (udp_watcher(udp)->wanted != events)
    (void)watcher_set(handle_loop(udp), udp_watcher(udp), events);
}

void readiness_udp_close(uv_udp_t *udp) {
  watcher_close(handle_loop(udp), udp_watcher(udp));
}

static struct watcher *poll_watcher(uv_poll_t *poll) {
  return &poll_handle_of(poll)->readiness.watcher;
}

static void on_poll_ready(struct loop *loop, struct watcher *watcher, unsigned events) {
  (void)loop;
  if (events == IO_HANGUP || events == IO_ERROR) /* with nothing else, so that the user looks */
    events |= watcher->wanted;
  poll_on_ready((uv_poll_t *)CONTAINER_OF(watcher, struct poll_handle, readiness.watcher), events);
}

int readiness_poll_open(uv_poll_t *poll, uv_os_sock_t socket) {
  struct loop *loop = handle_loop(poll);
  struct watcher *watcher = poll_watcher(poll);
  if (fcntl(socket, F_GETFD) < 0 && errno == EBADF)
    return UV_EBADF;
  if (watcher_exists(loop, socket))
    return UV_EEXIST;
  watcher_init(watcher, socket, on_poll_ready);

  /* Only the kernel knows what it can poll. Some of that, such as a kqueue, has no O_NONBLOCK. */
  int error = watcher_set(loop, watcher, IO_READ);
  watcher_drop(loop, watcher);
  if (!error)
    (void)descriptor_set_nonblocking(socket, true);
  return error;
}

/* The kernel is always told: the user may have closed the descriptor and reused its number. */
int readiness_poll_watch(uv_poll_t *poll, unsigned events) {
  struct loop *loop = handle_loop(poll);
  struct watcher *watcher = poll_watcher(poll);
  if (!watcher->wanted && watcher_exists(loop, watcher->fd))
    return UV_EEXIST;
  watcher_forget_events(loop, watcher);
  int error = events ? watcher_renew(loop, watcher, events) : 0;
  if (error || !events)
    watcher_drop(loop, watcher);
  return error;
}

void readiness_poll_close(uv_poll_t *poll) {
  watcher_drop(handle_loop(poll), poll_watcher(poll));
}
