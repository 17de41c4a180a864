/* A pseudo-terminal's last output, which macOS and the BSDs discard unless it is read promptly. */
#include "events.h"
#include "job.h"
#include "systems.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xuv.h>

/* Longer than FreeBSD waits. Elsewhere there is nothing to outlast. */
#define LATE_MS (on_bsd() ? 1300 : 10)

static struct job job;
static size_t received;
static bool has_ended;

static void start(uv_loop_t *loop, const char *child) {
  job_prepare(&job, child_command(child, NULL));
  job.options.stdio_count = 0;
  xuv_pty_options_t pty = {&job.input, &job.output, 80, 24};
  EXPECT_OK(xuv_spawn_pty(loop, &job.process, &job.options, &pty));
}

/* The child's last act is to make a file of the size of its output. */
static int leave_size(off_t size) {
  return ftruncate(open("draft", O_CREAT | O_WRONLY, 0600), size) || rename("draft", "size");
}

static void count_output(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)stream, (void)buffer;
  EXPECT(size >= 0 || size == UV_EOF);
  has_ended = size == UV_EOF;
  received += has_ended ? 0 : (size_t)size;
}

static void expect_all_output_late(uv_loop_t *loop) {
  struct stat status;
  while (stat("size", &status) != 0)
    uv_sleep(5);
  uv_sleep(LATE_MS);
  EXPECT_OK(uv_read_start(STREAM_OF(&job.output), lend_buffer, count_output));
  RUN_UNTIL(loop, has_ended && job.exits);
  EXPECT_EQ(job.status, 0);
  EXPECT_EQ(received, status.st_size);
  close_all(loop);
}

CHILD(print_little) {
  return leave_size(write(STDOUT_FILENO, "last words", 10));
}

TEST(a_late_loop_gets_the_last_output) {
  start(loop, "print_little");
  expect_all_output_late(loop);
}

CHILD(print_until_full) {
  static char block[512];
  off_t total = 0;
  memset(block, 'x', sizeof block);
  EXPECT_OK(fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK));
  for (int refusals = 0; refusals < 10;) {
    ssize_t count = write(STDOUT_FILENO, block, sizeof block);
    refusals = count > 0 ? 0 : refusals + 1;
    if (count > 0)
      total += count;
    else
      uv_sleep(5);
  }
  return leave_size(total);
}

TEST(a_reader_that_is_far_behind_gets_the_last_output) {
  start(loop, "print_until_full");
  expect_all_output_late(loop);
}

TEST(the_exit_is_reported_though_nobody_reads) {
  start(loop, "print_little");
  RUN_UNTIL(loop, job.exits);
  close_all(loop);
}

TEST(the_exit_is_reported_after_the_output_is_closed) {
  start(loop, "print_until_full");
  CLOSE(&job.output, NULL);
  RUN_UNTIL(loop, job.exits);
  close_all(loop);
}
