/* uv_socketpair(), as a TCP connection over loopback. */
#include "net/net.h"

enum {
  MOST_OTHER_CLIENTS = 8
};

static int listen_on_loopback(SOCKET listener, union socket_address *address) {
  BOOL on = TRUE;
  int size = sizeof *address;
  uv_ip4_addr("127.0.0.1", 0, &address->v4);
  int error = socket_status(
      setsockopt(listener, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, (const char *)&on, sizeof on));
  if (!error)
    error = socket_bind(listener, &address->any);
  if (!error)
    error = socket_name(listener, false, &address->any, &size);
  return error ? error : socket_status(listen(listener, MOST_OTHER_CLIENTS));
}

/* Any process can connect to the port, so the client that is accepted has to be checked. */
static int accept_ours(SOCKET listener, SOCKET client, SOCKET *accepted) {
  union socket_address ours;
  int size = sizeof ours;
  int error = socket_name(client, false, &ours.any, &size);
  for (int others = 0; !error && others <= MOST_OTHER_CLIENTS; others++) {
    struct sockaddr_in peer;
    size = sizeof peer;
    SOCKET socket = accept(listener, (struct sockaddr *)&peer, &size);
    if (socket == INVALID_SOCKET)
      return win_last_error();
    if (peer.sin_port == ours.v4.sin_port && peer.sin_addr.s_addr == ours.v4.sin_addr.s_addr) {
      SetHandleInformation((HANDLE)socket, HANDLE_FLAG_INHERIT, 0);
      *accepted = socket;
      return 0;
    }
    socket_close(socket);
  }
  return error ? error : UV_ECONNABORTED;
}

static int connect_pair(SOCKET listener, int type, int protocol, SOCKET pair[2]) {
  union socket_address address;
  int error = listen_on_loopback(listener, &address);
  if (!error)
    error = socket_create_blocking(AF_INET, type, protocol, &pair[0]);
  if (!error)
    error = socket_status(connect(pair[0], &address.any, sizeof address.v4));
  return error ? error : accept_ours(listener, pair[0], &pair[1]);
}

int uv_socketpair(int type, int protocol, uv_os_sock_t socket_vector[2], int flags0, int flags1) {
  if (simulated_loop(NULL))
    return UV_ENOTSUP;
  SOCKET listener;
  SOCKET pair[2] = {INVALID_SOCKET, INVALID_SOCKET};
  int error = socket_create_blocking(AF_INET, type, protocol, &listener);
  if (error)
    return error;
  error = connect_pair(listener, type, protocol, pair);
  socket_close(listener);
  if (!error && flags0 & UV_NONBLOCK_PIPE)
    error = socket_set_nonblocking(pair[0]);
  if (!error && flags1 & UV_NONBLOCK_PIPE)
    error = socket_set_nonblocking(pair[1]);
  for (int end = 0; end < 2; end++) {
    if (!error)
      socket_vector[end] = pair[end];
    else if (pair[end] != INVALID_SOCKET)
      socket_close(pair[end]);
  }
  return error;
}
