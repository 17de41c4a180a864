/* The life of a file request: its fields, its copies, its callback, cancelling and cleanup. */
#include "fs.h"

static void note_result(uv_fs_t *req) {
  note("%s", status_name(req->result));
  uv_fs_req_cleanup(req);
}

static void keep_result(uv_fs_t *req) {
  (void)req;
}

/* Repeats an operation until whatever the library learns from experience has been learnt. */
static void warm_up(uv_loop_t *loop, uv_file file) {
  request_loop = loop;
  request_callback = on_request;
  for (int i = 0; i < 8; i++) {
    EXPECT_OK(FS(stat, "file"));
    EXPECT_STR(take_text(file, 7, 0), "content");
  }
}

FS_TEST(a_request_describes_itself) {
  int data;
  make_file("file", "content");
  request.data = &data;
  EXPECT_OK(FS(stat, "file"));
  EXPECT(request.data == &data);
  EXPECT(request.loop == request_loop);
  EXPECT(request.cb == request_callback);
  EXPECT_EQ(request.type, UV_FS);
  EXPECT_EQ(uv_fs_get_type(&request), UV_FS_STAT);
  EXPECT_EQ(uv_fs_get_result(&request), 0);
  EXPECT_EQ(uv_fs_get_system_error(&request), 0);
  EXPECT_STR(uv_fs_get_path(&request), "file");
  EXPECT(uv_fs_get_ptr(&request) == &request.statbuf);
  EXPECT(uv_fs_get_statbuf(&request) == &request.statbuf);
}

FS_TEST(a_failure_has_a_code_of_the_systems) {
  EXPECT_ERROR(FS(unlink, "missing"), UV_ENOENT);
  EXPECT_ERROR(uv_fs_get_result(&request), UV_ENOENT);
  EXPECT_EQ(uv_fs_get_system_error(&request), 2); /* both ENOENT and ERROR_FILE_NOT_FOUND */
}

FS_TEST(cleanup_clears_the_pointers_and_may_be_repeated) {
  make_file("file", "content");
  EXPECT_OK(FS(realpath, "file"));
  for (int i = 0; i < 2; i++) {
    uv_fs_req_cleanup(&request);
    EXPECT(request.path == NULL && request.ptr == NULL && request.bufs == NULL);
    EXPECT_EQ(request.fs_type, UV_FS_REALPATH);
  }
}

TEST(cleanup_accepts_what_never_ran) {
  uv_fs_t req = {0};
  uv_fs_req_cleanup(NULL);
  uv_fs_req_cleanup(&req);
  memset(&req, 0x55, sizeof req);
  EXPECT_ERROR(uv_fs_read(loop, &req, 0, NULL, 0, -1, note_result), UV_EINVAL);
  uv_fs_req_cleanup(&req);
  memset(&req, 0x55, sizeof req);
  EXPECT_ERROR(uv_fs_copyfile(loop, &req, "a", "b", -1, note_result), UV_EINVAL);
  uv_fs_req_cleanup(&req);
  EXPECT(!uv_loop_alive(loop));
}

TEST(a_missing_request_is_refused) {
  EXPECT_ERROR(uv_fs_stat(NULL, NULL, ".", NULL), UV_EINVAL);
  EXPECT_ERROR(uv_fs_close(loop, NULL, -1, note_result), UV_EINVAL);
  EXPECT_ERROR(uv_fs_rename(loop, NULL, "a", "b", note_result), UV_EINVAL);
  EXPECT_ERROR(uv_fs_futime(NULL, NULL, -1, 0, 0, NULL), UV_EINVAL);
}

TEST(a_missing_path_or_loop_is_refused) {
  DIFFERS("fs-null-arguments");
  EXPECT_ERROR(FS(stat, NULL), UV_EINVAL);
  EXPECT_ERROR(FS(mkdtemp, NULL), UV_EINVAL);
  EXPECT_ERROR(FS(rename, "a", NULL), UV_EINVAL);
  EXPECT_ERROR(uv_fs_stat(NULL, &request, ".", note_result), UV_EINVAL);
}

