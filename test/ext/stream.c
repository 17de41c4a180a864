/* Corking, cancelling writes and sending files. */
#include "stream_kinds.h"

static uv_tcp_t ends[2];
static uv_stream_t *const near_end = (uv_stream_t *)&ends[0];
static uv_stream_t *const far_end = (uv_stream_t *)&ends[1];
static uv_write_t writes[4] = {{.data = "a"}, {.data = "b"}, {.data = "c"}, {.data = "d"}};

static void write_text(size_t index, const char *text) {
  EXPECT_OK(uv_write(&writes[index], near_end, text_buffer(text), 1, note_write));
}

static void expect_to_arrive(uv_loop_t *loop, const char *expected) {
  EXPECT_OK(uv_read_start(far_end, lend_buffer, note_read));
  AWAIT_NOTES(loop, expected);
  close_all(loop);
}

static void write_in_check(uv_check_t *check) {
  EXPECT_EQ(near_end->write_queue_size, 3);
  write_text(1, "two");
  uv_check_stop(check);
}

static void write_in_timer(uv_timer_t *timer) {
  (void)timer;
  EXPECT_EQ(near_end->write_queue_size, 6);
  write_text(2, "three");
}

TEST(corked_writes_wait_for_the_end_of_the_iteration) {
  uv_check_t check;
  uv_timer_t timer;
  tcp_pair(loop, &ends[0], &ends[1]);
  EXPECT_OK(xuv_stream_set_cork(near_end, 1));
  EXPECT_ERROR(uv_try_write(near_end, text_buffer("no"), 1), UV_EAGAIN);
  write_text(0, "one");
  uv_check_init(loop, &check);
  uv_check_start(&check, write_in_check);
  uv_timer_init(loop, &timer);
  uv_timer_start(&timer, write_in_timer, 0, 0);
  uv_run(loop, UV_RUN_ONCE);
  EXPECT_EQ(near_end->write_queue_size, 0);
  AWAIT_NOTES(loop, "a:write:ok b:write:ok c:write:ok");
  expect_to_arrive(loop, "read:onetwothree");
}

TEST(uncorking_and_closing_send_what_has_gathered) {
  tcp_pair(loop, &ends[0], &ends[1]);
  EXPECT_OK(xuv_stream_set_cork(near_end, 1));
  write_text(0, "one");
  EXPECT_OK(xuv_stream_set_cork(near_end, 0));
  EXPECT_EQ(near_end->write_queue_size, 0);
  EXPECT_OK(xuv_stream_set_cork(near_end, 1));
  write_text(1, "");
  CLOSE(near_end, note_close);
  EXPECT_ERROR(xuv_stream_set_cork(near_end, 0), UV_EINVAL);
  AWAIT_NOTES(loop, "a:write:ok b:write:ok close");
  expect_to_arrive(loop, "read:one read:EOF");
}

static void shut_down_and_expect_bulk(uv_loop_t *loop) {
  static uv_shutdown_t shutdown;
  EXPECT_OK(uv_shutdown(&shutdown, near_end, NULL));
  EXPECT_OK(uv_read_start(far_end, lend_buffer, bulk_read));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_EQ(bulk_received(), BULK_SIZE);
  EXPECT_EQ(near_end->write_queue_size, 0);
  close_all(loop);
}

static int finished;

static void expect_success(uv_write_t *request, int status) {
  EXPECT_OK(status);
  EXPECT_EQ((intptr_t)request->data, finished++);
}

static uv_buf_t bulk_part(size_t offset, size_t size) {
  return uv_buf_init(bulk_buffer()->base + offset, (unsigned)size);
}

