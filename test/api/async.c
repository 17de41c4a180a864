/* Async handles. */
#include "events.h"

static uv_async_t a = {.data = "a"}, b = {.data = "b"}, c = {.data = "c"};

TEST(sends_before_the_callback_are_coalesced) {
  EXPECT_OK(uv_async_init(loop, &a, note_async));
  for (int i = 0; i < 5; i++)
    EXPECT_OK(uv_async_send(&a));
  EXPECT_NOTES("");
  settle(loop);
  EXPECT_NOTES("a:async");
  close_all(loop);
}

TEST(a_send_wakes_the_loop_even_without_a_callback) {
  EXPECT_OK(uv_async_init(loop, &a, NULL));
  EXPECT_OK(uv_async_send(&a));
  EXPECT_NE(uv_run(loop, UV_RUN_ONCE), 0);
  close_all(loop);
}

TEST(a_batch_is_called_in_the_order_of_creation) {
  EXPECT_OK(uv_async_init(loop, &a, note_async));
  EXPECT_OK(uv_async_init(loop, &b, note_async));
  EXPECT_OK(uv_async_init(loop, &c, note_async));
  EXPECT_OK(uv_async_send(&b));
  EXPECT_OK(uv_async_send(&c));
  EXPECT_OK(uv_async_send(&a));
  AWAIT_NOTES(loop, "a:async b:async c:async");
  close_all(loop);
}

static void send_again(uv_async_t *async) {
  note_async(async);
  EXPECT_OK(uv_async_send(async));
}

TEST(a_send_from_the_callback_is_served_in_the_next_iteration) {
  EXPECT_OK(uv_async_init(loop, &a, send_again));
  EXPECT_OK(uv_async_send(&a));
  for (int i = 0; i < 3; i++) {
    uv_run(loop, UV_RUN_ONCE);
    EXPECT_NOTES("a:async");
  }
  close_all(loop);
  EXPECT_NOTES("");
}

static void send_to_the_others(uv_async_t *async) {
  note_async(async);
  EXPECT_OK(uv_async_send(&a));
  EXPECT_OK(uv_async_send(&c));
}

TEST(a_send_from_a_callback_reaches_a_newer_handle_in_the_same_iteration) {
  EXPECT_OK(uv_async_init(loop, &a, note_async));
  EXPECT_OK(uv_async_init(loop, &b, send_to_the_others));
  EXPECT_OK(uv_async_init(loop, &c, note_async));
  EXPECT_OK(uv_async_send(&b));
  uv_run(loop, UV_RUN_ONCE);
  EXPECT_NOTES("b:async c:async");
  uv_run(loop, UV_RUN_ONCE);
  EXPECT_NOTES("a:async");
  close_all(loop);
}

static void close_both(uv_async_t *async) {
  note_async(async);
  CLOSE(&a, note_close);
  CLOSE(&b, note_close);
}

TEST(closing_drops_a_pending_send) {
  EXPECT_OK(uv_async_init(loop, &a, close_both));
  EXPECT_OK(uv_async_init(loop, &b, note_async));
  EXPECT_OK(uv_async_send(&a));
  EXPECT_OK(uv_async_send(&b));
  AWAIT_NOTES(loop, "a:async b:close a:close");
}

static void free_handle(uv_handle_t *handle) {
  memset(handle, 0x5a, sizeof(uv_async_t));
  free(handle);
}

TEST(a_send_to_a_closing_handle_does_nothing) {
  uv_async_t *async = calloc(1, sizeof *async);
  EXPECT_OK(uv_async_init(loop, &a, NULL));
  EXPECT_OK(uv_async_init(loop, async, note_async));
  CLOSE(async, free_handle);
  EXPECT_OK(uv_async_send(async));
  settle(loop);
  EXPECT_NOTES("");
  close_all(loop);
}

static void close_and_free(uv_async_t *async) {
  CLOSE(async, free_handle);
}

static void send_once(void *async) {
  EXPECT_OK(uv_async_send(async));
}

TEST(the_callback_may_close_and_free_the_handle_while_the_sender_returns) {
  for (int round = 0; round < 200; round++) {
    uv_async_t *async = malloc(sizeof *async);
    uv_thread_t thread;
    EXPECT_OK(uv_async_init(loop, async, close_and_free));
    EXPECT_OK(uv_thread_create(&thread, send_once, async));
    EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
    EXPECT_OK(uv_thread_join(&thread));
  }
}

/* A sender stores each burst's values with no ordering but that of uv_async_send(), then waits
 * until the callback has seen the last. A lost send hangs. */
enum {
  BURST = 500,
  BURSTS = 2000
};

struct sender {
  uv_async_t async;
  uv_thread_t thread;
  uv_sem_t seen;
  volatile int value;
  int acknowledged;
};

static void store_and_send(void *argument) {
  struct sender *sender = argument;
  for (int value = 1; value <= BURST * BURSTS; value++) {
    sender->value = value;
    uv_async_send(&sender->async);
    if (value % BURST == 0)
      uv_sem_wait(&sender->seen);
  }
}

static void acknowledge(uv_async_t *async) {
  struct sender *sender = (struct sender *)async;
  if (sender->value != sender->acknowledged + BURST)
    return;
  sender->acknowledged += BURST;
  uv_sem_post(&sender->seen);
  if (sender->acknowledged == BURST * BURSTS)
    uv_unref(HANDLE_OF(async));
}

TEST(the_last_value_stored_before_a_send_is_always_seen) {
  static struct sender senders[2];
  DIFFERS("async-never-lost");
  SKIP_IF(under_tsan(), "the value is shared without a lock on purpose");
  for (size_t i = 0; i < COUNT_OF(senders); i++) {
    EXPECT_OK(uv_sem_init(&senders[i].seen, 0));
    EXPECT_OK(uv_async_init(loop, &senders[i].async, acknowledge));
    EXPECT_OK(uv_thread_create(&senders[i].thread, store_and_send, &senders[i]));
  }
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  for (size_t i = 0; i < COUNT_OF(senders); i++) {
    EXPECT_OK(uv_thread_join(&senders[i].thread));
    uv_sem_destroy(&senders[i].seen);
  }
  close_all(loop);
}