TEST(without_a_callback_the_path_is_the_callers_own) {
  const char *path = ".";
  SKIP_IF(on_libuv() && on_windows(), "libuv converts the path");
  EXPECT_OK(FS(stat, path));
  EXPECT(request.path == path);
}

TEST(paths_are_copied) {
  char names[2][150] = {"old", "new"};
  uv_fs_t req;
  make_file("old", "content");
  EXPECT_OK(uv_fs_rename(loop, &req, names[0], names[1], note_result));
  memset(names, 0, sizeof names);
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("ok");
  EXPECT_STR(text_of("new"), "content");
  for (size_t length = 1; length < sizeof names[0]; length++) {
    memset(names[0], 'x', length);
    EXPECT_OK(uv_fs_access(loop, &req, names[0], 0, keep_result));
    memset(names[0], 0, length);
    uv_run(loop, UV_RUN_DEFAULT);
    EXPECT_EQ(strspn(req.path, "x"), length);
    EXPECT_EQ(strlen(req.path), length);
    uv_fs_req_cleanup(&req);
  }
}

TEST(the_array_of_buffers_is_copied) {
  uv_file file = open_file("file", UV_FS_O_CREAT | UV_FS_O_WRONLY);
  uv_buf_t buffers[12];
  uv_fs_t req;
  for (unsigned count = 1; count <= COUNT_OF(buffers); count++) {
    for (unsigned i = 0; i < count; i++)
      buffers[i] = uv_buf_init("ab", 2);
    EXPECT_OK(uv_fs_write(loop, &req, file, buffers, count, 0, keep_result));
    memset(buffers, 0, sizeof buffers);
    uv_run(loop, UV_RUN_DEFAULT);
    EXPECT_EQ(req.result, 2 * count);
    uv_fs_req_cleanup(&req);
  }
  EXPECT_OK(FS(close, file));
}

TEST(a_request_keeps_its_loop_alive_until_its_callback) {
  uv_fs_t req;
  make_file("file", "content");
  uv_file file = open_file("file", UV_FS_O_RDONLY);
  warm_up(loop, file);
  EXPECT_OK(uv_fs_stat(loop, &req, "file", note_result));
  EXPECT_NOTES("");
  EXPECT(uv_loop_alive(loop));
  EXPECT_ERROR(uv_loop_close(loop), UV_EBUSY);
  EXPECT_EQ(uv_run(loop, UV_RUN_ONCE), 0);
  EXPECT_NOTES("ok");
  EXPECT_ERROR(uv_cancel((uv_req_t *)&req), UV_EBUSY);
  EXPECT_OK(FS(close, file));
}

static uv_sem_t gate;

static void wait_at_gate(uv_work_t *work) {
  (void)work;
  uv_sem_wait(&gate);
}

static void with_one_worker(void (*body)(uv_loop_t *loop, uv_file file)) {
  uv_loop_t loop;
  uv_work_t blocker;
  EXPECT_OK(uv_os_setenv("UV_THREADPOOL_SIZE", "1"));
  EXPECT_OK(uv_loop_init(&loop));
  EXPECT_OK(uv_sem_init(&gate, 0));
  make_file("file", "content");
  uv_file file = open_file("file", UV_FS_O_RDWR);
  warm_up(&loop, file);
  EXPECT_OK(uv_queue_work(&loop, &blocker, wait_at_gate, NULL));
  body(&loop, file);
  EXPECT_OK(FS(close, file));
  uv_sem_destroy(&gate);
  EXPECT_OK(uv_loop_close(&loop));
}

