/* Barriers. Not every system has its own, or one that is safe to destroy while threads leave it. */
#include "base/memory.h"

struct barrier_state {
  uv_mutex_t lock;
  uv_cond_t changed;
  unsigned count;
  unsigned arrived; /* for this round */
  unsigned inside;  /* uv_barrier_wait(), from any round */
  unsigned round;
};

/* On some systems a uv_barrier_t has room for no more. */
struct barrier {
  struct barrier_state *state;
};
OVERLAY(barrier, uv_barrier_t)

static int open_state(struct barrier_state *state) {
  int error = uv_mutex_init(&state->lock);
  if (error)
    return error;
  error = uv_cond_init(&state->changed);
  if (error)
    uv_mutex_destroy(&state->lock);
  return error;
}

int uv_barrier_init(uv_barrier_t *barrier, unsigned int count) {
  if (!barrier || count == 0)
    return UV_EINVAL;
  struct barrier_state *state = memory_allocate_zeroed(1, sizeof *state);
  int error = state ? open_state(state) : UV_ENOMEM;
  if (error) {
    memory_free(state);
    return error;
  }
  state->count = count;
  barrier_of(barrier)->state = state;
  return 0;
}

int uv_barrier_wait(uv_barrier_t *barrier) {
  struct barrier_state *state = barrier_of(barrier)->state;
  uv_mutex_lock(&state->lock);
  unsigned round = state->round;
  bool is_last = ++state->arrived == state->count;
  if (is_last) {
    state->arrived = 0;
    state->round++;
  }
  state->inside++;
  while (state->round == round)
    uv_cond_wait(&state->changed, &state->lock);
  if (--state->inside == 0 || is_last)
    uv_cond_broadcast(&state->changed);
  uv_mutex_unlock(&state->lock);
  return is_last;
}

void uv_barrier_destroy(uv_barrier_t *barrier) {
  struct barrier_state *state = barrier_of(barrier)->state;
  uv_mutex_lock(&state->lock);
  while (state->inside > 0)
    uv_cond_wait(&state->changed, &state->lock);
  uv_mutex_unlock(&state->lock);
  uv_cond_destroy(&state->changed);
  uv_mutex_destroy(&state->lock);
  memory_free(state);
}
