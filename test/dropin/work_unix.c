/* The drop-in's jobs beside blocked file calls. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gate.h"

static void close_opened(uv_fs_t *request) {
  EXPECT_OK(close((int)request->result));
  uv_fs_req_cleanup(request);
}

/* Opening a FIFO waits for its other end. */
TEST(blocked_file_calls_hold_up_neither_jobs_nor_other_file_calls) {
  DIFFERS("elastic-pool");
  uv_fs_t opens[8];
  uv_fs_t access;
  uv_work_t jobs[4];
  EXPECT_OK(uv_os_unsetenv("UV_THREADPOOL_SIZE"));
  EXPECT_OK(mkfifo("fifo", 0600));
  for (size_t i = 0; i < COUNT_OF(opens); i++)
    EXPECT_OK(uv_fs_open(loop, &opens[i], "fifo", O_RDONLY, 0, close_opened));
  for (size_t i = 0; i < COUNT_OF(jobs); i++)
    EXPECT_OK(uv_queue_work(loop, &jobs[i], blocked_job, NULL));
  EXPECT_OK(uv_fs_access(loop, &access, "fifo", F_OK, uv_fs_req_cleanup));
  gate_await(COUNT_OF(jobs));
  RUN_UNTIL(loop, loop->active_reqs.count == COUNT_OF(opens) + COUNT_OF(jobs));
  EXPECT_OK(access.result);

  gate_open();
  int other_end = open("fifo", O_RDWR);
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_OK(close(other_end));
}
