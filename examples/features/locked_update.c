/* Adds one to the number in counter.txt, safely against other runs of this program and against a
 * crash. The lock is on a file of its own, since replacing a file leaves its lock on the old one.
 */

#include "../example.h"

#include <xuv.h>

static uv_fs_t request;
static uv_timer_t patience;
static char text[32] = "0";

static void on_replaced(uv_fs_t *req) {
  must((int)req->result, "cannot write counter.txt");
  uv_fs_req_cleanup(req);
  printf("this is run %s", text);
}

static void on_locked(uv_fs_t *req) {
  uv_close((uv_handle_t *)&patience, NULL);
  must((int)req->result, "cannot lock");
  uv_fs_req_cleanup(req);
  FILE *old = fopen("counter.txt", "r");
  if (old) {
    must(fgets(text, sizeof text, old) ? 0 : UV_EIO, "cannot read counter.txt");
    fclose(old);
  }
  int length = snprintf(text, sizeof text, "%lu\n", strtoul(text, NULL, 10) + 1);
  uv_buf_t contents = uv_buf_init(text, (unsigned)length);
  MUST(xuv_fs_replace(req->loop, req, "counter.txt", &contents, 1, 0644, on_replaced));
}

static void give_up(uv_timer_t *timer) {
  (void)timer;
  uv_cancel((uv_req_t *)&request);
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  uv_file lock =
      MUST(uv_fs_open(NULL, &request, "counter.lock", UV_FS_O_RDWR | UV_FS_O_CREAT, 0644, NULL));
  uv_fs_req_cleanup(&request);
  MUST(xuv_fs_lock(loop, &request, lock, XUV_LOCK_EXCLUSIVE, on_locked));
  MUST(uv_timer_init(loop, &patience));
  MUST(uv_timer_start(&patience, give_up, 30000, 0));
  uv_run(loop, UV_RUN_DEFAULT);

  MUST(uv_fs_close(NULL, &request, lock, NULL)); /* which releases the lock */
  return MUST(uv_loop_close(loop));
}
