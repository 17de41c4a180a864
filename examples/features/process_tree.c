/* Runs a script that leaves a process behind, and stops both. The output is a real pipe, whose end
 * shows that no member of the tree still holds it. */

#include "../example.h"

#include <signal.h>
#include <xuv.h>

#ifdef _WIN32
static char *script[] = {"cmd.exe", "/c", "start /b ping -n 600 127.0.0.1 >nul & echo started",
                         NULL};
#else
static char *script[] = {"sh", "-c", "sleep 600 & echo started >/dev/stdout", NULL};
#endif

static void on_output(uv_stream_t *output, ssize_t size, const uv_buf_t *buffer) {
  if (size < 0)
    uv_close((uv_handle_t *)output, NULL);
  else
    fwrite(buffer->base, 1, (size_t)size, stdout);
}

static void on_script_exit(uv_process_t *tree, int64_t status, int signal) {
  (void)signal;
  *(int64_t *)tree->data = status;
  uv_process_kill(tree, SIGTERM); /* what is left of it */
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  int64_t status = -1;
  uv_pipe_t output;
  uv_process_t tree = {.data = &status};
  uv_stdio_container_t stdio[] = {
      {.flags = UV_IGNORE},
      {UV_CREATE_PIPE | UV_WRITABLE_PIPE | XUV_REAL_PIPE, {(uv_stream_t *)&output}}};
  uv_process_options_t options = {on_script_exit, script[0], script, .stdio_count = 2,
                                  .stdio = stdio};
  MUST(uv_pipe_init(loop, &output, 0));
  MUST(xuv_spawn_tree(loop, &tree, &options, NULL));
  MUST(uv_read_start((uv_stream_t *)&output, lend_buffer, on_output));
  uv_run(loop, UV_RUN_DEFAULT);

  MUST(xuv_loop_drain(loop, NULL)); /* Closing the handle kills any that ignored the signal. */
  printf("exit status %d, and nothing is left\n", (int)status);
  return MUST(uv_loop_close(loop));
}
