/* Starts a shell on a pseudo-terminal, resizes that, and types at it. A second handle watches for
 * the shell's end by its id alone, as it could for any process. */

#include "../example.h"

#include <xuv.h>

#ifdef _WIN32
static char *shell[] = {"cmd.exe", NULL};
static char keys[] = "exit 7\r";
#else
static char *shell[] = {"sh", NULL};
static char keys[] = "stty size; exit 7\r";
#endif

static int64_t shell_status;
static bool seen_to_end;

static void on_output(uv_stream_t *output, ssize_t size, const uv_buf_t *buffer) {
  if (size < 0)
    uv_read_stop(output);
  else
    fwrite(buffer->base, 1, (size_t)size, stdout);
}

static void on_shell_exit(uv_process_t *process, int64_t status, int signal) {
  (void)process, (void)signal;
  shell_status = status;
}

static void on_watched_exit(uv_process_t *watch, int64_t status, int signal) {
  (void)watch, (void)status, (void)signal;
  seen_to_end = true;
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  uv_pipe_t input;
  uv_pipe_t output;
  uv_process_t process;
  uv_process_t watch;
  uv_write_t typing;
  uv_buf_t buffer = uv_buf_init(keys, sizeof keys - 1);
  uv_process_options_t options = {.file = shell[0], .args = shell, .exit_cb = on_shell_exit};
  xuv_pty_options_t terminal = {.input = &input, .output = &output, .columns = 80, .rows = 24};
  MUST(uv_pipe_init(loop, &input, 0));
  MUST(uv_pipe_init(loop, &output, 0));
  MUST(xuv_spawn_pty(loop, &process, &options, &terminal));
  MUST(xuv_process_watch(loop, &watch, process.pid, on_watched_exit));
  if (xuv_pty_resize(&process, 132, 43) < 0) /* Wine cannot. */
    puts("the terminal keeps its size");
  MUST(uv_write(&typing, (uv_stream_t *)&input, &buffer, 1, NULL));
  MUST(uv_read_start((uv_stream_t *)&output, lend_buffer, on_output));
  uv_run(loop, UV_RUN_DEFAULT);

  printf("exit status %d, which the watch %s\n", (int)shell_status, seen_to_end ? "saw" : "missed");
  MUST(xuv_loop_drain(loop, NULL));
  return MUST(uv_loop_close(loop));
}
