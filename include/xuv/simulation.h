/* Deterministic simulation: hosts on a simulated network, on one thread and in virtual time. The
 * same seed gives the same run. docs/simulation.md is the guide.
 *
 * A world belongs to one thread at a time. Times are in ns. */
#ifndef XUV_SIMULATION_H
#define XUV_SIMULATION_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A clock, a seeded generator, and the network between some hosts. */
typedef struct xuv_world_s xuv_world_t;

/** A machine in a world: a name, an address and a loop. It lasts as long as the world. */
typedef struct xuv_host_s xuv_host_t;

/** The most hosts in one world. */
#define XUV_WORLD_MAX_HOSTS 256

/** A duration with no end, for xuv_world_run(). */
#define XUV_FOREVER UINT64_MAX

/* Worlds */

/** Makes a world with no hosts, at time 0.
 *  @return 0, UV_EINVAL if `world` is NULL, UV_ENOMEM or UV_EAGAIN. */
UV_EXTERN int xuv_world_create(xuv_world_t **world, uint64_t seed);

/** Ends every host as a crash does, though files stay as written, and frees the world.
 *  @return 0, also for NULL, or UV_EBUSY from the code of one of its hosts. */
UV_EXTERN int xuv_world_destroy(xuv_world_t *world);

/** Why xuv_world_run() returned. */
typedef enum {
  XUV_WORLD_ENDED,   /**< Nothing can happen any more, and no loop is alive. */
  XUV_WORLD_STUCK,   /**< Nothing can happen any more, yet a loop waits. */
  XUV_WORLD_TIME_UP, /**< More would happen later. */
  XUV_WORLD_STOPPED  /**< uv_stop() was called on a host's loop. */
} xuv_world_result;

/** Runs the hosts for `duration`, or XUV_FOREVER. Unless it is stopped, all of a finite duration
 *  passes. uv_run() on one host's loop also runs the rest of the world, while that loop waits.
 *  A waiting xuv_fs_lock() retries on a timer, so one that never succeeds keeps the world running.
 *  @return An xuv_world_result, UV_EINVAL for NULL, or UV_EBUSY from the code of a host. */
UV_EXTERN int xuv_world_run(xuv_world_t *world, uint64_t duration);

/** The time since the world was made. */
UV_EXTERN uint64_t xuv_world_now(const xuv_world_t *world);

/** The world's next random number below `bound`, or any 64 bits if that is 0. */
UV_EXTERN uint64_t xuv_world_random(xuv_world_t *world, uint64_t bound);

/** A hash of the run so far: its callbacks, the bytes sent and written, its faults, and their
 *  times. It does not depend on the platform, but may change with xuv's version. */
UV_EXTERN uint64_t xuv_world_digest(const xuv_world_t *world);

/** Writes what happens from now on to `stream`, in the Chrome trace format, one event to a line.
 *  NULL, or destroying the world, ends that. The stream stays the caller's to check and close.
 *  @return 0, UV_EINVAL for no world, UV_EBUSY if it is being recorded, or UV_ENOMEM. */
UV_EXTERN int xuv_world_record(xuv_world_t *world, FILE *stream);

/** Prints each host's state, and what its loop waits for. NULL means stderr. */
UV_EXTERN void xuv_world_print_waiting(xuv_world_t *world, FILE *stream);

/* Hosts */

/** Starts or ends a host's program. `data` is that of its options. */
typedef void (*xuv_host_cb)(xuv_host_t *host, void *data);

/** A host. All but the name may be zero. */
typedef struct xuv_host_options_s {
  const char *name;     /**< What lookups find it by: 1 to 253 letters, digits, '-', '_' or '.'. */
  const char *address;  /**< IPv4. NULL is the first free one from 10.0.0.1 on. */
  const char *address6; /**< IPv6, or NULL for none beside ::1. */
  uint64_t job_time;    /**< The most for a job, file request or lookup: up to a day; 0 is 1 ms. */
  xuv_host_cb start_cb; /**< Opens handles on the new loop, at creation and at each restart. */
  uv_close_cb close_cb; /**< For each handle that a crash has to close. */
  xuv_host_cb end_cb;   /**< After a crash has closed the loop: frees what is left. */
  void *data;
  void *reserved[4]; /**< Must be zero. */
} xuv_host_options_t;

