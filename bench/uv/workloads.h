/* The workloads on libuv's API. The same binary runs on libuv and on xuv. */
#ifndef WORKLOADS_H
#define WORKLOADS_H

#include "bench.h"

#include <uv.h>

/* clang-format off */
#define WORKLOADS(X) \
  X(timer_turns) X(timer_restart) X(timer_shuffle) X(timer_fire) X(timer_precise) \
  X(empty_iteration) X(async_one) X(async_ping_pong) X(poll_one) X(signal_one) \
  X(pool) X(pool_paced) X(cached_read) X(cached_stat) X(uncached_read) \
  X(direct_read) X(flood_lateness) X(spawn) X(child_exits) X(echo) \
  X(accepts) X(idle) X(bulk_tcp) X(bulk_pipe) X(small_writes) \
  X(datagrams) X(watch_start) X(watch_rename) X(watch_stop) X(post_flood) \
  X(write_cancel) X(packets)
/* clang-format on */

#define DECLARE(name) void bench_##name(unsigned size);
WORKLOADS(DECLARE)

#define LOOP uv_default_loop()

/* Starts the clock, and runs the loop until a callback finishes the benchmark. */
_Noreturn void run_loop(void);

/* Finds one of xuv's own functions and stores it in `*function`, which is NULL on libuv. */
void find_extension(const char *name, void *function);

/* Lends every read the same buffer. */
void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer);

#endif
