/* Clocks and sleeping. */
#ifndef UV_CLOCK_H
#define UV_CLOCK_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The clocks of uv_clock_gettime(). */
typedef enum {
  UV_CLOCK_MONOTONIC, /**< Never goes back; its start is arbitrary. */
  UV_CLOCK_REALTIME   /**< Time since 1970, which can be adjusted. */
} uv_clock_id;

/** Seconds and nanoseconds. Where `long` has 32 bits it ends in 2038. */
typedef struct {
  long tv_sec;
  long tv_nsec;
} uv_timespec_t;

/** Seconds and nanoseconds. */
typedef struct {
  int64_t tv_sec;
  int32_t tv_nsec;
} uv_timespec64_t;

/** Seconds and microseconds. Where `long` has 32 bits it ends in 2038. */
typedef struct {
  long tv_sec;
  long tv_usec;
} uv_timeval_t;

/** Seconds and microseconds. */
typedef struct {
  int64_t tv_sec;
  int32_t tv_usec;
} uv_timeval64_t;

/** Monotonic time in nanoseconds, from an arbitrary start. */
UV_EXTERN uint64_t uv_hrtime(void);

/** Reads a clock.
 *  @return 0, UV_EINVAL for an unknown one, or UV_EFAULT if `ts` is NULL. */
UV_EXTERN int uv_clock_gettime(uv_clock_id clock_id, uv_timespec64_t *ts);

/** Reads the time since 1970.
 *  @return 0, or UV_EINVAL if `tv` is NULL. */
UV_EXTERN int uv_gettimeofday(uv_timeval64_t *tv);

/** Blocks the calling thread for `msec` milliseconds, even if signals arrive. */
UV_EXTERN void uv_sleep(unsigned int msec);

#ifdef __cplusplus
}
#endif

#endif
