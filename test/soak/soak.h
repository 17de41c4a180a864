/* What the parts of the soak share. */
#ifndef SOAK_H
#define SOAK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <uv.h>

#include "../model/bytes.h"

/* main.c */
_Noreturn void fail(const char *rule, int error, const char *file, int line);
void require_ok(int status, const char *call, const char *file, int line);
#define REQUIRE(rule) ((rule) ? (void)0 : fail(#rule, 0, __FILE__, __LINE__))
#define REQUIRE_OK(call) require_ok(call, #call, __FILE__, __LINE__)
void *allocate(size_t size);                                               /* zeroed */
void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer); /* until the next read */
void close_loop(uv_loop_t *loop); /* and the handles that it still has */
void watchdog_feed(void);

/* usage.c: what the process holds. */
struct usage {
  long descriptors;
  long blocks; /* that the library has allocated */
  long resident_kib;
};
void usage_begin(void); /* before any use of the library */
struct usage usage_now(void);

/* server.c: echoes, with back-pressure and half-close. */
struct server {
  uv_tcp_t tcp;
  uv_pipe_t pipe;
  struct sockaddr_in address;
  char name[32]; /* of the pipe, in the abstract namespace */
  atomic_long closed;
};
void server_start(uv_loop_t *loop, struct server *server);

/* Initialises `tcp` and connects it from an address of its own, so that ports never run out. */
void server_dial(const struct server *server, uv_loop_t *loop, uv_tcp_t *tcp, uv_connect_t *req,
                 uv_connect_cb cb);

/* client.c: one random conversation, with the server or with a child. */
extern struct tally {
  unsigned long connections, finished, resets, pauses, children, killed;
  unsigned long long bytes;
} tally;
void client_start(uv_loop_t *loop, const struct server *server, void (*on_end)(void));
int child_main(void);

int churn_main(void);
int crowd_main(void);

#endif
