/* Pumps. Bytes go from `client` to `inlet`, through the pump to `outlet`, and on to `server`. */
#include "stream_kinds.h"

static uv_tcp_t client, inlet, outlet, server;
static xuv_pump_t pump;
static uv_write_t request;
static uv_shutdown_t shutdowns[2];

static void note_pump(xuv_pump_t *req, int status) {
  note_status(req->data, "pump", status);
}

static void start_pump(uv_loop_t *loop) {
  tcp_pair(loop, &client, &inlet);
  tcp_pair(loop, &outlet, &server);
  EXPECT_OK(xuv_pump(&pump, STREAM_OF(&inlet), STREAM_OF(&outlet), note_pump));
}

static void fill_up(uv_loop_t *loop) {
  EXPECT_OK(uv_write(&request, STREAM_OF(&client), bulk_buffer(), 1, NULL));
  RUN_UNTIL(loop, outlet.write_queue_size > 0);
  settle(loop);
}

TEST(a_pump_pauses_for_a_slow_reader_and_passes_on_the_end) {
  start_pump(loop);
  fill_up(loop);
  EXPECT_LE(outlet.write_queue_size, 65536);
  EXPECT_LT(pump.bytes, BULK_SIZE);
  EXPECT_OK(uv_shutdown(shutdowns, STREAM_OF(&client), NULL));
  EXPECT_OK(uv_read_start(STREAM_OF(&server), lend_buffer, bulk_read));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT(strstr(notes(), "pump:ok") && strstr(notes(), ":EOF"));
  EXPECT_EQ(bulk_received(), BULK_SIZE);
  EXPECT_EQ(pump.bytes, BULK_SIZE);
  close_all(loop);
}

TEST(the_other_direction_outlives_a_half_close) {
  xuv_pump_t back = {.data = "back"};
  start_pump(loop);
  EXPECT_OK(xuv_pump(&back, STREAM_OF(&outlet), STREAM_OF(&inlet), note_pump));
  EXPECT_OK(uv_shutdown(&shutdowns[0], STREAM_OF(&client), NULL));
  AWAIT_NOTES(loop, "pump:ok");
  EXPECT_OK(uv_write(&request, STREAM_OF(&server), text_buffer("late"), 1, NULL));
  EXPECT_OK(uv_shutdown(&shutdowns[1], STREAM_OF(&server), NULL));
  AWAIT_NOTES(loop, "back:pump:ok");
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:late read:EOF");
  close_all(loop);
}

TEST(a_stream_pumped_into_itself_echoes) {
  tcp_pair(loop, &client, &inlet);
  EXPECT_OK(xuv_pump(&pump, STREAM_OF(&inlet), STREAM_OF(&inlet), note_pump));
  EXPECT_OK(uv_write(&request, STREAM_OF(&client), text_buffer("echo"), 1, NULL));
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:echo");
  uv_read_stop(STREAM_OF(&client));
  CLOSE(&inlet, note_close);
  AWAIT_NOTES(loop, "pump:ECANCELED close");
  close_all(loop);
}

TEST(closing_the_source_cancels_a_pump_that_is_writing) {
  start_pump(loop);
  fill_up(loop);
  CLOSE(&inlet, note_close);
  AWAIT_NOTES(loop, "pump:ECANCELED close");
  memset(&pump, 0xff, sizeof pump);
  close_all(loop);
}

TEST(closing_the_destination_cancels_a_pump_that_is_reading) {
  start_pump(loop);
  CLOSE(&outlet, note_close);
  AWAIT_NOTES(loop, "pump:ECANCELED close");
  EXPECT(!uv_is_active(HANDLE_OF(&inlet)));
  close_all(loop);
}

TEST(a_cancelled_pump_loses_nothing_that_it_has_read) {
  start_pump(loop);
  fill_up(loop);
  EXPECT_OK(xuv_pump_cancel(&pump));
  EXPECT_ERROR(xuv_pump_cancel(&pump), UV_EBUSY);
  EXPECT_OK(uv_read_start(STREAM_OF(&server), lend_buffer, bulk_read));
  AWAIT_NOTES(loop, "pump:ECANCELED");
  EXPECT_OK(xuv_pump(&pump, STREAM_OF(&inlet), STREAM_OF(&outlet), note_pump));
  RUN_UNTIL(loop, bulk_received() == BULK_SIZE);
  EXPECT_OK(xuv_pump_cancel(&pump));
  EXPECT_NOTES("");
  AWAIT_NOTES(loop, "pump:ECANCELED");
  close_all(loop);
}

TEST(a_reset_ends_the_pump_with_its_error) {
  start_pump(loop);
  EXPECT_OK(uv_tcp_close_reset(&client, NULL));
  AWAIT_NOTES(loop, "pump:ECONNRESET");
  close_all(loop);
}

