/* Late jobs and exits. They are held for a moment and then posted together, so each still comes in
 * the poll phase, and none waits without bound. */
#include "base/memory.h"
#include "chaos/chaos.h"
#include "loop/timer.h"
#include "seam/child.h"
#include "work/pool.h"

enum {
  LONGEST_JOB_MS = 2,
  LONGEST_EXIT_MS = 10,
  EXTENSION_MS = 2,
  MOST_EXTENSIONS = 4,
  ANYWHERE_ONE_IN = 4,
  FURTHEST_PLACE = 256, /* so that a flood does not take quadratic time */
};

struct late_exit {
  struct mail mail;
  struct list link;
  uv_process_t *process;
  int64_t status;
  int signum;
};

void chaos_end_delays(struct loop *loop) {
  struct chaos *chaos = chaos_of(loop);
  for (struct mail *mail; (mail = chaos->held);) {
    chaos->held = mail->next;
    mail_post(loop, mail);
  }
  chaos->held_end = &chaos->held;
  chaos->held_count = 0;
  uv_timer_stop(&chaos->timer);
}

/* A job that is alone waits a little longer for a running one to overtake it. */
static void on_timer(uv_timer_t *timer) {
  struct chaos *chaos = CONTAINER_OF(timer, struct chaos, timer);
  if (chaos->held_count == 1 && chaos->loop->jobs > 1 && chaos->extensions-- > 0)
    uv_timer_start(timer, on_timer, EXTENSION_MS, 0);
  else
    chaos_end_delays(chaos->loop);
}

/* A fair shuffle would leave two in order half of the time, so the later mostly goes first. */
static struct mail **choose_place(struct chaos *chaos) {
  struct mail **place = &chaos->held;
  if (chaos_choose(chaos, CHOICE_ORDER, ANYWHERE_ONE_IN) > 0)
    return place;
  size_t places = SMALLER(chaos->held_count, FURTHEST_PLACE) + 1;
  for (size_t skips = chaos_choose(chaos, CHOICE_ORDER, places); skips > 0; skips--)
    place = &(*place)->next;
  return place;
}

/* A clock that is not real stands still during a job, so there the delay is one iteration. */
static void hold(struct chaos *chaos, struct mail *mail, struct mail **place, size_t longest_ms) {
  mail->next = *place;
  *place = mail;
  if (!mail->next)
    chaos->held_end = &mail->next;
  if (chaos->held_count++ > 0)
    return;
  bool is_real = chaos->loop->clock == XUV_CLOCK_REAL;
  chaos->extensions = is_real ? MOST_EXTENSIONS : 0;
  uv_timer_start(&chaos->timer, on_timer,
                 is_real ? chaos_choose(chaos, CHOICE_DELAY, longest_ms + 1) : 0, 0);
}

void chaos_delay_job(struct loop *loop, struct mail *mail) {
  struct chaos *chaos = chaos_of(loop);
  bool keeps_order = job_keeps_order(loop, CONTAINER_OF(mail, struct request, mail));
  hold(chaos, mail, keeps_order ? chaos->held_end : choose_place(chaos), LONGEST_JOB_MS);
}

static void report_exit(struct loop *loop, struct mail *mail) {
  struct late_exit *late = (struct late_exit *)mail;
  struct late_exit copy = *late;
  (void)loop;
  list_remove(&late->link);
  memory_free(late);
  process_on_exit(copy.process, copy.status, copy.signum);
}

bool chaos_delay_exit(uv_process_t *process, int64_t status, int signum) {
  struct chaos *chaos = chaos_of(handle_loop(process));
  struct late_exit *late = memory_allocate(sizeof *late);
  if (!late)
    return false;
  *late = (struct late_exit){{NULL, report_exit}, {NULL, NULL}, process, status, signum};
  list_append(&chaos->exits, &late->link);
  hold(chaos, &late->mail, choose_place(chaos), LONGEST_EXIT_MS);
  return true;
}

void chaos_forget_exit(uv_process_t *process) {
  struct loop *loop = handle_loop(process);
  LIST_EACH(node, &chaos_of(loop)->exits) {
    struct late_exit *late = CONTAINER_OF(node, struct late_exit, link);
    if (late->process == process) {
      chaos_end_delays(loop);
      mail_withdraw(loop, &late->mail);
      list_remove(&late->link);
      memory_free(late);
      return;
    }
  }
}
