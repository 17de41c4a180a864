/* One-time preparation. It cannot use a mutex, since making one is among the things that fail. */
#include "base/setup.h"

int setup_run(struct setup *setup, const setup_step *steps, size_t count) {
  if (atomic_load(&setup->steps_done) == count)
    return 0;
  /* A holder with another id was left behind by a fork. */
  int self = (int)uv_os_getpid();
  while (atomic_exchange(&setup->holder, self) == self)
    uv_sleep(1);
  int error = 0;
  for (size_t next = atomic_load(&setup->steps_done); next < count && !(error = steps[next]());)
    atomic_store(&setup->steps_done, ++next);
  atomic_store(&setup->holder, 0);
  return error;
}
