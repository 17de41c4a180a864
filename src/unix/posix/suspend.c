/* The monotonic clock goes on while the machine is suspended, though a poller's timeout may not. */
#include "seam/suspend.h"

int suspend_uncounted(uint64_t *ns) {
  *ns = 0;
  return 0;
}

bool suspend_alarm(struct loop *loop, uint64_t timeout, void (*ring)(struct loop *loop)) {
  (void)loop, (void)timeout, (void)ring;
  return false;
}
