/* Pipes and socket pairs for users. */
#include "loop/loop.h"
#include "unix.h"

static int finish_pair(const int made[2], int flags0, int flags1, int pair[2]) {
  int error = flags0 & UV_NONBLOCK_PIPE ? descriptor_set_nonblocking(made[0], true) : 0;
  if (!error && flags1 & UV_NONBLOCK_PIPE)
    error = descriptor_set_nonblocking(made[1], true);
  for (int end = 0; end < 2; end++) {
    if (error)
      descriptor_close(made[end]);
    else
      pair[end] = made[end];
  }
  return error;
}

int uv_pipe(uv_file fds[2], int read_flags, int write_flags) {
  int made[2];
  int error = simulated_loop(NULL) ? UV_ENOTSUP : descriptor_pipe(made);
  return error ? error : finish_pair(made, read_flags, write_flags, fds);
}

int uv_socketpair(int type, int protocol, uv_os_sock_t socket_vector[2], int flags0, int flags1) {
  int made[2];
  int error = simulated_loop(NULL) ? UV_ENOTSUP : descriptor_socket_pair(type, protocol, made);
  return error ? error : finish_pair(made, flags0, flags1, socket_vector);
}
