/* Child processes. */
#include "workloads.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>

static void on_exit_seen(uv_process_t *process, int64_t status, int signal_number) {
  REQUIRE(status == 0 && (signal_number == 0 || signal_number == SIGKILL));
  uv_close((uv_handle_t *)process, NULL);
}

static void start_child(uv_process_t *process, char **arguments) {
  uv_process_options_t options = {.exit_cb = on_exit_seen, .file = arguments[0], .args = arguments};
  REQUIRE(uv_spawn(LOOP, process, &options) == 0);
}

/* From uv_spawn() to the exit callback, in a parent with `size` MiB of ordinary pages. */
void bench_spawn(unsigned size) {
  char *arguments[] = {"/bin/true", NULL};
  size_t bytes = (size_t)size << 20;
  char *heap = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(heap != MAP_FAILED);
  madvise(heap, bytes, MADV_NOHUGEPAGE);
  memset(heap, 1, bytes);
  bench_start();
  do {
    uv_process_t process;
    start_child(&process, arguments);
    uv_run(LOOP, UV_RUN_DEFAULT);
  } while (bench_count(1));
  bench_finish();
}

/* Of `size` children, the last 100 end one at a time. */
void bench_child_exits(unsigned size) {
  enum {
    MEASURED = 100
  };
  char *arguments[] = {"/bin/cat", NULL};
  uv_file input[2];
  REQUIRE(size >= MEASURED && uv_pipe(input, 0, 0) == 0);

  /* They read a pipe that nobody writes, and so end when this process does. */
  uv_stdio_container_t stdin_only = {.flags = UV_INHERIT_FD, .data.fd = input[0]};
  uv_process_options_t options = {on_exit_seen, arguments[0], arguments, .stdio_count = 1,
                                  .stdio = &stdin_only};
  uv_process_t *children = bench_allocate(size, sizeof *children);
  for (unsigned i = 0; i < size; i++)
    REQUIRE(uv_spawn(LOOP, &children[i], &options) == 0);
  uv_run(LOOP, UV_RUN_NOWAIT);
  bench_start();
  for (uv_process_t *child = children + size - MEASURED; child < children + size; child++) {
    REQUIRE(uv_process_kill(child, SIGKILL) == 0);
    while (!uv_is_closing((uv_handle_t *)child))
      uv_run(LOOP, UV_RUN_ONCE);
  }
  bench_finish_with(MEASURED);
}
