/* The one file that is compiled apart for libxuv, the static libxuv and the drop-in. */
#include "base/variant.h"

bool library_is_dropin(void) {
  return XUV_IS_DROPIN;
}

#if XUV_IS_WHOLE
#  define IF_WHOLE(call) (call)
#else
#  define IF_WHOLE(call) ((void)sizeof(call), UV_ENOSYS)
#endif

int library_start_chaos(uv_loop_t *loop, uint64_t seed) {
  return IF_WHOLE(xuv_chaos_start(loop, seed));
}

int library_start_watchdog(uv_loop_t *loop, const xuv_watchdog_options_t *options) {
  return IF_WHOLE(xuv_watchdog_start(loop, options));
}
