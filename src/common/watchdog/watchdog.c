/* A thread that watches one loop. It reports a stuck callback itself, from a copy that the loop
 * keeps up to date. What is alive only the loop can say, so for that it sends mail. */
#include "base/memory.h"
#include "observe/observer.h"
#include "seam/stack.h"
#include "seam/symbol.h"

enum {
  THREAD_STACK_SIZE = 512 << 10
};

/* The innermost callback that is running. */
struct running {
  uint64_t since; /* 0 if there is none */
  struct thread_probe thread;
  struct frame frame;
};

struct watchdog {
  struct loop_part part;
  struct loop *loop;
  xuv_watchdog_options_t options;

  uv_pid_t pid; /* of the process that has the thread, or 0 */
  uv_thread_t thread;
  uv_mutex_t lock; /* for the next two */
  uv_cond_t stopping;
  bool is_stopping;

  /* It guards `running`. A mutex would stay locked in a child that a callback has forked. */
  atomic_bool is_locked;
  struct running running;
  uint64_t reported_at; /* the thread's own */

  struct mail mail;
  atomic_bool is_mailed;
  unsigned reasons; /* in the report that is being made */
};

static struct watchdog *watchdog_of(const struct loop *loop) {
  return (struct watchdog *)loop->parts[PART_WATCHDOG];
}

static void lock_running(struct watchdog *dog) {
  while (atomic_exchange(&dog->is_locked, true) && dog->pid == uv_os_getpid())
    uv_sleep(1);
}

static void unlock_running(struct watchdog *dog) {
  atomic_store(&dog->is_locked, false);
}

/* Stuck callbacks */

/* One of xuv's own is stuck only if it has been long since it last called the user. */
static void on_frame(struct loop *loop, const struct frame *frame) {
  struct watchdog *dog = watchdog_of(loop);
  lock_running(dog);
  dog->running.since = 0;
  if (frame) {
    dog->running.since = frame->is_own ? uv_hrtime() : frame->call.started;
    dog->running.frame = *frame;
    thread_probe_self(&dog->running.thread);
  }
  unlock_running(dog);
}

static void report_call(const struct watchdog *dog, const struct frame *frame, uint64_t duration) {
  char name[NAME_SIZE] = "xuv";
  char subject[NAME_SIZE] = "";
  const struct description *about = &frame->about;
  if (!frame->is_own)
    symbol_name(frame->call.function, name, sizeof name);
  if (about->type)
    (void)snprintf(
        subject, sizeof subject, "; %s %s %p%s", about->type, frame->handle ? "handle" : "request",
        frame->handle ? frame->handle : frame->call.subject, about->detail[0] ? " " : "");
  notice_send(
      dog->loop, dog->options.notice_cb,
      (xuv_notice_t){.type = XUV_NOTICE_STUCK, .handle = frame->handle, .duration = duration},
      "stuck %s callback: %.0f ms so far in %s%s%s", frame->call.kind, (double)duration / NS_PER_MS,
      name, subject, about->detail);
}

static void report_stack(struct watchdog *dog, const struct running *stuck) {
  struct stack stack = {0};
  lock_running(dog); /* which keeps the thread inside the callback */
  if (dog->running.since == stuck->since)
    stack_sample(&stuck->thread, stuck->frame.stack_address, &stack);
  unlock_running(dog);
  for (unsigned i = 0; i < stack.count; i++) {
    char name[NAME_SIZE];
    symbol_name((any_function)stack.places[i], name, sizeof name); /* NOLINT(*-int-to-ptr) */
    notice_send(dog->loop, dog->options.notice_cb, (xuv_notice_t){.type = XUV_NOTICE_STACK},
                "    %s %s", stack.is_guessed && i > 0 ? "maybe in" : "in", name);
  }
}

/* Gives the time at which to look again. A call that began before the last report was either its
 * subject or around it. */
static uint64_t look_for_stuck(struct watchdog *dog) {
  lock_running(dog);
  struct running running = dog->running;
  uint64_t now = uv_hrtime();
  unlock_running(dog);
  if (running.since <= dog->reported_at)
    return now + dog->options.stuck;
  if (now - running.since < dog->options.stuck)
    return running.since + dog->options.stuck;
  dog->reported_at = now;
  report_call(dog, &running.frame, now - running.since);
  report_stack(dog, &running);
  return now + dog->options.stuck;
}

/* What is alive */

static void report_reason(const xuv_alive_t *alive, void *argument) {
  struct watchdog *dog = argument;
  char line[ALIVE_LINE_SIZE];
  xuv_notice_t notice = {.type = XUV_NOTICE_ALIVE};
  if (dog->reasons++ == 0)
    notice_send(dog->loop, dog->options.notice_cb, notice,
                "loop %p is kept alive by:", (void *)dog->loop->public);
  notice.handle = alive->handle;
  alive_format(alive, line);
  notice_send(dog->loop, dog->options.notice_cb, notice, "    %s", line);
}