TEST(more_corked_writes_than_one_call_takes_arrive_in_order) {
  enum {
    COUNT = 3 * 1024,
    SIZE = BULK_SIZE / COUNT
  };
  static uv_write_t many[COUNT];
  tcp_pair(loop, &ends[0], &ends[1]);
  EXPECT_OK(xuv_stream_set_cork(near_end, 1));
  for (size_t i = 0; i < COUNT; i++) {
    uv_buf_t parts[2] = {bulk_part(i * SIZE, i % 7), bulk_part(i * SIZE + i % 7, SIZE - i % 7)};
    many[i].data = (void *)i;
    EXPECT_OK(uv_write(&many[i], near_end, parts, 2, expect_success));
  }
  shut_down_and_expect_bulk(loop);
  EXPECT_EQ(finished, COUNT);
}

TEST(a_queued_write_is_cancelled_without_waiting_for_those_before_it) {
  tcp_pair(loop, &ends[0], &ends[1]);
  EXPECT_OK(uv_write(&writes[0], near_end, bulk_buffer(), 1, NULL));
  write_text(1, "one");
  write_text(2, "two");
  size_t queued = near_end->write_queue_size;
  EXPECT_ERROR(xuv_write_cancel(&writes[0]), UV_EBUSY);
  EXPECT_OK(xuv_write_cancel(&writes[2]));
  EXPECT_OK(xuv_write_cancel(&writes[1]));
  EXPECT_ERROR(xuv_write_cancel(&writes[1]), UV_EBUSY);
  EXPECT_EQ(near_end->write_queue_size, queued - 6);
  AWAIT_NOTES(loop, "c:write:ECANCELED b:write:ECANCELED");
  shut_down_and_expect_bulk(loop);
}

TEST(cancelling_a_corked_write_leaves_the_others) {
  tcp_pair(loop, &ends[0], &ends[1]);
  EXPECT_OK(xuv_stream_set_cork(near_end, 1));
  write_text(0, "one");
  write_text(1, "two");
  write_text(2, "three");
  EXPECT_OK(xuv_write_cancel(&writes[0]));
  EXPECT_OK(xuv_write_cancel(&writes[2]));
  write_text(3, "four");
  AWAIT_NOTES(loop, "a:write:ECANCELED c:write:ECANCELED b:write:ok d:write:ok");
  expect_to_arrive(loop, "read:twofour");
}

TEST(a_shutdown_does_not_wait_for_room_that_only_a_cancelled_write_needed) {
  static struct stream_end pair[2];
  uv_shutdown_t shutdown = {0};
  make_memory(loop, pair);
  EXPECT_GT(uv_try_write(pair[0].top, bulk_buffer(), 1), 0);
  EXPECT_OK(uv_write(&writes[0], pair[0].top, text_buffer("x"), 1, note_write));
  EXPECT_OK(uv_shutdown(&shutdown, pair[0].top, note_shutdown));
  EXPECT_OK(xuv_write_cancel(&writes[0]));
  AWAIT_NOTES(loop, "a:write:ECANCELED shutdown:ok");
  close_all(loop);
}

static void send_bulk_in_parts(uv_loop_t *loop, uv_file file) {
  enum {
    FIRST = 1001,
    SECOND = BULK_SIZE / 2,
    THIRD = SECOND + 77
  };
  uv_buf_t parts[] = {bulk_part(0, FIRST), bulk_part(SECOND, THIRD - SECOND)};
  uv_write_t empty = {.data = (void *)4};
  for (size_t i = 0; i < COUNT_OF(writes); i++)
    writes[i].data = (void *)i;
  tcp_pair(loop, &ends[0], &ends[1]);
  EXPECT_OK(uv_write(&writes[0], near_end, &parts[0], 1, expect_success));
  EXPECT_OK(xuv_write_file(&writes[1], near_end, file, FIRST, SECOND - FIRST, expect_success));
  EXPECT_OK(uv_write(&writes[2], near_end, &parts[1], 1, expect_success));
  EXPECT_OK(xuv_write_file(&writes[3], near_end, file, THIRD, BULK_SIZE - THIRD, expect_success));
  EXPECT_OK(xuv_write_file(&empty, near_end, file, 0, 0, expect_success));
  EXPECT_GT(near_end->write_queue_size, 0);
  shut_down_and_expect_bulk(loop);
  EXPECT_EQ(finished, 5);
}