/** Adds a host, stores it in `*host` unless `host` is NULL, and calls its `start_cb`.
 *  @return 0, UV_EINVAL, UV_EEXIST if the name is taken, UV_EADDRINUSE if an address is,
 *  UV_ENOSPC past XUV_WORLD_MAX_HOSTS, or an error of uv_loop_init(). */
UV_EXTERN int xuv_host_create(xuv_world_t *world, xuv_host_t **host,
                              const xuv_host_options_t *options);

/** The host's loop, at the same address after a restart. NULL while it has none. */
UV_EXTERN uv_loop_t *xuv_host_loop(xuv_host_t *host);

/** Cuts the host's power. Its sockets vanish and their peers are not told, and what it wrote to
 *  files and did not sync is kept, torn or dropped. Then, so that its program can free memory, its
 *  requests are cancelled and its loop is drained and closed; nothing that those callbacks do
 *  reaches the network or a file. Last comes `end_cb`, whose calls are no longer simulated. If the
 *  host's own code is running, the callbacks come when that returns.
 *  @return 0, UV_EINVAL for NULL, UV_EALREADY if it is down, or the error of rewriting a file,
 *  after which it is down too. */
UV_EXTERN int xuv_host_crash(xuv_host_t *host);

/** Gives a host that has crashed, or closed its loop, a new loop, and calls its `start_cb`.
 *  @return 0, UV_EINVAL for NULL, UV_EBUSY if it still has a loop, its code is running or its world
 *  is being destroyed, or an error of uv_loop_init(). */
UV_EXTERN int xuv_host_restart(xuv_host_t *host);

/* The network. In each of these a NULL host stands for every other one. They return 0, or UV_EINVAL
 * for no world or a host of another. */

/** One direction between two hosts. Chances are from 0 to 1. All zero is perfect and instant. */
typedef struct xuv_link_s {
  uint64_t latency;     /**< The least that a packet takes. */
  uint64_t jitter;      /**< Up to this much more, at random. Packets still keep their order. */
  uint64_t bandwidth;   /**< In bytes a second; 0 is unlimited. */
  double loss;          /**< Of a packet. TCP sends it again, later. */
  double duplication;   /**< Of a datagram. */
  double reordering;    /**< Of a datagram being held back, for later ones to pass. */
  double splitting;     /**< Of a TCP write being cut at a random place. */
  uint64_t reserved[4]; /**< Must be zero. */
} xuv_link_t;

/** Sets the link for what is sent from now on. With both hosts NULL it is also that of hosts to
 *  come; at first it is 100 us of latency and 400 us of jitter. A host's link to itself, which is
 *  perfect, changes only if it is named twice. UV_EINVAL also for a chance out of range, or a
 *  latency or jitter of more than a day. */
UV_EXTERN int xuv_world_set_link(xuv_world_t *world, xuv_host_t *from, xuv_host_t *to,
                                 const xuv_link_t *link);

/** Drops every packet between `a` and `b`, those under way included, until xuv_world_heal(). */
UV_EXTERN int xuv_world_partition(xuv_world_t *world, xuv_host_t *a, xuv_host_t *b);

/** Ends a partition. TCP goes on at its next retransmission. */
UV_EXTERN int xuv_world_heal(xuv_world_t *world, xuv_host_t *a, xuv_host_t *b);

/** Breaks every TCP connection between `a` and `b`, with UV_ECONNRESET at both ends. */
UV_EXTERN int xuv_world_reset(xuv_world_t *world, xuv_host_t *a, xuv_host_t *b);

#ifdef __cplusplus
}
#endif

#endif