static void report_alive(struct loop *loop, struct mail *mail) {
  struct watchdog *dog = CONTAINER_OF(mail, struct watchdog, mail);
  dog->reasons = 0;
  xuv_walk_alive(loop->public, report_reason, dog);
  atomic_store(&dog->is_mailed, false);
}

/* The thread */

/* Returns false once it is to end. */
static bool sleep_until(struct watchdog *dog, uint64_t time) {
  uv_mutex_lock(&dog->lock);
  for (uint64_t now; !dog->is_stopping && (now = uv_hrtime()) < time;)
    (void)uv_cond_timedwait(&dog->stopping, &dog->lock, time - now);
  bool goes_on = !dog->is_stopping;
  uv_mutex_unlock(&dog->lock);
  return goes_on;
}

static void watch(void *argument) {
  struct watchdog *dog = argument;
  uint64_t stuck_due = dog->options.stuck ? 0 : UINT64_MAX;
  uint64_t alive_due = dog->options.alive ? uv_hrtime() + dog->options.alive : UINT64_MAX;
  (void)thread_set_name("xuv-watchdog");
  while (sleep_until(dog, SMALLER(stuck_due, alive_due))) {
    uint64_t now = uv_hrtime();
    if (now >= alive_due) {
      alive_due = now + dog->options.alive - (now - alive_due) % dog->options.alive;
      if (!atomic_exchange(&dog->is_mailed, true))
        mail_send(dog->loop, &dog->mail);
    }
    if (now >= stuck_due)
      stuck_due = look_for_stuck(dog);
  }
}

static int start_thread(struct watchdog *dog) {
  int error = uv_mutex_init(&dog->lock);
  if (error)
    return error;
  error = uv_cond_init(&dog->stopping);
  if (!error) {
    dog->pid = uv_os_getpid();
    error = thread_start_masked(&dog->thread, THREAD_STACK_SIZE, watch, dog);
    if (!error)
      return 0;
    dog->pid = 0;
    uv_cond_destroy(&dog->stopping);
  }
  uv_mutex_destroy(&dog->lock);
  return error;
}

static void stop_thread(struct watchdog *dog) {
  uv_mutex_lock(&dog->lock);
  dog->is_stopping = true;
  uv_cond_signal(&dog->stopping);
  uv_mutex_unlock(&dog->lock);
  uv_thread_join(&dog->thread);
  uv_cond_destroy(&dog->stopping);
  uv_mutex_destroy(&dog->lock);
}

/* Starting and stopping */

static int restart_after_fork(struct loop *loop, struct loop_part *part) {
  struct watchdog *dog = (struct watchdog *)part;
  if (dog->pid == uv_os_getpid())
    return 0;
  mail_withdraw(loop, &dog->mail);
  atomic_store(&dog->is_mailed, false);
  unlock_running(dog);
  thread_probe_self(&dog->running.thread);
  return start_thread(dog);
}

static void close_watchdog(struct loop *loop, struct loop_part *part) {
  struct watchdog *dog = (struct watchdog *)part;
  if (dog->pid == uv_os_getpid())
    stop_thread(dog);
  mail_withdraw(loop, &dog->mail);
  if (observer_of(loop))
    observer_of(loop)->on_frame = NULL;
  loop->parts[PART_WATCHDOG] = NULL;
  memory_free(dog);
}

static bool is_duration(uint64_t ns) {
  return ns == 0 || (ns >= NS_PER_MS && ns <= NS_PER_DAY);
}

static bool are_valid(const xuv_watchdog_options_t *options) {
  for (size_t i = 0; i < COUNT_OF(options->reserved); i++)
    if (options->reserved[i])
      return false;
  return is_duration(options->stuck) && is_duration(options->alive) &&
         (options->stuck || options->alive);
}

int xuv_watchdog_start(uv_loop_t *public, const xuv_watchdog_options_t *options) {
  struct loop *loop = public ? loop_of(public) : NULL;
  if (!loop || !options || !are_valid(options))
    return UV_EINVAL;
  if (loop->simulator)
    return UV_ENOTSUP;
  struct watchdog *dog = memory_allocate_zeroed(1, sizeof *dog);
  if (!dog)
    return UV_ENOMEM;
  dog->part = (struct loop_part){close_watchdog, restart_after_fork};
  dog->loop = loop;
  dog->options = *options;
  dog->mail.deliver = report_alive;
  int error =
      options->stuck && !loop->observer ? xuv_observe(public, &(xuv_observe_options_t){0}) : 0;
  if (!error)
    error = start_thread(dog);
  if (error) {
    memory_free(dog);
    return error;
  }
  (void)xuv_watchdog_stop(public);
  loop->parts[PART_WATCHDOG] = &dog->part;
  if (options->stuck)
    loop->observer->on_frame = on_frame;
  return 0;
}

int xuv_watchdog_stop(uv_loop_t *public) {
  struct loop *loop = public ? loop_of(public) : NULL;
  if (!loop || !watchdog_of(loop))
    return UV_EINVAL;
  close_watchdog(loop, loop->parts[PART_WATCHDOG]);
  return 0;
}
