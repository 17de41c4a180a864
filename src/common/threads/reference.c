/* References to a loop from other threads. The last to go sends mail, and the loop lives until that
 * is delivered: so the sender never touches a loop that has closed. */
#include <limits.h>

#include "loop/loop.h"

/* The parts of `loop->references`. */
enum {
  IS_MAILED = 1,
  ONE_REFERENCE = 2
};

static void on_released(struct loop *loop, struct mail *mail) {
  (void)mail;
  atomic_fetch_and(&loop->references, ~(unsigned)IS_MAILED);
}

int xuv_loop_ref(uv_loop_t *public) {
  if (!public || !loop_of(public))
    return UV_EINVAL;
  atomic_uint *references = &loop_of(public)->references;
  unsigned before = atomic_load_relaxed(references);
  do {
    if (before > UINT_MAX - ONE_REFERENCE)
      return UV_EOVERFLOW;
  } while (!atomic_compare_exchange_weak(references, &before, before + ONE_REFERENCE));
  return 0;
}

int xuv_loop_unref(uv_loop_t *public) {
  if (!public || !loop_of(public))
    return UV_EINVAL;
  struct loop *loop = loop_of(public);
  unsigned before = atomic_load_relaxed(&loop->references);
  do {
    if (before < ONE_REFERENCE)
      return UV_EINVAL;
  } while (!atomic_compare_exchange_weak(
      &loop->references, &before, before == ONE_REFERENCE ? IS_MAILED : before - ONE_REFERENCE));
  if (before == ONE_REFERENCE) {
    loop->release.deliver = on_released;
    mail_send(loop, &loop->release);
  }
  return 0;
}
