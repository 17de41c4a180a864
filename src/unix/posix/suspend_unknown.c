/* For systems whose manuals do not say whether any clock goes on while they are suspended. */
#include "seam/suspend.h"

int suspend_uncounted(uint64_t *ns) {
  *ns = 0;
  return UV_ENOTSUP;
}

bool suspend_alarm(struct loop *loop, uint64_t timeout, void (*ring)(struct loop *loop)) {
  (void)loop, (void)timeout, (void)ring;
  return false;
}
