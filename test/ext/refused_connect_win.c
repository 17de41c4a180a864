/* A pipe that is open or bound refuses to connect, but is connecting until that is reported. */
#include "network.h"

#include <xuv.h>

static uv_pipe_t ours, other;
static uv_connect_t connecting;

static void ignore_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)stream, (void)size, (void)buffer;
}

TEST(closing_a_pipe_that_has_been_shut_down_does_not_wait_for_the_connect) {
  static uv_shutdown_t ending;
  pipe_pair(loop, &ours, &other, 0);
  EXPECT_OK(uv_read_start(STREAM_OF(&ours), lend_buffer, ignore_read));
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&ours), note_shutdown));
  AWAIT_NOTES(loop, "shutdown:ok");
  run_for(loop, 20); /* the pipe now waits for a reply, on the timer that a connect uses too */
  uv_pipe_connect(&connecting, &ours, pipe_name(), note_connect);
  CLOSE(&ours, note_close);
  AWAIT_NOTES(loop, "connect:ECANCELED close");
  close_all(loop);
}

TEST(cancelling_the_connect_of_a_bound_pipe_closes_its_handle_once) {
  HANDLE events[16]; /* one of which takes the number of that handle */
  EXPECT_OK(uv_pipe_init(loop, &ours, 0));
  EXPECT_OK(uv_pipe_bind(&ours, pipe_name()));
  uv_pipe_connect(&connecting, &ours, pipe_name(), note_connect);
  EXPECT_OK(xuv_connect_cancel(&connecting));
  for (size_t i = 0; i < COUNT_OF(events); i++)
    events[i] = CreateEventW(NULL, TRUE, FALSE, NULL);
  AWAIT_NOTES(loop, "connect:EISCONN");
  close_all(loop);
  for (size_t i = 0; i < COUNT_OF(events); i++)
    EXPECT(CloseHandle(events[i]));
}
