/* soak churn|crowd: chooses a run, and holds the small things that both need. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "soak.h"

enum {
  TIME_LIMIT_S = 120
};

void fail(const char *rule, int error, const char *file, int line) {
  (void)fprintf(stderr, "%s:%d: failed: %s %s\n", file, line, rule,
                error < 0 ? uv_err_name(error) : "");
  _Exit(1);
}

void require_ok(int status, const char *call, const char *file, int line) {
  if (status != 0)
    fail(call, status, file, line);
}

void *allocate(size_t size) {
  void *block = calloc(1, size);
  REQUIRE(block);
  return block;
}

void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  static _Thread_local char room[LONGEST_PART];
  (void)handle;
  (void)suggested;
  *buffer = uv_buf_init(room, sizeof room);
}

static void close_handle(uv_handle_t *handle, void *unused) {
  (void)unused;
  if (!uv_is_closing(handle))
    uv_close(handle, NULL);
}

void close_loop(uv_loop_t *loop) {
  uv_walk(loop, close_handle, NULL);
  REQUIRE_OK(uv_run(loop, UV_RUN_DEFAULT));
  REQUIRE_OK(uv_loop_close(loop));
}

static void on_hang(int number) {
  static const char text[] = "failed: the soak has stopped making progress\n";
  (void)number;
  (void)!write(STDERR_FILENO, text, sizeof text - 1);
  _Exit(1);
}

void watchdog_feed(void) {
  alarm(TIME_LIMIT_S);
}

int main(int count, char **arguments) {
  const char *name = count == 2 ? arguments[1] : "";
  (void)setvbuf(stdout, NULL, _IOLBF, 0);
  (void)signal(SIGALRM, on_hang);
  watchdog_feed();
  usage_begin();
  if (strcmp(name, "churn") == 0)
    return churn_main();
  if (strcmp(name, "crowd") == 0)
    return crowd_main();
  if (strcmp(name, "child") == 0)
    return child_main();
  (void)fputs("usage: [SOAK_SECONDS=600] soak churn|crowd\n", stderr);
  return 2;
}
