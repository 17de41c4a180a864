/* What a simulated host's loop asks of its world in place of the OS. Its sockets come through the
 * provider. Each of these is called only for a loop whose `simulator` is set. */
#ifndef XUV_SEAM_SIMULATOR_H
#define XUV_SEAM_SIMULATOR_H

#include "base/base.h"

struct inventory;
struct loop;

/* In the `ai_flags` of a list from `find_addresses`, which is one block of the library's memory. No
 * system gives this bit a meaning. */
#define ADDRESSES_SIMULATED 0x08000000

struct simulator {
  /* The host whose code this thread is running, or NULL. */
  struct loop *(*current)(void);

  /* uv_run(), by way of loop_run(). */
  int (*run)(struct loop *loop, uv_run_mode mode);

  /* Runs the world until the host has an event or mail, or until `deadline`. */
  void (*wait)(struct loop *loop, uint64_t deadline);

  /* Hands the sockets' events to their handles, and returns their number. */
  unsigned (*deliver)(struct loop *loop);

  /* In place of poller_wake(), and as safe. */
  void (*wake)(struct loop *loop);

  /* A callback is about to be called. */
  void (*note_call)(struct loop *loop, const char *kind, any_function function);

  uint64_t (*now)(const struct loop *loop);
  void (*sleep)(struct loop *loop, uint64_t ns);
  void (*fill_random)(struct loop *loop, void *buffer, size_t size);

  /* As pool_add(); and pool_withdraw() for a job that is JOB_CANCELABLE. */
  int (*add_job)(struct loop *loop, const void *pool, void *job);
  void (*withdraw_job)(void *job);

  /* As fs_perform(). */
  void (*perform)(struct loop *loop, uv_fs_t *req);

  /* The file at `path` is about to be replaced by other means. Gives 0, or UV_EIO after a crash. */
  int (*prepare_replace)(struct loop *loop, const char *path);

  /* As resolver_find_*(). */
  int (*find_addresses)(struct loop *loop, const char *node, const char *service,
                        const struct addrinfo *hints, struct addrinfo **result);
  int (*find_names)(struct loop *loop, const struct sockaddr *address, int flags,
                    char host[NI_MAXHOST], char service[NI_MAXSERV]);

  /* As os_host_name() and os_list_addresses(). */
  int (*host_name)(struct loop *loop, char *buffer, size_t *size);
  int (*list_addresses)(struct loop *loop, struct inventory *addresses);
};

#endif
