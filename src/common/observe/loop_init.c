/* The calls that make a loop. They are in this layer because the environment may ask for every new
 * loop to have an observer, chaos or a watchdog. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/variant.h"
#include "observe/observer.h"
#include "seam/os.h"

#define USUAL_TRACE_LIMIT (UINT64_C(1) << 30)

static struct {
  xuv_observe_options_t observe;
  xuv_watchdog_options_t watchdog;
  bool wants_chaos;
  uint64_t seed;
} requested;

static uv_loop_t default_loop;

/* Returns whether the variable is set and right. Otherwise `*number` stays. */
static bool read_number(const char *name, uint64_t least, uint64_t most, const char *what,
                        uint64_t *number) {
  const char *text = os_setting(name);
  if (!text || !text[0])
    return false;
  uint64_t value = 0;
  const char *at = text;
  for (; *at >= '0' && *at <= '9' && value <= (most - (uint64_t)(*at - '0')) / 10; at++)
    value = value * 10 + (uint64_t)(*at - '0');
  if (*at || value < least) {
    notice_send(NULL, NULL, (xuv_notice_t){0}, "%s is ignored: it must be %s, not %s", name, what,
                text);
    return false;
  }
  *number = value;
  return true;
}

static void read_trace(void) {
  static const char size[] = "a number of bytes from 524288";
  const char *path = os_setting("XUV_TRACE");
  uint64_t limit = USUAL_TRACE_LIMIT;
  if (!path || !path[0])
    return;
  bool keeps_latest = read_number("XUV_TRACE_LATEST", TRACE_LEAST_LIMIT, INT64_MAX, size, &limit);
  if (!keeps_latest)
    read_number("XUV_TRACE_LIMIT", TRACE_LEAST_LIMIT, INT64_MAX, size, &limit);
  trace_start_shared(path, limit, keeps_latest);
}

static void read_environment(void) {
  static const char interval[] = "a number of nanoseconds from 1 ms to a day";
  read_number("XUV_SLOW", 0, UINT64_MAX, "a number of nanoseconds", &requested.observe.slow);
  read_number("XUV_STUCK", NS_PER_MS, NS_PER_DAY, interval, &requested.watchdog.stuck);
  read_number("XUV_ALIVE", NS_PER_MS, NS_PER_DAY, interval, &requested.watchdog.alive);
  requested.wants_chaos =
      read_number("XUV_CHAOS", 0, UINT64_MAX, "a whole number of 64 bits", &requested.seed);
  const char *checked = os_setting("XUV_CHECKED");
  if (checked && checked[0] && strcmp(checked, "0") != 0)
    requested.observe.flags |= XUV_OBSERVE_CHECKED;
  read_trace();
}

static void complain(const char *variables, const char *function, int error) {
  char reason[NAME_SIZE];
  if (error == UV_ENOSYS)
    notice_send(NULL, NULL, (xuv_notice_t){0},
                "%s is ignored: this program has xuv linked statically, and must call %s()",
                variables, function);
  else if (error)
    notice_send(NULL, NULL, (xuv_notice_t){0}, "%s is ignored for a loop: %s", variables,
                uv_strerror_r(error, reason, sizeof reason));
}

static void apply_environment(struct loop *loop) {
  static uv_once_t once = UV_ONCE_INIT;
  static atomic_uint loops;
  uv_once(&once, read_environment);
  if (requested.observe.slow > 0 || requested.observe.flags != 0 || trace_is_on())
    xuv_observe(loop->public, &requested.observe); /* without the memory, it goes unobserved */
  if (requested.wants_chaos) {
    uint64_t seed = requested.seed + ((uint64_t)atomic_fetch_add(&loops, 1) << 32);
    complain("XUV_CHAOS", "xuv_chaos_start", library_start_chaos(loop->public, seed));
  }
  if (requested.watchdog.stuck || requested.watchdog.alive)
    complain(requested.watchdog.stuck ? "XUV_STUCK" : "XUV_ALIVE", "xuv_watchdog_start",
             library_start_watchdog(loop->public, &requested.watchdog));
}

int uv_loop_init(uv_loop_t *loop) {
  int error = simulated_loop(NULL) ? UV_ENOTSUP : loop_open(loop);
  if (!error)
    apply_environment(loop_of(loop));
  return error;
}

uv_loop_t *uv_default_loop(void) {
  const struct loop *host = simulated_loop(NULL);
  if (UNLIKELY(host))
    return host->public;
  return loop_of(&default_loop) || uv_loop_init(&default_loop) == 0 ? &default_loop : NULL;
}

uv_loop_t *uv_loop_new(void) {
  uv_loop_t *loop = memory_allocate_zeroed(1, sizeof *loop);
  if (loop && uv_loop_init(loop) == 0)
    return loop;
  memory_free(loop);
  return NULL;
}

void uv_loop_delete(uv_loop_t *loop) {
  if (uv_loop_close(loop) == 0 && !loop_of(loop) && loop != &default_loop)
    memory_free(loop);
}