TEST(file_ranges_keep_their_place_among_other_writes) {
  send_bulk_in_parts(loop, bulk_file(BULK_SIZE));
}

#ifdef POSIX_FADV_DONTNEED
TEST(a_file_that_is_not_cached_is_sent_all_the_same) {
  uv_fs_t request;
  uv_file file = bulk_file(BULK_SIZE);
  EXPECT_OK(uv_fs_fsync(NULL, &request, file, NULL));
  EXPECT_OK(posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED));
  send_bulk_in_parts(loop, file);
}
#endif

TEST(nothing_is_sent_after_a_file_that_falls_short) {
  uv_file file = bulk_file(BULK_SIZE);
  tcp_pair(loop, &ends[0], &ends[1]);
  EXPECT_ERROR(xuv_write_file(&writes[0], near_end, -1, 0, 1, note_write), UV_EBADF);
  EXPECT_ERROR(xuv_write_file(&writes[0], near_end, file, -1, 1, note_write), UV_EINVAL);
  EXPECT_ERROR(xuv_write_file(&writes[0], near_end, file, INT64_MAX, 1, note_write), UV_EINVAL);
  uv_shutdown_t shutdown = {0};
  EXPECT_OK(xuv_write_file(&writes[0], near_end, file, 0, BULK_SIZE + 1, note_write));
  write_text(1, "after");
  EXPECT_OK(uv_read_start(far_end, lend_buffer, bulk_read));
  AWAIT_NOTES(loop, "a:write:EOF b:write:EPIPE");
  EXPECT_EQ(near_end->write_queue_size, 0);
  write_text(2, "later");
  AWAIT_NOTES(loop, "c:write:EPIPE");
  EXPECT_ERROR(uv_try_write(near_end, text_buffer("later"), 1), UV_EPIPE);
  EXPECT_OK(uv_shutdown(&shutdown, near_end, note_shutdown));
  AWAIT_NOTES(loop, "shutdown:ok bulk:12:EOF");
  close_all(loop);
}

TEST(nothing_is_sent_after_a_file_that_cannot_be_read) {
  tcp_pair(loop, &ends[0], &ends[1]);
  write_text(0, "head");
  EXPECT_OK(xuv_write_file(&writes[1], near_end, 999, 0, 1, note_write));
  write_text(2, "after");
  AWAIT_NOTES(loop, "a:write:ok b:write:EBADF c:write:EPIPE");
  CLOSE(near_end, NULL);
  expect_to_arrive(loop, "read:head read:EOF");
}

TEST(closing_cancels_a_file_that_is_being_read) {
  uv_file file = bulk_file(BULK_SIZE);
  tcp_pair(loop, &ends[0], &ends[1]);
  EXPECT_OK(xuv_write_file(&writes[0], near_end, file, BULK_SIZE, 1, note_write));
  CLOSE(near_end, note_close);
  AWAIT_NOTES(loop, "a:write:ECANCELED close");
  close_all(loop);
}

TEST(a_file_sent_to_a_peer_that_has_gone_is_an_error_and_no_signal) {
  uv_file file = bulk_file(BULK_SIZE);
  tcp_pair(loop, &ends[0], &ends[1]);
  CLOSE(far_end, NULL);
  EXPECT_OK(xuv_write_file(&writes[0], near_end, file, 0, BULK_SIZE, NULL));
  EXPECT_OK(xuv_write_file(&writes[1], near_end, file, 0, BULK_SIZE, note_write));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT(strcmp(notes(), "b:write:EPIPE") == 0 || strcmp(notes(), "b:write:ECONNRESET") == 0);
  close_all(loop);
}
