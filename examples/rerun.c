/* Runs a command, and again whenever something changes under a folder. A burst of changes makes
 * one run, and runs never overlap. Hidden names, such as .git and editors' swap files, do not
 * count; anything else that the command writes there does. */

#include "example.h"

enum {
  QUIET_MS = 100
};

static uv_fs_event_t watcher;
static uv_timer_t quiet;
static uv_process_t process;
static char **command;
static bool running;
static bool stale;

static void run_if_stale(uv_timer_t *timer);

/* Only now may `process` be used again. */
static void on_process_closed(uv_handle_t *handle) {
  (void)handle;
  running = false;
  MUST(uv_timer_start(&quiet, run_if_stale, QUIET_MS, 0));
}

static void on_command_exit(uv_process_t *handle, int64_t status, int signal) {
  if (signal != 0)
    printf("[signal %d]\n", signal);
  else
    printf("[exit %d]\n", (int)status);
  fflush(stdout);
  uv_close((uv_handle_t *)handle, on_process_closed);
}

static void run_if_stale(uv_timer_t *timer) {
  if (running || !stale)
    return;
  uv_stdio_container_t stdio[3];
  for (int fd = 0; fd < 3; fd++)
    stdio[fd] = (uv_stdio_container_t){.flags = UV_INHERIT_FD, .data.fd = fd};
  uv_process_options_t options = {.file = command[0],
                                  .args = command,
                                  .stdio = stdio,
                                  .stdio_count = 3,
                                  .exit_cb = on_command_exit};
  must(uv_spawn(timer->loop, &process, &options), command[0]);
  running = true;
  stale = false;
}

static bool is_hidden(const char *path) {
  return path[0] == '.' || strstr(path, "/.") != NULL || strstr(path, "\\.") != NULL;
}

/* No name means that events were lost, so anything may have changed. */
static void on_change(uv_fs_event_t *handle, const char *name, int events, int status) {
  (void)handle, (void)events;
  if (status < 0)
    fprintf(stderr, "some changes will be missed: %s\n", uv_strerror(status));
  if (name != NULL && is_hidden(name))
    return;
  stale = true;
  MUST(uv_timer_start(&quiet, run_if_stale, QUIET_MS, 0));
}

int main(int argc, char **argv) {
  uv_loop_t *loop = uv_default_loop();
  if (argc < 3)
    return usage("rerun FOLDER COMMAND [ARGUMENT...]");
  command = argv + 2;
  MUST(uv_timer_init(loop, &quiet));
  MUST(uv_fs_event_init(loop, &watcher));
  must(uv_fs_event_start(&watcher, on_change, argv[1], UV_FS_EVENT_RECURSIVE), argv[1]);
  stale = true;
  run_if_stale(&quiet);
  return uv_run(loop, UV_RUN_DEFAULT);
}
