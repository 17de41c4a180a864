/* A child process under test, with its input and what it printed. */
#ifndef TEST_JOB_H
#define TEST_JOB_H

#include "test.h"

enum {
  JOB_STDIO_LIMIT = 8,
  JOB_TEXT_SIZE = 32768
};

struct job {
  uv_process_t process;
  uv_process_options_t options;
  uv_stdio_container_t stdio[JOB_STDIO_LIMIT];
  uv_pipe_t input;
  uv_pipe_t output;
  char text[JOB_TEXT_SIZE];
  size_t length;
  int end_of_output; /* What ended it, or 0. */
  int exits;
  int64_t status;
  int signal;
};

/** Fills in the options to run `command` with pipes for its input and output. */
void job_prepare(struct job *job, char **command);

/** Makes the child's descriptor `slot` a copy of our `fd`. */
void job_inherit(struct job *job, int slot, int fd);

/** Spawns the child, and collects its output from then on. */
int job_start(struct job *job);

/** Collects the output of a child that was started in another way. */
void job_listen(struct job *job);

/** Writes `text`, which must outlive the write, to the child. */
void job_send(struct job *job, const char *text);

/** Closes the input, waits for the exit and the end of the output, and closes the rest. */
void job_finish(struct job *job);

/** Starts and finishes a child that must succeed, and gives its output. */
const char *job_run(struct job *job);

/** Gives the error of a spawn that must fail, and closes every handle. */
int job_refusal(struct job *job);

#endif