TEST(a_reset_ends_a_pump_whose_target_has_stalled) {
  SKIP_IF(under_wine(), "Wine forgets a reset that comes while no read waits");
  xuv_pump_t back = {.data = "back"};
  start_pump(loop);
  EXPECT_OK(xuv_pump(&back, STREAM_OF(&outlet), STREAM_OF(&inlet), note_pump));
  fill_up(loop);
  EXPECT_OK(uv_tcp_close_reset(&client, NULL));
  AWAIT_NOTES(loop, "pump:ECONNRESET");
  EXPECT(!uv_is_readable(STREAM_OF(&inlet)) && outlet.write_queue_size > 0);
  EXPECT_OK(xuv_pump_cancel(&back));
  AWAIT_NOTES(loop, "back:pump:ECANCELED");
  EXPECT_ERROR(xuv_pump_cancel(&pump), UV_EBUSY);
  EXPECT_ERROR(xuv_pump_abort(&back), UV_EBUSY);
  close_all(loop);
}

/* The OS tells of a reset once, to whichever call comes first. */
TEST(a_reset_that_a_write_has_met_ends_a_stalled_pump_too) {
  SKIP_IF(under_wine(), "Wine forgets a reset that comes while no read waits");
  for (int tries = 0; tries < 2; tries++) {
    uv_write_t reply = {0};
    start_pump(loop);
    fill_up(loop);
    EXPECT_OK(uv_tcp_close_reset(&client, NULL));
    if (tries)
      (void)uv_try_write(STREAM_OF(&inlet), text_buffer("late"), 1);
    else
      EXPECT_OK(uv_write(&reply, STREAM_OF(&inlet), text_buffer("late"), 1, NULL));
    AWAIT_NOTES(loop, "pump:ECONNRESET");
    close_all(loop);
  }
}

TEST(a_reset_that_a_write_has_met_is_not_passed_on_as_a_clean_end) {
  start_pump(loop);
  EXPECT_OK(uv_tcp_close_reset(&client, NULL));
  while (uv_try_write(STREAM_OF(&inlet), text_buffer("late"), 1) > 0)
    continue;
  AWAIT_NOTES(loop, "pump:ECONNRESET");
  close_all(loop);
}

TEST(an_aborted_pump_does_not_wait_for_its_target_and_loses_nothing) {
  start_pump(loop);
  fill_up(loop);
  EXPECT_OK(xuv_pump_cancel(&pump));
  EXPECT_OK(xuv_pump_abort(&pump));
  EXPECT_ERROR(xuv_pump_abort(&pump), UV_EBUSY);
  EXPECT_NOTES("");
  AWAIT_NOTES(loop, "pump:ECANCELED");
  EXPECT_OK(xuv_pump(&pump, STREAM_OF(&inlet), STREAM_OF(&outlet), NULL));
  EXPECT_OK(uv_read_start(STREAM_OF(&server), lend_buffer, bulk_read));
  RUN_UNTIL(loop, bulk_received() == BULK_SIZE);
  close_all(loop);
}

TEST(stopping_the_source_cancels_the_pump) {
  start_pump(loop);
  EXPECT_OK(uv_read_stop(STREAM_OF(&inlet)));
  EXPECT_NOTES("");
  AWAIT_NOTES(loop, "pump:ECANCELED");
  close_all(loop);
}

TEST(a_paused_source_is_still_the_pumps) {
  start_pump(loop);
  fill_up(loop);
  EXPECT_ERROR(uv_read_start(STREAM_OF(&inlet), lend_buffer, note_read), UV_EALREADY);
  EXPECT_OK(uv_read_stop(STREAM_OF(&inlet)));
  EXPECT_OK(uv_read_start(STREAM_OF(&server), lend_buffer, bulk_read));
  AWAIT_NOTES(loop, "pump:ECANCELED");
  RUN_UNTIL(loop, bulk_received() == pump.bytes);
  close_all(loop);
}

TEST(the_end_reaches_the_reader_of_an_os_pipe_or_the_status_says_not) {
  static struct stream_end ends[2];
  make_os_pipe(loop, ends);
  tcp_pair(loop, &client, &inlet);
  EXPECT_OK(xuv_pump(&pump, STREAM_OF(&inlet), ends[0].top, note_pump));
  EXPECT_EQ(uv_try_write(STREAM_OF(&client), text_buffer("all"), 1), 3);
  EXPECT_OK(uv_shutdown(shutdowns, STREAM_OF(&client), NULL));
  AWAIT_NOTES(loop, on_windows() ? "pump:ok" : "pump:ENOTSOCK");
  if (!on_windows())
    CLOSE(ends[0].top, NULL);
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:all read:EOF");
  close_all(loop);
}

TEST(streams_that_are_taken_or_unconnected_are_refused) {
  xuv_pump_t other;
  uv_tcp_t fresh;
  start_pump(loop);
  EXPECT_OK(uv_tcp_init(loop, &fresh));
  EXPECT_ERROR(xuv_pump(&other, STREAM_OF(&inlet), STREAM_OF(&client), NULL), UV_EBUSY);
  EXPECT_ERROR(xuv_pump(&other, STREAM_OF(&client), STREAM_OF(&outlet), NULL), UV_EBUSY);
  EXPECT_ERROR(xuv_pump(&other, STREAM_OF(&fresh), STREAM_OF(&client), NULL), UV_ENOTCONN);
  EXPECT_ERROR(xuv_pump(&other, STREAM_OF(&client), STREAM_OF(&fresh), NULL), UV_EPIPE);
  CLOSE(&fresh, NULL);
  EXPECT_ERROR(xuv_pump(&other, STREAM_OF(&client), STREAM_OF(&fresh), NULL), UV_EINVAL);
  close_all(loop);
}
