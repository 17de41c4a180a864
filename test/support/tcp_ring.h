/* For tests of TCP on io_uring, on Linux. */
#ifndef TEST_TCP_RING_H
#define TEST_TCP_RING_H

#include <sys/syscall.h>
#include <unistd.h>

#include "network.h"

enum {
  PEEK_OFFSET = 42 /* SO_PEEK_OFF */
};

/** Asks the kernel, not the library. */
static inline bool has_tcp_ring(void) {
  uint32_t parameters[30] = {0};
  int ring = (int)syscall(425 /* io_uring_setup */, 1, parameters);
  int probe = socket(AF_INET, SOCK_STREAM, 0);
  bool peeks = setsockopt(probe, SOL_SOCKET, PEEK_OFFSET, &(int){0}, sizeof(int)) == 0;
  close_socket(probe);
  return ring >= 0 && close(ring) == 0 && peeks;
}

/** Only a socket on the ring has an offset for peeks. uv_fileno() would take it off. */
static inline bool is_on_ring(const uv_tcp_t *tcp) {
  int offset = -1;
  (void)getsockopt(tcp->io_watcher.fd, SOL_SOCKET, PEEK_OFFSET, &offset,
                   &(socklen_t){sizeof offset});
  return offset >= 0;
}

#endif
