/* The states of a signal handle, on every system. */
#include "test.h"

#include <signal.h>

static uv_signal_t handle;

static void never_called(uv_signal_t *caller, int signum) {
  (void)caller;
  FAIL("got signal %d", signum);
}

TEST(a_started_handle_is_active_and_names_its_signal) {
  EXPECT_OK(uv_signal_init(loop, &handle));
  EXPECT(!uv_is_active(HANDLE_OF(&handle)));
  EXPECT_OK(uv_signal_start(&handle, never_called, SIGINT));
  EXPECT(uv_is_active(HANDLE_OF(&handle)));
  EXPECT_EQ(handle.signum, SIGINT);
  EXPECT_NE(uv_run(loop, UV_RUN_NOWAIT), 0);
  EXPECT_OK(uv_signal_start_oneshot(&handle, never_called, SIGWINCH));
  EXPECT_EQ(handle.signum, SIGWINCH);
  EXPECT_OK(uv_signal_stop(&handle));
  EXPECT_OK(uv_signal_stop(&handle));
  EXPECT_EQ(handle.signum, 0);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  close_all(loop);
}

TEST(a_number_that_is_no_signal_is_refused) {
  EXPECT_OK(uv_signal_init(loop, &handle));
  EXPECT_ERROR(uv_signal_start(&handle, never_called, 0), UV_EINVAL);
  EXPECT_ERROR(uv_signal_start(&handle, never_called, -1), UV_EINVAL);
  EXPECT_ERROR(uv_signal_start(&handle, never_called, 100), UV_EINVAL);
  EXPECT_ERROR(uv_signal_start_oneshot(&handle, never_called, 9999), UV_EINVAL);
  EXPECT(!uv_is_active(HANDLE_OF(&handle)));
  close_all(loop);
}

TEST(an_unreferenced_handle_lets_the_loop_end) {
  EXPECT_OK(uv_signal_init(loop, &handle));
  EXPECT_OK(uv_signal_start(&handle, never_called, SIGHUP));
  uv_unref(HANDLE_OF(&handle));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  close_all(loop);
}

TEST(a_closing_handle_cannot_be_started) {
  DIFFERS("signal-start-checks");
  EXPECT_OK(uv_signal_init(loop, &handle));
  CLOSE(&handle, NULL);
  EXPECT_ERROR(uv_signal_start(&handle, never_called, SIGINT), UV_EINVAL);
  close_all(loop);
}
