/* Idle, prepare and check handles. */
#include "events.h"

static uv_idle_t a = {.data = "a"}, b = {.data = "b"}, c = {.data = "c"};

static void start(uv_idle_t *idle, uv_idle_cb cb) {
  if (!idle->loop)
    EXPECT_OK(uv_idle_init(test_loop(), idle));
  EXPECT_OK(uv_idle_start(idle, cb));
}

static void expect_iteration(const char *expected) {
  uv_run(test_loop(), UV_RUN_NOWAIT);
  EXPECT_NOTES(expected);
}

#define TEST_HOOK(kind)                                                                            \
  TEST(kind##_runs_once_an_iteration_from_start_to_stop) {                                         \
    uv_##kind##_t hook = {0};                                                                      \
    EXPECT_OK(uv_##kind##_init(loop, &hook));                                                      \
    EXPECT_OK(uv_##kind##_stop(&hook));                                                            \
    EXPECT_ERROR(uv_##kind##_start(&hook, NULL), UV_EINVAL);                                       \
    EXPECT_OK(uv_##kind##_start(&hook, note_##kind));                                              \
    EXPECT_OK(uv_##kind##_start(&hook, NULL));                                                     \
    EXPECT(uv_is_active(HANDLE_OF(&hook)) && uv_loop_alive(loop));                                 \
    expect_iteration(#kind);                                                                       \
    expect_iteration(#kind);                                                                       \
    EXPECT_OK(uv_##kind##_stop(&hook));                                                            \
    EXPECT(!uv_loop_alive(loop));                                                                  \
    EXPECT_OK(uv_##kind##_start(&hook, note_##kind));                                              \
    CLOSE(&hook, note_close);                                                                      \
    expect_iteration("close");                                                                     \
  }

TEST_HOOK(idle)
TEST_HOOK(prepare)
TEST_HOOK(check)

TEST(the_hook_started_last_runs_first) {
  start(&a, note_idle);
  start(&b, note_idle);
  start(&c, note_idle);
  expect_iteration("c:idle b:idle a:idle");
  EXPECT_OK(uv_idle_stop(&a));
  start(&a, note_idle);
  expect_iteration("a:idle c:idle b:idle");
  close_all(loop);
}

static void swap_a_for_c(uv_idle_t *idle) {
  note_idle(idle);
  EXPECT_OK(uv_idle_stop(&a));
  start(&c, note_idle);
}

TEST(a_stop_acts_at_once_and_a_start_in_the_next_iteration) {
  start(&a, note_idle);
  start(&b, swap_a_for_c);
  expect_iteration("b:idle");
  expect_iteration("c:idle b:idle");
  close_all(loop);
}

TEST(starting_an_active_hook_keeps_its_callback) {
  start(&b, note_idle);
  start(&b, swap_a_for_c);
  expect_iteration("b:idle");
  expect_iteration("b:idle");
  close_all(loop);
}

TEST(an_unreferenced_idle_handle_still_keeps_the_poll_from_blocking) {
  uv_async_t async;
  EXPECT_OK(uv_async_init(loop, &async, NULL));
  start(&a, note_idle);
  uv_unref(HANDLE_OF(&a));
  AWAIT_NOTES(loop, "a:idle a:idle a:idle");
  close_all(loop);
}

TEST(prepare_and_check_let_the_poll_block) {
  uv_prepare_t prepare = {0};
  uv_check_t check = {0};
  EXPECT_OK(uv_prepare_init(loop, &prepare));
  EXPECT_OK(uv_check_init(loop, &check));
  EXPECT_OK(uv_prepare_start(&prepare, note_prepare));
  EXPECT_OK(uv_check_start(&check, note_check));
  EXPECT_LE(run_for(loop, 20), 2);
  close_all(loop);
}
