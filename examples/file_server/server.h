/* The parts of the file server. A request passes through connection.c, reply.c and transfer.c.
 * All use only uv_* calls; xuv/ has a second lifetime.c, hand_over.c and transfer.c that use
 * xuv's own, and tls/ puts a TLS filter in place of plain.c. */

#ifndef FILE_SERVER_SERVER_H
#define FILE_SERVER_SERVER_H

#include "http.h"

#include <stdint.h>
#include <uv.h>

enum {
  MAX_FOLDER = 1024,
  MAX_LOCATION = 800,
  MAX_HEAD = 320 + MAX_LOCATION
};

/* There is one of these for each thread. */
struct server {
  uv_loop_t loop;
  uv_thread_t thread;
  uv_tcp_t listener;
  uv_signal_t interrupt;
  uv_signal_t termination;
  struct server *next; /* They form a ring. */
  struct server *turn; /* Who gets the next client, if this one accepts for all; else NULL. */
  const char *folder;
  size_t folder_size;
  uint64_t idle_ms;
  bool stopping;
};

enum connection_state {
  WAITING,  /* For a whole request. */
  REPLYING, /* A file request or a write is in flight. */
  DRAINING  /* Discarding input: to close with unread bytes would send a reset and lose the last
               reply. */
};

struct connection {
  uv_tcp_t socket;
  uv_stream_t *stream; /* The socket, or a filter over it. */
  void *wire;          /* The filter's memory. */
  struct server *server;
  enum connection_state state;
  bool paused;
  bool input_ended;
  uv_shutdown_t shutdown;

  uv_fs_t file_request;
  uv_write_t write;
  uv_write_t body_write; /* For xuv/transfer.c. */
  uv_file file;
  uint64_t offset; /* The part of the file still to send is from here to `end`. */
  uint64_t end;
  char *chunk;
  size_t head_size;
  size_t checked; /* How much of `path` is known to hold no link. */
  char head[MAX_HEAD];
  char path[MAX_FOLDER + HTTP_MAX_PATH];

  struct http_request request;
  size_t input_size;
  char input[HTTP_MAX_REQUEST];
};

/* main.c */
extern uv_mutex_t gmtime_lock;
/* Exits if there is an error. */
void require(int error, const char *action, const char *subject);

/* connection.c */
/* On the thread that serves it. Closes it if there is an error. */
void connection_start(struct connection *connection, int error);
void connection_reply_done(struct connection *connection);
/* Closes now if no reply is in progress. */
void connection_stop(struct connection *connection);

/* reply.c: answers `connection->request`, then calls connection_reply_done. */
void reply_start(struct connection *connection, enum http_status status);
void reply_finish(struct connection *connection, int error);

/* transfer.c: sends `head` and the file's range, then calls reply_finish. */
void transfer_start(struct connection *connection);

/* plain.c: what lies between HTTP and the socket. */
extern const char wire_scheme[];
/* Gives NULL, or what is wrong with the options. */
const char *wire_prepare(const char *certificate, const char *key);
/* May put a filter in `connection->stream`. */
int wire_open(struct connection *connection);

/* lifetime.c: closes a connection that makes no progress, and frees it. */
struct connection *connection_allocate(void);
int lifetime_start(struct connection *connection);
/* Closes it in `timeout` ms, which slow input does not prolong. */
void lifetime_limit(struct connection *connection, uint64_t timeout);
/* These go around a reply, for which the memory lasts even if the connection is closed. */
void lifetime_hold(struct connection *connection);
void lifetime_release(struct connection *connection);
void connection_close(struct connection *connection);

/* hand_over.c */
/* Keeps the server's loop running while connections may come to it. */
int hand_over_expect(struct server *server, bool expect);
/* Moves it to `server`, where connection_start follows. */
int hand_over(struct connection *connection, struct server *server);

#endif
