/* Waits that last as long as they do on Windows, and not as on Wine. */
#include "imports_win.h"
#include "network.h"

#include <stdatomic.h>
#include <xuv.h>

/* The machine sleeps as soon as a long wait begins, and its timeout stands still from then on. */
REPLACEMENT(BOOL, GetQueuedCompletionStatusEx, HANDLE port, OVERLAPPED_ENTRY *entries, ULONG room,
            ULONG *count, DWORD ms, BOOL alertable) {
  return real_GetQueuedCompletionStatusEx(port, entries, room, count, ms >= 1000 ? INFINITE : ms,
                                          alertable);
}

REPLACEMENT(BOOL, SetWaitableTimer, HANDLE timer, const LARGE_INTEGER *due, LONG period,
            void *routine, void *argument, BOOL resume) {
  bool stands_still = due->QuadPart <= -10000000; /* a relative time of a second or more */
  return stands_still || real_SetWaitableTimer(timer, due, period, routine, argument, resume);
}

TEST(a_timer_counts_the_time_that_the_machine_sleeps) {
  uv_timer_t timer = {0};
  REPLACE(GetQueuedCompletionStatusEx);
  REPLACE(SetWaitableTimer);
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_timer_start(&timer, note_timer, 1200, 0));
  AWAIT_NOTES(loop, "timer");
  close_all(loop);
}

static int early_cancellations;
static bool was_too_early;

/* The first of them comes before the thread has begun its call. */
REPLACEMENT(BOOL, CancelSynchronousIo, HANDLE thread) {
  was_too_early = early_cancellations++ == 0;
  if (!was_too_early)
    return real_CancelSynchronousIo(thread);
  SetLastError(ERROR_NOT_FOUND);
  return FALSE;
}

REPLACEMENT(DWORD, WaitForSingleObject, HANDLE object, DWORD ms) {
  if (was_too_early && ms != 0 && ms != INFINITE)
    note("waits a tick");
  return real_WaitForSingleObject(object, ms);
}

REPLACEMENT(BOOL, QueryPerformanceCounter, LARGE_INTEGER *count) {
  count->QuadPart = 1; /* a busy machine must not use up the time that is spent yielding */
  return TRUE;
}

TEST(stopping_a_read_that_has_just_begun_does_not_wait_for_a_clock_tick) {
  uv_pipe_t pipe;
  uv_file ends[2];
  EXPECT_OK(uv_pipe(ends, 0, 0));
  EXPECT_OK(uv_pipe_init(loop, &pipe, 0));
  EXPECT_OK(uv_pipe_open(&pipe, ends[0]));
  REPLACE(CancelSynchronousIo);
  REPLACE(WaitForSingleObject);
  REPLACE(QueryPerformanceCounter);
  EXPECT_OK(uv_read_start(STREAM_OF(&pipe), lend_buffer, note_read));
  EXPECT_OK(uv_read_stop(STREAM_OF(&pipe)));
  replace_import("QueryPerformanceCounter", (any_import)real_QueryPerformanceCounter);
  EXPECT_GT(early_cancellations, 1);
  EXPECT_NOTES("");
  close_all(loop);
}

static void note_stalled(uv_stream_t *stream) {
  note_event(stream->data, "idle");
}

TEST(a_slow_reader_of_one_large_write_to_a_pipe_is_traffic) {
  static char bytes[64 << 10];
  uv_pipe_t pipe = {0};
  uv_write_t writing;
  uv_file ends[2];
  EXPECT_OK(uv_pipe(ends, 0, UV_NONBLOCK_PIPE));
  EXPECT_OK(uv_pipe_init(loop, &pipe, 0));
  EXPECT_OK(uv_pipe_open(&pipe, ends[1]));
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_MANUAL));
  EXPECT_OK(xuv_stream_set_idle_timeout(STREAM_OF(&pipe), 200, note_stalled));
  EXPECT_OK(uv_write(&writing, STREAM_OF(&pipe), bulk_buffer(), 1, NULL));
  for (int round = 0; round < 4; round++) {
    size_t queued = pipe.write_queue_size;
    for (int i = 0; i < 2; i++) {
      EXPECT(ReadFile(uv_get_osfhandle(ends[0]), bytes, sizeof bytes, &(DWORD){0}, NULL));
      settle(loop);
    }
    RUN_UNTIL(loop, pipe.write_queue_size < queued);
    EXPECT_OK(xuv_clock_advance(loop, 150000000));
    settle(loop);
  }
  EXPECT_NOTES("");
  close_all(loop);
}

static HANDLE writer;
static atomic_bool has_empty_message;

/* Only a read that asks for bytes removes an empty message. Wine's does not leave it there. */
REPLACEMENT(BOOL, ReadFile, HANDLE file, void *bytes, DWORD size, DWORD *taken,
            OVERLAPPED *overlapped) {
  if (has_empty_message)
    EXPECT(WriteFile(writer, "", 0, &(DWORD){0}, NULL));
  if (size > 0)
    has_empty_message = false;
  return real_ReadFile(file, bytes, size, taken, overlapped);
}

static void expect_empty_message_to_be_removed(uv_loop_t *loop, DWORD mode) {
  uv_pipe_t pipe = {0};
  HANDLE end = CreateNamedPipeA(pipe_name(), PIPE_ACCESS_INBOUND | mode,
                                PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE, 1, 4096, 4096, 0, NULL);
  writer = CreateFileA(pipe_name(), GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
  EXPECT_OK(uv_pipe_init(loop, &pipe, 0));
  EXPECT_OK(uv_pipe_open(&pipe, uv_open_osfhandle(end)));
  has_empty_message = true;
  REPLACE(ReadFile);
  EXPECT_OK(uv_read_start(STREAM_OF(&pipe), lend_buffer, note_read));
  RUN_UNTIL(loop, !has_empty_message);
  EXPECT_LT(run_for(loop, 50), 10);
  EXPECT(WriteFile(writer, "text", 4, &(DWORD){0}, NULL));
  AWAIT_NOTES(loop, "read:text");
  close_all(loop);
}

TEST(an_empty_message_does_not_spin_an_overlapped_pipe) {
  expect_empty_message_to_be_removed(loop, FILE_FLAG_OVERLAPPED);
}

TEST(an_empty_message_does_not_spin_a_synchronous_pipe) {
  expect_empty_message_to_be_removed(loop, 0);
}
