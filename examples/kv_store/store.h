/* A key-value store on three replicas, for one writer at a time. A value counts as stored once two
 * replicas have it on disk, and a reader asks two, so one of those must know it.
 *
 * The replica and the client use only uv_* calls. Neither knows whether it is being simulated. */
#ifndef STORE_H
#define STORE_H

#include "../example.h"

enum {
  REPLICAS = 3,
  MAJORITY = 2,
  MOST_KEYS = 256
};

/* A request, its reply, and an entry in a replica's log. All three machines have one byte order. */
struct record {
  uint32_t checksum; /* of the rest */
  uint32_t number;   /* pairs a reply with its request */
  uint32_t is_put;
  uint32_t version; /* 0 if the key has no value */
  char key[16];
  char value[32];
};

/* A connection that carries records. Its memory is freed when it closes. */
struct channel {
  uv_tcp_t tcp;
  uv_connect_t connect;
  void *owner;
  void (*on_record)(struct channel *channel, struct record *record); /* NULL at the end */
  struct record partial;
  size_t filled;
};

uint32_t record_checksum(const struct record *record);
struct channel *channel_open(uv_loop_t *loop, void *owner,
                             void (*on_record)(struct channel *channel, struct record *record));
void channel_read(struct channel *channel);
void channel_send(struct channel *channel, struct record record);
void channel_close(struct channel *channel);

/* The close callback of every handle here. It frees channels, whose `data` is not NULL. */
void free_channel(uv_handle_t *handle);

struct replica {
  const char *ip, *log_path;
  int port;
  bool has_bug; /* it acknowledges a put that is written, but not yet synced */

  uv_tcp_t listener;
  uv_file log;
  int64_t log_size;
  uv_fs_t request;
  struct put *puts; /* the first is on its way to the disk */
  struct record table[MOST_KEYS];
};

/* The first four members are set. Gives the port. */
int replica_start(struct replica *replica, uv_loop_t *loop);

/* After its loop has closed. */
void replica_free(struct replica *replica);

struct client {
  struct sockaddr_in addresses[REPLICAS];
  void (*on_done)(struct client *client, const struct record *result);

  uv_timer_t patience;
  struct channel *channels[REPLICAS];
  struct record request, newest;
  bool has_answered[REPLICAS];
  bool will_put;
};

/* The first two members are set. */
void client_start(struct client *client, uv_loop_t *loop);

/* Stores `value` or, if that is NULL, fetches it. It tries until it has succeeded. */
void client_ask(struct client *client, const char *key, const char *value);
void client_close(struct client *client);

/* Runs the store under `count` seeds, and gives the exit status. */
int simulate(int first_seed, int count, bool has_bug, const char *timeline_path);

#endif
