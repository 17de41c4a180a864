/* A world and its hosts. Everything that is to happen is an event in one heap, ordered by time and
 * then by a number. Nothing that decides an order may depend on a pointer, a real clock or the size
 * of a type, and no expression may draw two random numbers. */
#ifndef XUV_SIM_WORLD_H
#define XUV_SIM_WORLD_H

#include "base/memory.h"
#include "base/splitmix.h"
#include "base/table.h"
#include "loop/phases.h"
#include "sim/endpoint.h"

enum {
  LONGEST_NAME = 253
};

#define CERTAIN (UINT64_C(1) << 32)

/* It is in the heap for as long as its owner exists, so setting it cannot fail. */
struct event {
  uint32_t index;
  void (*fire)(struct event *event);
};

/* An xuv_link_t, with chances as parts of CERTAIN. */
struct link {
  uint64_t latency, jitter, bandwidth;
  uint64_t loss, duplication, reordering, splitting;
};

/* From one host to another. */
struct route {
  struct link link;
  bool is_cut;
  uint64_t free_at;      /* when all that it was given has left */
  uint64_t last_arrival; /* so that packets keep their order */
};

struct xuv_world_s {
  uint64_t now;
  uint64_t random;
  uint64_t digest;
  uint64_t events_set;
  struct heap events;
  struct list datagrams; /* under way */
  struct link default_link;
  struct timeline *timeline; /* or NULL */
  atomic_bool has_mail;      /* for some host that was asleep */
  bool is_stopped;
  bool is_ending;   /* so no host may be restarted */
  unsigned entered; /* hosts whose code is running */
  unsigned host_count;
  xuv_host_t *hosts[XUV_WORLD_MAX_HOSTS];
};

enum host_state {
  HOST_UP,
  HOST_CRASHED, /* cut off, but its loop is yet to be closed */
  HOST_DOWN,
};

struct xuv_host_s {
  struct loop_part part;
  uv_loop_t loop;
  xuv_world_t *world;
  unsigned index;
  char name[LONGEST_NAME + 1];
  struct ip ip4, ip6; /* the second is all zero if it has none */
  xuv_host_options_t options;

  enum host_state state;
  struct event turn;
  unsigned entered;    /* calls of its code that are in progress */
  bool is_taking_turn; /* rather than inside the user's uv_run() */
  bool is_waiting;     /* its last turn ended at a wait */
  uint64_t awake_at;   /* uv_sleep() puts its time ahead of the world's */
  uint64_t next_poll;  /* an iteration takes time, or a busy loop would stop the clock */

  struct list sockets;
  struct list ready; /* those of them with something to report */
  struct table ports;
  uint64_t sockets_made;
  struct list jobs;
  struct list files, descriptors;
  struct route routes[XUV_WORLD_MAX_HOSTS]; /* by the index of the other end */
};

static inline xuv_host_t *host_of(const struct loop *loop) {
  return CONTAINER_OF(loop->parts[PART_HOST], xuv_host_t, part);
}

static inline uint64_t host_now(const xuv_host_t *host) {
  return LARGER(host->world->now, host->awake_at);
}

static inline struct route *route_between(xuv_host_t *from, const xuv_host_t *to) {
  return &from->routes[to->index];
}

static inline bool world_chance(xuv_world_t *world, uint64_t parts) {
  return parts > 0 && xuv_world_random(world, 0) >> 32 < parts;
}

static inline uint64_t event_time(const xuv_world_t *world, const struct event *event) {
  return world->events.entries[event->index].key;
}

/* Empties a list of blocks that begin with their link. */
static inline void blocks_free(struct list *list) {
  for (struct list *node; (node = list_take(list));)
    memory_free(node);
}

/* world.c */

/* The event starts at NEVER, where it also returns as it fires. False if there is no memory. */
bool event_open(xuv_world_t *world, struct event *event, void (*fire)(struct event *event));
void event_close(xuv_world_t *world, struct event *event);

/* Events of one time fire in the order set. Turns follow them, in a seeded order. */
void event_set(xuv_world_t *world, struct event *event, uint64_t time);
void event_set_turn(xuv_world_t *world, struct event *event, uint64_t time);

/* Fires the next event, unless there is none up to the time `limit`. */
bool world_step(xuv_world_t *world, uint64_t limit);

/* Sets every host's next turn, for user code may have changed hosts other than its own. */
void world_reschedule(xuv_world_t *world);

/* host.c */

/* Prepares the process for hosts. */
int hosts_set_up(void);

/* These bracket every call of a host's code. The first gives what the second needs. */
xuv_host_t *host_enter(xuv_host_t *host);
void host_leave(xuv_host_t *host, xuv_host_t *outer);

/* Sets the host's next turn: by its loop's state, or for an event that has just come. */
void host_schedule(xuv_host_t *host);
void host_wake(xuv_host_t *host);

/* As a crash. Files are left as written unless `tears`. */
int host_end(xuv_host_t *host, bool tears);

/* links.c */

void routes_open(xuv_host_t *host);

/* The host at `ip` as `from` sees it, or NULL. */
xuv_host_t *host_at(xuv_host_t *from, const struct ip *ip);

/* Puts a packet on a route now, and gives the time of its arrival. */
uint64_t route_send(xuv_host_t *from, xuv_host_t *to, size_t size);

/* Whether a packet that is arriving now has been lost, or finds no machine. */
bool route_drops(xuv_host_t *from, xuv_host_t *to);

/* How long `size` bytes occupy a link. */
uint64_t link_time(const struct link *link, size_t size);

/* journal.c: the digest and the timeline */

/* `kind` is a literal. `peer` and `bytes` may be NULL. */
void journal_note(xuv_host_t *host, const char *kind, const struct endpoint *peer,
                  const void *bytes, size_t size);
void journal_note_call(struct loop *loop, const char *kind, any_function function);
void journal_note_host(xuv_host_t *host);

/* jobs.c */

int jobs_add(struct loop *loop, const void *pool, void *request);
void jobs_withdraw(void *request);

/* Cancels the jobs that have not run, and completes the others. */
void jobs_abandon(xuv_host_t *host);

/* names.c: these are members of `struct simulator` */

int names_find_addresses(struct loop *loop, const char *node, const char *service,
                         const struct addrinfo *hints, struct addrinfo **result);
int names_find_names(struct loop *loop, const struct sockaddr *address, int flags,
                     char name[NI_MAXHOST], char service[NI_MAXSERV]);
int names_list_addresses(struct loop *loop, struct inventory *addresses);

/* Whatever the letter case, and with or without a last dot. */
xuv_host_t *host_named(const xuv_world_t *world, const char *name);

/* disk.c */

void disk_perform(struct loop *loop, uv_fs_t *req);
int disk_prepare_replace(struct loop *loop, const char *path);

/* Decides what is left of the writes that were not synced. */
int disk_lose_power(xuv_host_t *host);

/* Closes the descriptors that the host has left open, and forgets its files. */
void disk_close(xuv_host_t *host);

#endif