static void cancel_each_kind(uv_loop_t *loop, uv_file file) {
  char byte = '.';
  uv_buf_t buffer = uv_buf_init(&byte, 1);
  uv_fs_t reqs[8];
  EXPECT_OK(uv_fs_read(loop, &reqs[0], file, &buffer, 1, -1, keep_result));
  EXPECT_OK(uv_fs_write(loop, &reqs[1], file, &buffer, 1, 0, keep_result));
  EXPECT_OK(uv_fs_stat(loop, &reqs[2], "file", keep_result));
  EXPECT_OK(uv_fs_fstat(loop, &reqs[3], file, keep_result));
  EXPECT_OK(uv_fs_open(loop, &reqs[4], "file", UV_FS_O_RDONLY, 0, keep_result));
  EXPECT_OK(uv_fs_close(loop, &reqs[5], file, keep_result));
  EXPECT_OK(uv_fs_scandir(loop, &reqs[6], ".", 0, keep_result));
  EXPECT_OK(uv_fs_mkdtemp(loop, &reqs[7], "XXXXXX", keep_result));
  for (size_t i = 0; i < COUNT_OF(reqs); i++)
    EXPECT_OK(uv_cancel((uv_req_t *)&reqs[i]));
  uv_sem_post(&gate);
  uv_run(loop, UV_RUN_DEFAULT);
  for (size_t i = 0; i < COUNT_OF(reqs); i++) {
    EXPECT_ERROR(reqs[i].result, UV_ECANCELED);
    EXPECT(reqs[i].ptr == NULL);
    uv_fs_req_cleanup(&reqs[i]);
  }
  EXPECT_EQ(byte, '.');
  EXPECT_STR(take_text(file, 9, -1), "content");
}

TEST_BARE(a_waiting_request_can_be_cancelled_and_has_no_effect) {
  with_one_worker(cancel_each_kind);
}

static void change_then_look(uv_loop_t *loop, uv_file file) {
  char text[8] = "";
  uv_buf_t written = uv_buf_init("changed", 7);
  uv_buf_t buffer = uv_buf_init(text, 7);
  uv_fs_t reqs[4];
  EXPECT_OK(uv_fs_write(loop, &reqs[0], file, &written, 1, 0, note_result));
  EXPECT_OK(uv_fs_read(loop, &reqs[1], file, &buffer, 1, 0, note_result));
  EXPECT_OK(uv_fs_rename(loop, &reqs[2], "file", "other", note_result));
  EXPECT_OK(uv_fs_stat(loop, &reqs[3], "file", note_result));
  uv_sem_post(&gate);
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("7 7 ok ENOENT");
  EXPECT_STR(text, "changed");
}

TEST_BARE(one_worker_serves_requests_in_order) {
  with_one_worker(change_then_look);
}

static bool timer_has_fired;

static void on_timer(uv_timer_t *timer) {
  (void)timer;
  timer_has_fired = true;
}

static void stat_again(uv_fs_t *req) {
  EXPECT_OK(req->result);
  uv_fs_req_cleanup(req);
  if (!timer_has_fired)
    EXPECT_OK(uv_fs_stat(req->loop, req, ".", stat_again));
}

TEST(an_endless_chain_of_requests_does_not_starve_a_timer) {
  uv_timer_t timer;
  uv_fs_t reqs[3];
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_timer_start(&timer, on_timer, 20, 0));
  for (size_t i = 0; i < COUNT_OF(reqs); i++)
    EXPECT_OK(uv_fs_stat(loop, &reqs[i], ".", stat_again));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT(timer_has_fired);
  close_all(loop);
}

TEST(a_thousand_reads_at_once_each_get_their_bytes) {
  enum {
    COUNT = 1000,
    SIZE = 100
  };
  static uv_fs_t reqs[COUNT];
  static char bytes[COUNT][SIZE];
  make_patterned_file("file", sizeof bytes);
  uv_file file = open_file("file", UV_FS_O_RDONLY);
  for (int64_t i = 0; i < COUNT; i++) {
    uv_buf_t buffer = uv_buf_init(bytes[i], SIZE);
    EXPECT_OK(uv_fs_read(loop, &reqs[i], file, &buffer, 1, i * SIZE, keep_result));
  }
  uv_run(loop, UV_RUN_DEFAULT);
  for (size_t i = 0; i < COUNT; i++) {
    EXPECT_EQ(reqs[i].result, SIZE);
    expect_pattern(bytes[i], SIZE, i * SIZE);
    uv_fs_req_cleanup(&reqs[i]);
  }
  EXPECT_OK(FS(close, file));
}
