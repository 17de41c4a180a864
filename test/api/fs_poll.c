/* Watching a path by polling its status. */
#include "watching.h"

static uv_fs_poll_t handle;
static int calls;

static void note_change(uv_fs_poll_t *poll, int status, const uv_stat_t *before,
                        const uv_stat_t *after) {
  EXPECT(poll == &handle);
  note("%s:%d>%d", status_name(status), (int)before->st_size, (int)after->st_size);
  calls++;
}

static void start(uv_fs_poll_cb callback, const char *path, unsigned interval) {
  EXPECT_OK(uv_fs_poll_init(test_loop(), &handle));
  EXPECT_OK(uv_fs_poll_start(&handle, callback, path, interval));
}

/* A poll is a request, so it shows in the loop's count of them. */
static void finish_polling(uv_loop_t *loop) {
  RUN_UNTIL(loop, loop->active_reqs.count == 0);
}

static void let_it_poll(uv_loop_t *loop) {
  uint64_t end = uv_now(loop) + 20;
  RUN_UNTIL(loop, uv_now(loop) >= end);
  finish_polling(loop);
}

static void await_change(uv_loop_t *loop) {
  int before = calls;
  RUN_UNTIL(loop, calls > before);
}

TEST(a_change_comes_with_the_status_before_and_after) {
  append_line("file");
  start(note_change, "file", 1);
  let_it_poll(loop);
  EXPECT_NOTES("");
  append_line("file");
  await_change(loop);
  let_it_poll(loop);
  EXPECT_NOTES("ok:5>10");
  close_all(loop);
}

TEST(a_missing_file_is_reported_once_and_so_is_its_return) {
  start(note_change, "file", 0);
  await_change(loop);
  let_it_poll(loop);
  append_line("spare");
  move_entry("spare", "file");
  await_change(loop);
  move_entry("file", "spare");
  await_change(loop);
  move_entry("spare", "file");
  await_change(loop);
  EXPECT_NOTES("ENOENT:0>0 ok:0>5 ENOENT:5>0 ok:5>5");
  close_all(loop);
}

TEST(a_file_replaced_by_one_of_the_same_size_has_changed) {
  append_line("file");
  append_line("twin");
  start(note_change, "file", 1);
  finish_polling(loop);
  move_entry("twin", "file");
  await_change(loop);
  EXPECT_NOTES("ok:5>5");
  close_all(loop);
}

TEST(restarting_during_a_poll_forgets_the_earlier_path) {
  DIFFERS("poll-restart");
  append_line("file");
  start(note_change, "missing", 1);
  for (int round = 0; round < 10; round++) {
    EXPECT_OK(uv_fs_poll_stop(&handle));
    EXPECT_OK(uv_fs_poll_start(&handle, note_change, round < 9 ? "missing" : "file", 1));
  }
  let_it_poll(loop);
  append_line("file");
  await_change(loop);
  EXPECT_NOTES("ok:5>10");
  close_all(loop);
}

static void free_when_idle(uv_handle_t *closed) {
  note("closed:%u", closed->loop->active_reqs.count);
  free(closed);
}

TEST(closing_waits_for_the_polls_in_flight) {
  uv_fs_poll_t *poll = malloc(sizeof *poll);
  EXPECT_OK(uv_fs_poll_init(loop, poll));
  EXPECT_OK(uv_fs_poll_start(poll, note_change, "missing", 1));
  EXPECT_OK(uv_fs_poll_stop(poll));
  EXPECT_OK(uv_fs_poll_start(poll, note_change, "missing", 1));
  CLOSE(poll, free_when_idle);
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("closed:0");
}

static void close_itself(uv_fs_poll_t *poll, int status, const uv_stat_t *before,
                         const uv_stat_t *after) {
  CLOSE(poll, NULL);
  note_change(poll, status, before, after);
}

TEST(a_callback_may_close_its_handle) {
  start(close_itself, "missing", 1);
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("ENOENT:0>0");
}

static void count_handle(uv_handle_t *visited, void *count) {
  EXPECT(visited == HANDLE_OF(&handle));
  ++*(int *)count;
}

TEST(an_unreferenced_poll_lets_the_loop_end_and_shows_no_other_handle) {
  start(note_change, ".", 100000);
  uv_unref(HANDLE_OF(&handle));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT(uv_is_active(HANDLE_OF(&handle)));
  int count = 0;
  uv_walk(loop, count_handle, &count);
  EXPECT_EQ(count, 1);
  close_all(loop);
}

TEST(an_active_handle_keeps_its_path_and_gives_it_back) {
  start(note_change, "first", 1);
  EXPECT_OK(uv_fs_poll_start(&handle, note_change, "second", 1));
  char path[8];
  size_t size = 5;
  EXPECT_ERROR(uv_fs_poll_getpath(&handle, path, &size), UV_ENOBUFS);
  EXPECT_EQ(size, 6);
  EXPECT_OK(uv_fs_poll_getpath(&handle, path, &size));
  EXPECT_STR(path, "first");
  EXPECT_OK(uv_fs_poll_stop(&handle));
  EXPECT_OK(uv_fs_poll_stop(&handle));
  EXPECT_ERROR(uv_fs_poll_getpath(&handle, path, &size), UV_EINVAL);
  EXPECT_EQ(size, 0);
  close_all(loop);
}

TEST(starting_refuses_missing_arguments_and_a_closing_handle) {
  DIFFERS("watch-arguments");
  EXPECT_OK(uv_fs_poll_init(loop, &handle));
  EXPECT_ERROR(uv_fs_poll_start(&handle, NULL, ".", 1), UV_EINVAL);
  EXPECT_ERROR(uv_fs_poll_start(&handle, note_change, NULL, 1), UV_EINVAL);
  CLOSE(&handle, NULL);
  EXPECT_ERROR(uv_fs_poll_start(&handle, note_change, ".", 1), UV_EINVAL);
  close_all(loop);
}
