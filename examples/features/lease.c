/* A lease that runs out on time even if the laptop is closed meanwhile. */

#include "../example.h"

#include <xuv.h>

static void on_expiry(uv_timer_t *lease) {
  puts("the lease has run out");
  uv_close((uv_handle_t *)lease, NULL);
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  uv_timer_t lease;
  MUST(uv_timer_init(loop, &lease));
  int error = xuv_timer_count_sleep(&lease, 1);
  if (error)
    fprintf(stderr, "sleep will not be counted: %s\n", uv_strerror(error));
  MUST(uv_timer_start(&lease, on_expiry, 20, 0));
  uv_run(loop, UV_RUN_DEFAULT);
  return MUST(uv_loop_close(loop));
}
