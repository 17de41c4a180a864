/* Accepting connections, and handles that arrived over IPC. */
#include "io/udp.h"
#include "net/net.h"

enum {
  LONGEST_BURST = 32,
  CLIENTS_PER_MISS = 32
};

int transport_listen(uv_stream_t *stream, int backlog) {
  struct transport *transport = transport_of(stream);
  if (transport->watcher.fd < 0)
    return UV_EINVAL;
  if (listen(transport->watcher.fd, backlog) < 0)
    return -errno;
  transport->burst = 1;
  if (transport->accepted < 0)
    watcher_start(handle_loop(stream), &transport->watcher, IO_READ);
  return 0;
}

/* Returns whether to try for another. */
static bool accept_one(struct loop *loop, uv_stream_t *stream) {
  struct transport *transport = transport_of(stream);
  int fd = descriptor_accept(transport->watcher.fd);
  if (fd == UV_EINTR || fd == UV_ECONNABORTED || fd == UV_EAGAIN)
    return fd != UV_EAGAIN;
  if (fd < 0) {
    /* The client stays in the backlog, and would be reported without end. */
    watcher_rest(loop, &transport->watcher);
    loop_report_trouble(loop, stream, "cannot accept a connection", fd);
    return false;
  }
  transport->accepted = fd;
  stream_on_connection(stream);
  if (transport->accepted >= 0)
    watcher_stop(loop, &transport->watcher, IO_READ);
  return transport->watcher.wanted != 0;
}

/* An accept that finds nobody costs nearly as much as one that does, while one client for each
 * iteration is too few for a busy loop. So the burst grows while it is being used up, and after
 * a miss it counts up from below 1 until enough clients have made up for that. */
void listener_on_ready(struct loop *loop, uv_stream_t *stream) {
  struct transport *transport = transport_of(stream);
  bool again = (uint16_t)(transport->burst_batch + 1) == (uint16_t)loop->io.batch;
  int burst = transport->burst;
  if (!again || handle_has(stream, STREAM_SERIAL_ACCEPTS))
    burst = SMALLER(burst, 1);
  int taken = 0;
  while (taken < LARGER(burst, 1) && accept_one(loop, stream))
    taken++;
  transport->burst =
      (int16_t)(taken < burst ? taken - CLIENTS_PER_MISS : SMALLER(burst + taken, LONGEST_BURST));
  transport->burst_batch = (uint16_t)loop->io.batch;
}

static int take_waiting(uv_stream_t *server) {
  struct transport *transport = transport_of(server);
  if (stream_is_ipc(server))
    return ipc_take(server);
  int fd = (int)transport->accepted;
  transport->accepted = -1;
  if (fd >= 0)
    watcher_start(handle_loop(server), &transport->watcher, IO_READ);
  return fd;
}

static int adopt_received(uv_handle_t *client, int fd) {
  if (client->type == UV_UDP)
    return readiness_udp_open((uv_udp_t *)client, fd, SOCKET_FOREIGN);
  return transport_open_socket((uv_stream_t *)client, fd, SOCKET_FOREIGN);
}

int transport_accept(uv_stream_t *server, uv_handle_t *client) {
  int fd = take_waiting(server);
  if (fd < 0)
    return UV_EAGAIN;
  uv_os_fd_t present;
  int error = uv_fileno(client, &present) == 0 ? UV_EBUSY : 0;
  if (!error)
    error = stream_is_ipc(server) ? adopt_received(client, fd)
                                  : transport_open_socket((uv_stream_t *)client, fd, SOCKET_OURS);
  if (error)
    descriptor_close(fd);
  return error;
}
