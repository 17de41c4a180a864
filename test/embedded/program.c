/* Runs a timer, and prints the version of the libuv that ran it. Fails if any of its memory is both
 * writable and executable. With arguments, it then becomes that command. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

static int count_writable_code(void) {
  FILE *maps = fopen("/proc/self/maps", "re");
  if (maps == NULL)
    return -1;
  int count = 0;
  for (char line[8192]; fgets(line, sizeof line, maps) != NULL;)
    count += strstr(line, " rwx") != NULL;
  return fclose(maps) == 0 ? count : -1;
}

static void report(uv_timer_t *timer) {
  printf("%s %d\n", uv_version_string(), (int)uv_timer_get_repeat(timer));
  uv_close((uv_handle_t *)timer, NULL);
}

int main(int argc, char **argv) {
  uv_timer_t timer;
  uv_loop_t *loop = uv_default_loop();
  if (uv_timer_init(loop, &timer) != 0 || uv_timer_start(&timer, report, 1, 42) != 0 ||
      uv_run(loop, UV_RUN_DEFAULT) != 0 || uv_loop_close(loop) != 0 || fflush(stdout) != 0)
    return 1;
  if (count_writable_code() != 0)
    return puts("some code is writable") < 0 ? 1 : 2;
  return argc > 1 && execvp(argv[1], argv + 1) != 0 ? 3 : 0;
}
