/* Finding a program's races: real I/O, in pieces and orders that a test machine seldom produces.
 * docs/diagnostics.md is the guide. */
#ifndef XUV_CHAOS_H
#define XUV_CHAOS_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/** From now until `loop` closes, cuts its streams' reads and writes at random places, shuffles the
 *  events of each poll, and delays and reorders finished jobs and children's exits. A second call
 *  only sets the seed.
 *  @return 0, UV_EINVAL for a closed loop, UV_ENOTSUP for a simulated one, or UV_ENOMEM. */
UV_EXTERN int xuv_chaos_start(uv_loop_t *loop, uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif
