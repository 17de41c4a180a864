/* An example program under test. */
#include "program.h"

#include "host.h"

#include <signal.h>
#include <stdarg.h>

char **example_command(const char *name, ...) {
  static char path[HOST_PATH_SIZE];
  const char *self = test_program();
  int folder_size = (int)(strrchr(self, on_windows() ? '\\' : '/') - self);
  snprintf(path, sizeof path, "%.*s/../examples/%s%s", folder_size, self, name,
           on_windows() ? ".exe" : "");

  /* What comes before this program in a child's command is its emulator. */
  char **words = child_command(name, NULL);
  char **next = words;
  while (*next != self)
    next++;
  *next++ = path;
  va_list arguments;
  va_start(arguments, name);
  while ((*next = va_arg(arguments, char *)) != NULL)
    next++;
  va_end(arguments);
  return words;
}

const char *example_output(char **command) {
  static struct job job;
  job_prepare(&job, command);
  char *kept = job.text;
  for (const char *next = job_run(&job); *next; next++)
    if (*next != '\r')
      *kept++ = *next;
  *kept = '\0';
  return job.text;
}

void expect_complaint(char **command, int status, const char *message) {
  static struct job job;
  job_prepare(&job, command);
  job.stdio[2] = job.stdio[1];
  job.stdio[1].flags = UV_IGNORE;
  EXPECT_OK(job_start(&job));
  job_finish(&job);
  EXPECT_WITHIN(job.text, message);
  EXPECT_EQ(job.status, status);
}

static int occurrences(const char *text, const char *part) {
  int count = 0;
  for (text = strstr(text, part); text; text = strstr(text + 1, part))
    count++;
  return count;
}

void await_output(struct job *job, const char *text, int count) {
  RUN_UNTIL(test_loop(), occurrences(job->text, text) >= count || job->end_of_output);
  if (occurrences(job->text, text) < count)
    FAIL("\"%s\" is not %d times within \"%.900s\"", text, count, job->text);
}

int server_start(struct job *job, char **command) {
  job_prepare(job, command);
  EXPECT_OK(job_start(job));
  await_output(job, "\n", 1);
  const char *colon = strchr(job->text, '\n');
  while (colon > job->text && *colon != ':')
    colon--;
  int port = atoi(colon + 1);
  EXPECT_GT(port, 0);
  return port;
}

void server_stop(struct job *job) {
  EXPECT_EQ(job->exits, 0);
  EXPECT_OK(uv_process_kill(&job->process, SIGTERM));
  job_finish(job);
  EXPECT(job->signal == SIGTERM || (job->signal == 0 && job->status == 0));
}

void write_file(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "wb");
  EXPECT(file);
  EXPECT_EQ(fwrite(bytes, 1, size, file), size);
  EXPECT_OK(fclose(file));
}

void write_text(const char *path, const char *text) {
  write_file(path, text, strlen(text));
}

void make_folder(const char *path) {
  uv_fs_t request;
  EXPECT_OK(uv_fs_mkdir(NULL, &request, path, 0755, NULL));
  uv_fs_req_cleanup(&request);
}
