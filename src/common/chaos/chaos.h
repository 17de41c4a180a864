/* The state of chaos on one loop. It does only what a real system might, and where it lacks memory
 * it does nothing. */
#ifndef XUV_CHAOS_CHAOS_H
#define XUV_CHAOS_CHAOS_H

#include "loop/loop.h"
#include "seam/chaos.h"

/* Each has a generator of its own, so that the timing of one does not change another's choices. */
enum choice {
  CHOICE_READ,
  CHOICE_WRITE,
  CHOICE_EVENTS,
  CHOICE_ORDER,
  CHOICE_DELAY,
  CHOICE_COUNT
};

struct chaos {
  struct loop_part part;
  struct loop *loop;
  uint64_t generators[CHOICE_COUNT];

  struct mail *held; /* to be posted in this order, when the timer is due */
  struct mail **held_end;
  unsigned held_count;
  unsigned extensions; /* how many more times the timer may wait for others to join */
  uv_timer_t timer;
  struct list exits; /* those that are held or posted */
};

static inline struct chaos *chaos_of(const struct loop *loop) {
  return (struct chaos *)loop->parts[PART_CHAOS];
}

/* A number from 0 to `count` - 1. */
size_t chaos_choose(struct chaos *chaos, enum choice choice, size_t count);

/* The members of `struct chaos_hooks` that cuts.c and delays.c supply. */
ssize_t chaos_read(uv_stream_t *stream, const uv_buf_t *buffer);
ssize_t chaos_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                    uv_stream_t *send_handle);
ssize_t chaos_try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                        uv_stream_t *send_handle);
void chaos_delay_job(struct loop *loop, struct mail *mail);
bool chaos_delay_exit(uv_process_t *process, int64_t status, int signum);
void chaos_forget_exit(uv_process_t *process);
void chaos_end_delays(struct loop *loop);

#endif
