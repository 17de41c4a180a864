/* Rounds of conversations with a server on another thread, under a patter of signals. Between
 * rounds all is quiet, and the process must hold no more than it did after the first few. */
#include <signal.h>

#include "soak.h"

enum {
  CLIENTS = 100,
  ROUND_MS = 1000,
  WARM_UP_ROUNDS = 3,
  ROUNDS_PER_REPORT = 20,
  RESIDENT_SLACK_KIB = 8 * 1024, /* malloc keeps some of the largest backlog so far */
};

static struct server server;
static uv_loop_t server_loop, loop;
static uv_timer_t patter;
static uint64_t round_ends;
static unsigned long signals_sent;
static atomic_ulong signals_seen[2]; /* by each loop */

static void on_signal(uv_signal_t *handle, int number) {
  (void)number;
  signals_seen[handle->loop == &server_loop]++;
}

static bool signals_are_answered(void) {
  REQUIRE(signals_seen[0] <= signals_sent && signals_seen[1] <= signals_sent);
  return signals_seen[0] == signals_sent && signals_seen[1] == signals_sent;
}

/* One at a time, so that none can merge with another, and a lost one hangs the round. */
static void send_signal(uv_timer_t *timer) {
  if (uv_now(timer->loop) < round_ends && signals_are_answered()) {
    signals_sent++;
    REQUIRE_OK(uv_kill(uv_os_getpid(), SIGUSR1));
  }
}

static void keep_busy(void) {
  if (uv_now(&loop) < round_ends)
    client_start(&loop, &server, keep_busy);
}

static struct usage run_round(void) {
  uv_update_time(&loop);
  round_ends = uv_now(&loop) + ROUND_MS;
  for (int i = 0; i < CLIENTS; i++)
    keep_busy();
  REQUIRE_OK(uv_run(&loop, UV_RUN_DEFAULT));

  uv_ref((uv_handle_t *)&patter);
  while (server.closed != (long)tally.connections || !signals_are_answered())
    uv_run(&loop, UV_RUN_ONCE);
  uv_unref((uv_handle_t *)&patter);
  watchdog_feed();
  return usage_now();
}

static void report(uint64_t seconds, struct usage usage) {
  printf("%4u s: %lu connections (%lu reset), %lu children (%lu killed), %lu finished, %lu pauses, "
         "%lu signals, %llu MB checked; %ld descriptors, %ld blocks, %ld KiB resident\n",
         (unsigned)seconds, tally.connections, tally.resets, tally.children, tally.killed,
         tally.finished, tally.pauses, signals_sent, tally.bytes / 1000000, usage.descriptors,
         usage.blocks, usage.resident_kib);
}

static void run_rounds(uint64_t length_s) {
  uint64_t began = uv_hrtime();
  struct usage warm = {0};
  for (unsigned round = 1;; round++) {
    struct usage usage = run_round();
    uint64_t seconds = (uv_hrtime() - began) / 1000000000;
    bool last = round > WARM_UP_ROUNDS && seconds >= length_s;
    if (round <= WARM_UP_ROUNDS)
      warm = usage;
    bool flat = usage.descriptors == warm.descriptors && usage.blocks == warm.blocks;
#ifndef SOAK_SANITIZED /* which holds on to what is freed */
    flat &= usage.resident_kib <= warm.resident_kib + RESIDENT_SLACK_KIB;
#endif
    if (round == WARM_UP_ROUNDS || round % ROUNDS_PER_REPORT == 0 || last || !flat)
      report(seconds, usage);
    REQUIRE(flat);
    if (last)
      return;
  }
}

static void serve(void *unused) {
  (void)unused;
  uv_run(&server_loop, UV_RUN_DEFAULT);
  close_loop(&server_loop);
}

static void stop_serving(uv_async_t *async) {
  uv_stop(async->loop);
}

int churn_main(void) {
  const char *length = getenv("SOAK_SECONDS");
  uv_loop_t *loops[] = {&loop, &server_loop};
  uv_signal_t signals[2];
  for (int i = 0; i < 2; i++) {
    REQUIRE_OK(uv_loop_init(loops[i]));
    REQUIRE_OK(uv_signal_init(loops[i], &signals[i]));
    REQUIRE_OK(uv_signal_start(&signals[i], on_signal, SIGUSR1));
    uv_unref((uv_handle_t *)&signals[i]);
  }
  REQUIRE_OK(uv_timer_init(&loop, &patter));
  REQUIRE_OK(uv_timer_start(&patter, send_signal, 1, 1));
  uv_unref((uv_handle_t *)&patter);

  uv_async_t stop;
  uv_thread_t thread;
  server_start(&server_loop, &server);
  REQUIRE_OK(uv_async_init(&server_loop, &stop, stop_serving));
  REQUIRE_OK(uv_thread_create(&thread, serve, NULL));

  run_rounds(length ? strtoul(length, NULL, 10) : 600);
  REQUIRE(tally.finished && tally.resets && tally.pauses && tally.killed && signals_sent);

  REQUIRE_OK(uv_async_send(&stop));
  REQUIRE_OK(uv_thread_join(&thread));
  close_loop(&loop);
  return 0;
}
