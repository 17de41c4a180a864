/* The calls that make a loop. They are in the top layer because the environment may ask for every
 * new loop to be observed. */
#include "base/memory.h"
#include "observe/observer.h"

static uv_loop_t default_loop;

int uv_loop_init(uv_loop_t *loop) {
  int error = simulated_loop(NULL) ? UV_ENOTSUP : loop_open(loop);
  if (!error)
    observer_loop_opened(loop_of(loop));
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
