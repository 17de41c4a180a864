/* uv_cancel() of a write, and uv_write_nwritten(), on each kind of stream. */
#include "stream_kinds.h"

static struct stream_end ends[2];
static uv_write_t w1 = {.data = "w1"}, w2 = {.data = "w2"}, w3 = {.data = "w3"};

static uv_buf_t bulk_part(size_t start, size_t size) {
  return uv_buf_init(bulk_buffer()->base + start, (unsigned)size);
}

/* The peer gets exactly the bytes that were counted, and then those of the next write. */
static void stall_cancel_and_go_on(uv_loop_t *loop) {
  uv_stream_t *sender = ends[0].top;
  settle(loop);
  size_t before = sender->write_queue_size;
  for (run_for(loop, 20); sender->write_queue_size != before; run_for(loop, 20))
    before = sender->write_queue_size;
  EXPECT_OK(uv_write(&w2, sender, text_buffer("never"), 1, note_write));
  EXPECT_OK(uv_cancel((uv_req_t *)&w2));
  EXPECT_OK(uv_cancel((uv_req_t *)&w1));
  EXPECT_OK(uv_cancel((uv_req_t *)&w1));
  EXPECT_NOTES("");
  AWAIT_NOTES(loop, "w2:write:ECANCELED w1:write:ECANCELED");
  EXPECT_ERROR(uv_cancel((uv_req_t *)&w1), UV_EBUSY);
  EXPECT_EQ(sender->write_queue_size, 0);
  EXPECT_EQ(uv_write_nwritten(&w2), 0);
  size_t sent = uv_write_nwritten(&w1);
  EXPECT_LT(sent, BULK_SIZE);
  EXPECT(sent > 0 || (on_windows() && sender->type == UV_NAMED_PIPE));

  uv_buf_t next = bulk_part(sent, 1000);
  EXPECT_OK(uv_write(&w3, sender, &next, 1, note_write));
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, bulk_read));
  AWAIT_NOTES(loop, "w3:write:ok");
  EXPECT_EQ(uv_write_nwritten(&w3), 1000);
  RUN_UNTIL(loop, bulk_received() == sent + 1000);
  close_all(loop);
}

#define CANCEL_CASE(kind)                                                                          \
  TEST(a_cancelled_write_tells_what_it_sent_on_##kind) {                                           \
    uv_buf_t parts[] = {bulk_part(0, 1 << 21), bulk_part(1 << 21, BULK_SIZE - (1 << 21))};         \
    make_##kind(loop, ends);                                                                       \
    EXPECT_OK(uv_write(&w1, ends[0].top, parts, 2, note_write));                                   \
    stall_cancel_and_go_on(loop);                                                                  \
  }

CANCEL_CASE(tcp)
CANCEL_CASE(pipe)
CANCEL_CASE(os_pipe)
CANCEL_CASE(memory)
CANCEL_CASE(conduit)
CANCEL_CASE(filtered_tcp)
CANCEL_CASE(twice_filtered)

TEST(a_cancelled_file_write_does_not_break_the_stream) {
  uv_fs_t request;
  uv_file file = bulk_file(BULK_SIZE);
  make_memory(loop, ends);
  EXPECT_OK(xuv_write_file(&w1, ends[0].top, file, 0, BULK_SIZE, note_write));
  RUN_UNTIL(loop, uv_write_nwritten(&w1) > 0);
  stall_cancel_and_go_on(loop);
  EXPECT_OK(uv_fs_close(NULL, &request, file, NULL));
}

