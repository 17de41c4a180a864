/* What every source file needs: the public API, the ISO C basics and a few idioms. */
#ifndef XUV_BASE_BASE_H
#define XUV_BASE_BASE_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "uv.h"

#ifdef __GNUC__
#  define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#  define PREFETCH(address) __builtin_prefetch(address)
#  define NOINLINE __attribute__((noinline))
#else
#  define UNLIKELY(condition) (condition)
#  define PREFETCH(address) ((void)(address))
#  define NOINLINE
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

/* The `type` whose `member` is at `pointer`. */
#define CONTAINER_OF(pointer, type, member)                                                        \
  ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Lays `struct name` over a public struct that the program allocates, and defines `name_of()`. */
#define OVERLAY(name, public_type)                                                                 \
  _Static_assert(sizeof(struct name) <= sizeof(public_type), #name " outgrew " #public_type);      \
  _Static_assert(_Alignof(struct name) <= _Alignof(public_type), #name " is overaligned");         \
  static inline struct name *name##_of(const public_type *object) {                                \
    return (struct name *)object;                                                                  \
  }

/* Holds a member of an overlay to the offset of the public field that it stands for. */
#define SAME_FIELD(type, member, public_type, field)                                               \
  _Static_assert(offsetof(type, member) == offsetof(public_type, field), #field " has moved")

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)
#define NS_PER_DAY (86400 * NS_PER_SECOND)

/* In place of a count or a status: the operation is under way. No error has this value. */
#define RESULT_PENDING (UV_ERRNO_MAX - 1)

/* The public clocks tell a simulated host its world's time. Inside the library those names mean the
 * OS's own clocks, except in system/time_of_day.c, which defines the public ones. */
#define uv_hrtime os_hrtime
#define uv_clock_gettime os_clock_gettime
#define uv_sleep os_sleep
uint64_t os_hrtime(void);
int os_clock_gettime(uv_clock_id clock_id, uv_timespec64_t *ts);
void os_sleep(unsigned int msec);

/* A callback of any type, kept only to be compared or named. */
typedef void (*any_function)(void);

static inline uint64_t saturating_add(uint64_t a, uint64_t b) {
  return a + b < a ? UINT64_MAX : a + b;
}

/* The time `ms` after `start`, which is in ns. */
static inline uint64_t time_after(uint64_t start, uint64_t ms) {
  return saturating_add(start, ms < UINT64_MAX / NS_PER_MS ? ms * NS_PER_MS : UINT64_MAX);
}

static inline size_t buffers_size(const uv_buf_t *buffers, unsigned count) {
  size_t size = 0;
  for (unsigned i = 0; i < count; i++)
    size += buffers[i].len;
  return size;
}

#endif
