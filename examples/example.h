/* The few lines that the small examples share. Copy this file along with one of them. */

#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

/* Gives the result of a call that the program cannot do without, or exits with its error. */
#define MUST(call) must(call, #call)

static inline int must(int result, const char *what) {
  if (result < 0) {
    fprintf(stderr, "%s: %s\n", what, uv_strerror(result));
    exit(1);
  }
  return result;
}

/* Zeroed memory, or an exit. */
static inline void *allocate(size_t size) {
  void *block = calloc(1, size);
  must(block == NULL ? UV_ENOMEM : 0, "calloc");
  return block;
}

/* Prints how to run the program, and gives its exit status. */
static inline int usage(const char *text) {
  fprintf(stderr, "usage: %s\n", text);
  return 2;
}

/* The number in `text`, or -1. */
static inline int number_between(const char *text, int least, int most) {
  char *end;
  long number = strtol(text, &end, 10);
  return end != text && *end == '\0' && number >= least && number <= most ? (int)number : -1;
}

/* One buffer serves all the streams of a thread, if each read callback is done with its bytes
 * when it returns. */
static inline void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  static _Thread_local char shared[64 * 1024];
  (void)handle, (void)suggested;
  *buffer = uv_buf_init(shared, sizeof shared);
}

/* Gives the port, which the system picks if `port` is 0. */
static inline int listen_on_loopback(uv_loop_t *loop, uv_tcp_t *listener, int port,
                                     uv_connection_cb on_connection) {
  struct sockaddr_in address;
  int size = sizeof address;
  MUST(uv_ip4_addr("127.0.0.1", port, &address));
  MUST(uv_tcp_init(loop, listener));
  must(uv_tcp_bind(listener, (struct sockaddr *)&address, 0), "cannot listen");
  must(uv_listen((uv_stream_t *)listener, SOMAXCONN, on_connection), "cannot listen");
  MUST(uv_tcp_getsockname(listener, (struct sockaddr *)&address, &size));
  return ntohs(address.sin_port);
}

static inline void print_port(int port) {
  printf("Listening on 127.0.0.1:%d\n", port);
  fflush(stdout);
}

#endif
