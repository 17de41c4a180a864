/* Which simulated host a call is for, when the call needs no loop. */
#include "loop/loop.h"

/* NULL until the process makes a world. */
static _Atomic(const struct simulator *) installed;

void simulator_install(const struct simulator *simulator) {
  atomic_store(&installed, simulator);
}

struct loop *simulated_loop(const uv_loop_t *given) {
  const struct simulator *simulator = atomic_load(&installed);
  if (!simulator)
    return NULL;
  struct loop *loop = given ? loop_of(given) : NULL;
  return loop && loop->simulator ? loop : simulator->current();
}