TEST(writes_that_left_together_count_their_own_bytes_and_keep_their_result) {
  make_tcp(loop, ends);
  EXPECT_OK(xuv_stream_set_cork(ends[0].top, 1));
  EXPECT_OK(uv_write(&w1, ends[0].top, text_buffer("one"), 1, note_write));
  EXPECT_OK(uv_write(&w2, ends[0].top, text_buffer(""), 1, note_write));
  EXPECT_OK(uv_write(&w3, ends[0].top, text_buffer("three"), 1, note_write));
  EXPECT_EQ(uv_write_nwritten(&w1), 0);
  EXPECT_OK(xuv_stream_set_cork(ends[0].top, 0));
  EXPECT_OK(uv_cancel((uv_req_t *)&w3));
  AWAIT_NOTES(loop, "w1:write:ok w2:write:ok w3:write:ok");
  EXPECT(uv_write_nwritten(&w1) == 3 && uv_write_nwritten(&w2) == 0 && uv_write_nwritten(&w3) == 5);
  close_all(loop);
}

TEST(a_shutdown_follows_a_cancelled_write_through_a_filter) {
  uv_shutdown_t ending = {0};
  make_twice_filtered(loop, ends);
  EXPECT_OK(uv_write(&w1, ends[0].top, bulk_buffer(), 1, note_write));
  EXPECT_OK(uv_shutdown(&ending, ends[0].top, note_shutdown));
  EXPECT_OK(uv_cancel((uv_req_t *)&w1));
  AWAIT_NOTES(loop, "w1:write:ECANCELED");
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, bulk_read));
  RUN_UNTIL(loop, strstr(notes(), "shutdown:ok") && strstr(notes(), ":EOF"));
  EXPECT_EQ(bulk_received(), uv_write_nwritten(&w1));
  close_all(loop);
}

static ssize_t pass_on(xuv_stream_t *filter, const uv_buf_t buffers[], unsigned count) {
  ssize_t size = 0;
  EXPECT_OK(xuv_filter_write(filter, buffers, count));
  for (unsigned i = 0; i < count; i++)
    size += (ssize_t)buffers[i].len;
  return size;
}

TEST(writes_that_a_filter_was_offered_together_are_cancelled_one_by_one) {
  static const xuv_stream_ops_t ops = {.write = pass_on};
  xuv_stream_t pair[2] = {0}, filter = {0};
  uv_buf_t first = bulk_part(0, 5000), second = bulk_part(5000, 1 << 20);
  EXPECT_OK(xuv_stream_pair(loop, &pair[0], &pair[1], 1000));
  EXPECT_OK(xuv_filter_init(&filter, STREAM_OF(&pair[0]), &ops));
  EXPECT_OK(xuv_stream_set_cork(STREAM_OF(&filter), 1));
  EXPECT_OK(uv_write(&w1, STREAM_OF(&filter), &first, 1, note_write));
  EXPECT_OK(uv_write(&w2, STREAM_OF(&filter), &second, 1, note_write));
  EXPECT_OK(uv_write(&w3, STREAM_OF(&filter), text_buffer("never"), 1, note_write));
  EXPECT_OK(xuv_stream_set_cork(STREAM_OF(&filter), 0));
  EXPECT_OK(uv_cancel((uv_req_t *)&w3));
  EXPECT_OK(uv_cancel((uv_req_t *)&w2));
  settle(loop);
  EXPECT_NOTES("w3:write:ECANCELED w2:write:ECANCELED");
  EXPECT_EQ(uv_write_nwritten(&w3), 0);
  EXPECT_EQ(uv_write_nwritten(&w2), 65536 - 5000);
  EXPECT_EQ(filter.write_queue_size, 5000);
  EXPECT_OK(uv_read_start(STREAM_OF(&pair[1]), lend_buffer, bulk_read));
  AWAIT_NOTES(loop, "w1:write:ok");
  RUN_UNTIL(loop, bulk_received() == 65536);
  close_all(loop);
}

TEST(a_write_that_a_close_ends_tells_what_it_sent) {
  make_memory(loop, ends);
  EXPECT_OK(uv_write(&w1, ends[0].top, bulk_buffer(), 1, note_write));
  CLOSE(ends[0].top, note_close);
  EXPECT_OK(uv_cancel((uv_req_t *)&w1));
  AWAIT_NOTES(loop, "w1:write:ECANCELED close");
  EXPECT_EQ(uv_write_nwritten(&w1), 50021);
  close_all(loop);
}
