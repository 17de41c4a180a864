/* Barriers. Not every system has its own, or one that is safe to destroy while threads leave it. */
#include "base/memory.h"

struct meeting {
  uv_mutex_t lock;
  uv_cond_t changed;
  unsigned count;
  unsigned arrived; /* for this round */
  unsigned inside;  /* uv_barrier_wait(), from any round */
  unsigned round;
};

/* On some systems a uv_barrier_t has room for no more. */
struct barrier {
  struct meeting *meeting;
};
OVERLAY(barrier, uv_barrier_t)

static int open_meeting(struct meeting *meeting) {
  int error = uv_mutex_init(&meeting->lock);
  if (error)
    return error;
  error = uv_cond_init(&meeting->changed);
  if (error)
    uv_mutex_destroy(&meeting->lock);
  return error;
}

int uv_barrier_init(uv_barrier_t *barrier, unsigned int count) {
  if (!barrier || count == 0)
    return UV_EINVAL;
  struct meeting *meeting = memory_allocate_zeroed(1, sizeof *meeting);
  int error = meeting ? open_meeting(meeting) : UV_ENOMEM;
  if (error) {
    memory_free(meeting);
    return error;
  }
  meeting->count = count;
  barrier_of(barrier)->meeting = meeting;
  return 0;
}

int uv_barrier_wait(uv_barrier_t *barrier) {
  struct meeting *meeting = barrier_of(barrier)->meeting;
  uv_mutex_lock(&meeting->lock);
  unsigned round = meeting->round;
  bool is_last = ++meeting->arrived == meeting->count;
  if (is_last) {
    meeting->arrived = 0;
    meeting->round++;
  }
  meeting->inside++;
  while (meeting->round == round)
    uv_cond_wait(&meeting->changed, &meeting->lock);
  if (--meeting->inside == 0 || is_last)
    uv_cond_broadcast(&meeting->changed);
  uv_mutex_unlock(&meeting->lock);
  return is_last;
}

void uv_barrier_destroy(uv_barrier_t *barrier) {
  struct meeting *meeting = barrier_of(barrier)->meeting;
  uv_mutex_lock(&meeting->lock);
  while (meeting->inside > 0)
    uv_cond_wait(&meeting->changed, &meeting->lock);
  uv_mutex_unlock(&meeting->lock);
  uv_cond_destroy(&meeting->changed);
  uv_mutex_destroy(&meeting->lock);
  memory_free(meeting);
}
