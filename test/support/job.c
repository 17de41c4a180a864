/* A child process under test. */
#include "job.h"

static void on_exit_of_job(uv_process_t *process, int64_t status, int signal) {
  struct job *job = process->data;
  job->exits++;
  job->status = status;
  job->signal = signal;
}

static void lend_rest_of_text(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  struct job *job = handle->data;
  (void)suggested;
  *buffer = uv_buf_init(job->text + job->length, (unsigned)(JOB_TEXT_SIZE - 1 - job->length));
}

static void on_output(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer) {
  struct job *job = stream->data;
  (void)buffer;
  if (count >= 0) {
    job->length += (size_t)count;
    return;
  }
  job->end_of_output = (int)count;
  uv_read_stop(stream);
}

void job_prepare(struct job *job, char **command) {
  memset(job, 0, sizeof *job);
  EXPECT_OK(uv_pipe_init(test_loop(), &job->input, 0));
  EXPECT_OK(uv_pipe_init(test_loop(), &job->output, 0));
  job->process.data = job->output.data = job;
  job->stdio[0].flags = UV_CREATE_PIPE | UV_READABLE_PIPE;
  job->stdio[0].data.stream = STREAM_OF(&job->input);
  job->stdio[1].flags = UV_CREATE_PIPE | UV_WRITABLE_PIPE;
  job->stdio[1].data.stream = STREAM_OF(&job->output);
  job->options.exit_cb = on_exit_of_job;
  job->options.file = command[0];
  job->options.args = command;
  job->options.stdio = job->stdio;
  job_inherit(job, 2, 2);
}

void job_inherit(struct job *job, int slot, int fd) {
  job->stdio[slot].flags = UV_INHERIT_FD;
  job->stdio[slot].data.fd = fd;
  if (job->options.stdio_count <= slot)
    job->options.stdio_count = slot + 1;
}

void job_listen(struct job *job) {
  if (uv_is_readable(STREAM_OF(&job->output)))
    EXPECT_OK(uv_read_start(STREAM_OF(&job->output), lend_rest_of_text, on_output));
  else
    job->end_of_output = UV_EOF;
}

int job_start(struct job *job) {
  int error = uv_spawn(test_loop(), &job->process, &job->options);
  if (!error)
    job_listen(job);
  return error;
}

static void on_sent(uv_write_t *request, int status) {
  EXPECT_OK(status);
  request->data = NULL;
}

void job_send(struct job *job, const char *text) {
  uv_write_t request = {.data = job};
  uv_buf_t buffer = uv_buf_init((char *)text, (unsigned)strlen(text));
  EXPECT_OK(uv_write(&request, STREAM_OF(&job->input), &buffer, 1, on_sent));
  RUN_UNTIL(test_loop(), !request.data);
}

static void on_closed(uv_handle_t *handle) {
  handle->data = NULL;
}

static void close_and_wait(uv_handle_t *handle) {
  handle->data = handle;
  uv_close(handle, on_closed);
  RUN_UNTIL(test_loop(), !handle->data);
}

void job_finish(struct job *job) {
  close_and_wait(HANDLE_OF(&job->input));
  RUN_UNTIL(test_loop(), job->exits && job->end_of_output);
  close_and_wait(HANDLE_OF(&job->output));
  close_and_wait(HANDLE_OF(&job->process));
  EXPECT_EQ(job->exits, 1);
  EXPECT_ERROR(job->end_of_output, UV_EOF);
}

const char *job_run(struct job *job) {
  EXPECT_OK(job_start(job));
  job_finish(job);
  EXPECT_EQ(job->status, 0);
  EXPECT_EQ(job->signal, 0);
  return job->text;
}

int job_refusal(struct job *job) {
  int error = job_start(job);
  EXPECT_LT(error, 0);
  EXPECT(!uv_is_active(HANDLE_OF(&job->process)));
  close_all(test_loop());
  EXPECT_EQ(uv_is_closing(HANDLE_OF(&job->process)) != 0, error != UV_EINVAL);
  EXPECT_EQ(job->exits, 0);
  return error;
}
