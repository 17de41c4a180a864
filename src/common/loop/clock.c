/* The loop's time, real or virtual. */
#include "loop/phases.h"

#define LATEST_TIME (UINT64_MAX / 2)

void clock_update(struct loop *loop) {
  loop->clock_is_stale = false;
  loop->now = clock_read(loop);
}

void uv_update_time(uv_loop_t *loop) {
  clock_update(loop_of(loop));
}

uint64_t uv_now(const uv_loop_t *loop) {
  return loop_of(loop)->now / NS_PER_MS;
}

uint64_t xuv_now_ns(const uv_loop_t *loop) {
  return loop_of(loop)->now;
}

int xuv_set_clock(uv_loop_t *public, xuv_clock_mode mode) {
  if (mode != XUV_CLOCK_REAL && mode != XUV_CLOCK_VIRTUAL && mode != XUV_CLOCK_MANUAL)
    return UV_EINVAL;
  struct loop *loop = loop_of(public);
  if (loop->simulator)
    return UV_ENOTSUP;
  if (loop->clock != XUV_CLOCK_REAL)
    loop->clock_offset = loop->now - uv_hrtime(); /* wraps if the loop is behind, as it should */
  loop->clock = mode;
  if (loop->chaos)
    loop->chaos->end_delays(loop);
  return 0;
}

int xuv_clock_advance(uv_loop_t *public, uint64_t ns) {
  struct loop *loop = loop_of(public);
  if (loop->clock == XUV_CLOCK_REAL)
    return UV_EINVAL;
  if (loop->simulator)
    return UV_ENOTSUP;
  if (saturating_add(loop->now, ns) > LATEST_TIME)
    return UV_ERANGE;
  loop->now += ns;
  return 0;
}
