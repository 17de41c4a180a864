/* Scenarios for the loop itself, the pool and diagnostics. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xuv.h>

#include "scenario.h"

static int calls;

static void on_timer(uv_timer_t *timer) {
  (void)timer;
  calls++;
}

static void on_async(uv_async_t *async) {
  (void)async;
  calls++;
}

static void on_task(xuv_task_t *task) {
  (void)task;
  calls++;
}

static void on_signal(uv_signal_t *signal, int signum) {
  EXPECT_EQ(signum, signal->signum);
  calls++;
}

static void await_calls(int count) {
  AWAIT(calls >= count);
  EXPECT_EQ(calls, count);
}

static void begin(void) {
  calls = 0;
  faults_begin();
}

SCENARIO(loops) {
  static uv_loop_t own;
  allow_error(UV_EAGAIN); /* for the calls that give only NULL */
  begin();
  TRY(uv_loop_init(&own));
  EXPECT_OK(uv_run(&own, UV_RUN_NOWAIT));
  EXPECT_OK(uv_loop_close(&own));
  uv_loop_t *made;
  TRY((made = uv_loop_new()) ? 0 : UV_EAGAIN);
  uv_loop_delete(made);
  TRY(uv_default_loop() ? 0 : UV_EAGAIN);
  EXPECT_OK(uv_loop_close(uv_default_loop()));
}

static void on_ordered_timer(uv_timer_t *timer) {
  EXPECT_EQ((intptr_t)timer->data, calls++);
}

SCENARIO(timers) {
  static uv_timer_t timers[100];
  EXPECT_OK(uv_loop_configure(loop, UV_LOOP_BLOCK_SIGNAL, SIGPROF));
  EXPECT_OK(uv_loop_configure(loop, UV_METRICS_IDLE_TIME));
  begin();
  for (size_t i = 0; i < COUNT_OF(timers); i++) {
    EXPECT_OK(uv_timer_init(loop, &timers[i]));
    timers[i].data = (void *)i; /* NOLINT(performance-no-int-to-ptr) */
    EXPECT_OK(uv_timer_start(&timers[i], on_ordered_timer, i / 50, 0));
  }
  await_calls(COUNT_OF(timers));
  /* Long enough that the loop still has to wait, on a busy machine too. */
  uint64_t start = uv_hrtime();
  EXPECT_OK(xuv_timer_start_ns(timers, on_timer, 20500000, 0));
  uv_sleep(1);
  await_calls(COUNT_OF(timers) + 1);
  EXPECT_GE(uv_hrtime() - start, 20500000);
}

static uv_async_t async;
static uv_thread_t sender;

static void wake_twice(void *loop) {
  static xuv_task_t task;
  EXPECT_OK(uv_async_send(&async));
  EXPECT_OK(xuv_post(loop, &task, on_task));
}

static void on_readiness(uv_poll_t *poll, int status, int events) {
  if (observe(status, "a poll"))
    EXPECT_EQ(events, UV_READABLE);
  uv_poll_stop(poll);
  calls++;
}

SCENARIO(wakeups) {
  static uv_poll_t poll;
  static uv_signal_t lasting, once;
  begin();
  EXPECT_OK(uv_async_init(loop, &async, on_async));
  TRY(uv_thread_create(&sender, wake_twice, loop));
  EXPECT_OK(uv_thread_join(&sender));
  await_calls(2);

  uv_file ends[2];
  TRY(uv_pipe(ends, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE));
  own_descriptor(ends[0]);
  UNHARMED(EXPECT_EQ(write(own_descriptor(ends[1]), "x", 1), 1));
  allow_error(UV_ENOENT); /* epoll_ctl() is believed, and the other operation fails */
  TRY(uv_poll_init(loop, &poll, ends[0]));
  TRY(uv_poll_start(&poll, UV_READABLE, on_readiness));
  await_calls(3);

  EXPECT_OK(uv_signal_init(loop, &lasting));
  EXPECT_OK(uv_signal_init(loop, &once));
  TRY(uv_signal_start(&lasting, on_signal, SIGUSR1));
  TRY(uv_signal_start_oneshot(&once, on_signal, SIGUSR1));
  TRY(uv_kill(uv_os_getpid(), SIGUSR1));
  await_calls(5);
}

static void on_file_event(uv_fs_event_t *watch, const char *name, int events, int status) {
  (void)name, (void)events;
  observe(status, "a watch");
  uv_fs_event_stop(watch);
  calls++;
}

