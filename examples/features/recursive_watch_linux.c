/* Watches a whole tree. The file below is made before the loop has seen its folder, and
 * is reported all the same. */

#include "../example.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void on_change(uv_fs_event_t *watch, const char *name, int events, int status) {
  MUST(status); /* Such as UV_ENOSPC, when the system has run out of watches. */
  printf("%s %s\n", events & UV_RENAME ? "new or gone:" : "changed:", name ? name : "anything");
  if (name == NULL || strcmp(name, "src/lib/new.c") == 0)
    uv_close((uv_handle_t *)watch, NULL);
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  uv_fs_event_t watch;
  char folder[] = "watched-XXXXXX";
  must(mkdtemp(folder) && chdir(folder) == 0 ? 0 : -errno, folder);
  MUST(uv_fs_event_init(loop, &watch));
  MUST(uv_fs_event_start(&watch, on_change, ".", UV_FS_EVENT_RECURSIVE));

  mkdir("src", 0777);
  mkdir("src/lib", 0777);
  FILE *file = fopen("src/lib/new.c", "w");
  must(file && fclose(file) == 0 ? 0 : -errno, "src/lib/new.c");
  uv_run(loop, UV_RUN_DEFAULT);

  remove("src/lib/new.c");
  remove("src/lib");
  remove("src");
  must(chdir("..") == 0 && remove(folder) == 0 ? 0 : -errno, folder);
  return MUST(uv_loop_close(loop));
}