/* The parent only passes on the exit status. */
static void go_on_as_a_child(void) {
  int status;
  pid_t child = fork();
  if (child != 0)
    _exit(waitpid(child, &status, 0) == child && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
  alarm(HUNG_SECONDS);
}

SCENARIO(forked_loops) {
  static uv_poll_t readable;
  static uv_fs_event_t watch;
  static uv_signal_t signal;
  static uv_process_t parent;
  uv_file ends[2];
  EXPECT_OK(uv_pipe(ends, 0, 0));
  EXPECT_OK(uv_poll_init(loop, &readable, own_descriptor(ends[0])));
  EXPECT_OK(uv_poll_start(&readable, UV_READABLE, on_readiness));
  EXPECT_EQ(write(own_descriptor(ends[1]), "x", 1), 1);
  EXPECT_OK(uv_fs_event_init(loop, &watch));
  EXPECT_OK(uv_fs_event_start(&watch, on_file_event, ".", 0));
  EXPECT_OK(uv_async_init(loop, &async, on_async));
  EXPECT_OK(uv_signal_init(loop, &signal));
  EXPECT_OK(uv_signal_start(&signal, on_signal, SIGUSR1));
  EXPECT_OK(xuv_process_watch(loop, &parent, getpid(), NULL));
  go_on_as_a_child();
  begin();
  /* Until this has worked, the loop is of no use. */
  while (!observe(uv_loop_fork(loop), "uv_loop_fork"))
    continue;
  create_text_file("file");
  await_calls(2);
  /* Outside uv_run(), a send has to reach the poller. */
  struct pollfd backend = {uv_backend_fd(loop), POLLIN, 0};
  EXPECT_OK(uv_async_send(&async));
  UNHARMED(EXPECT_EQ(poll(&backend, 1, 0), 1));
  await_calls(3);
  EXPECT_OK(raise(SIGUSR1));
  await_calls(4);
  EXPECT(uv_is_active(HANDLE_OF(&parent)));
}

static void do_nothing(uv_work_t *request) {
  (void)request;
}

static void after_work(uv_work_t *request, int status) {
  complete_request(request, status == UV_ECANCELED ? 0 : status, "work");
}

static void after_random(uv_random_t *request, int status, void *bytes, size_t size) {
  static const char zeros[8];
  complete_request(request, status, "random bytes");
  EXPECT(status || memcmp((char *)bytes + size - sizeof zeros, zeros, sizeof zeros) != 0);
}

static void draw(uv_loop_t *loop) {
  static uv_random_t random;
  static char bytes[64];
  memset(bytes, 0, sizeof bytes);
  TRY(REQUEST(&random, uv_random(loop, &random, bytes, sizeof bytes, 0, after_random)));
  await_requests();
}

static xuv_pool_t *pool;

static void destroy_pool(void) {
  EXPECT_OK(xuv_pool_destroy(pool));
}

SCENARIO(pools) {
  static uv_work_t jobs[6];
  allow_error(UV_ENOMEM); /* whatever keeps the default pool from opening */
  begin();
  for (uv_work_t *job = jobs; job < jobs + 3; job++)
    TRY(REQUEST(job, uv_queue_work(loop, job, do_nothing, after_work)));
  (void)uv_cancel((uv_req_t *)&jobs[2]);
  draw(loop);
  TRY(xuv_pool_create(&pool, 2));
  at_end(destroy_pool);
  for (uv_work_t *job = jobs + 3; job < jobs + 6; job++)
    TRY(REQUEST(job, xuv_queue_work(loop, pool, job, do_nothing, after_work)));
}

static uv_sem_t gate;

static void wait_at_gate(uv_work_t *request) {
  (void)request;
  uv_sem_wait(&gate);
}

static void open_gate(uv_work_t *request) {
  (void)request;
  for (int i = 0; i < 4; i++)
    uv_sem_post(&gate);
}

static void on_wait_timeout(uv_timer_t *timer) {
  (void)timer;
  if (fault_has_harmed())
    open_gate(NULL);
}

/* The last job frees the others, once the pool has seen that they are blocked. If it has no thread
 * to see that with, or to give the job, the job has to wait for them. */
SCENARIO(growing_pools) {
  static uv_work_t jobs[5];
  static uv_timer_t wait_limit;
  EXPECT(xuv_default_pool());
  EXPECT_OK(uv_sem_init(&gate, 0));
  EXPECT_OK(uv_timer_init(loop, &wait_limit));
  EXPECT_OK(uv_timer_start(&wait_limit, on_wait_timeout, 30, 30));
  EXPECT_OK(REQUEST(jobs, uv_queue_work(loop, jobs, wait_at_gate, after_work)));
  begin();
  for (uv_work_t *job = jobs + 1; job < jobs + 5; job++)
    EXPECT_OK(REQUEST(
        job, uv_queue_work(loop, job, job < jobs + 4 ? wait_at_gate : open_gate, after_work)));
}

SCENARIO(random_devices) {
  EXPECT(xuv_default_pool());
  inject_refusal(CALL_getrandom, ENOSYS);
  begin();
  draw(loop);
}

static void stop_tracing(void) {
  (void)xuv_trace_stop();
}

static void on_notice(uv_loop_t *loop, const xuv_notice_t *notice) {
  (void)loop;
  EXPECT(notice->text[0]);
}

static void on_alive(const xuv_alive_t *alive, void *count) {
  EXPECT(alive->callback[0]);
  ++*(int *)count;
}

SCENARIO(diagnostics) {
  static uv_timer_t timer;
  static uv_work_t job;
  EXPECT(xuv_default_pool());
  at_end(stop_tracing);
  begin();
  TRY(xuv_observe(loop, &(xuv_observe_options_t){XUV_OBSERVE_CHECKED, 1, on_notice}));
  TRY(xuv_trace_start("trace.json"));
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_timer_start(&timer, on_timer, 0, 0));
  int reasons = 0;
  EXPECT_OK(xuv_walk_alive(loop, on_alive, &reasons));
  EXPECT_EQ(reasons, 1);
  TRY(REQUEST(&job, uv_queue_work(loop, &job, do_nothing, after_work)));
  await_calls(1);
  await_requests();
  MUST(xuv_trace_stop());
}
