/* A program that knows only libuv: runs one job on the thread pool. */

#include <stdio.h>
#include <uv.h>

static void work(uv_work_t *request) {
  request->data = "worked";
}

static void on_done(uv_work_t *request, int status) {
  printf("%s on %s\n", status == 0 ? (char *)request->data : "failed", uv_version_string());
}

int main(void) {
  uv_work_t request;
  uv_queue_work(uv_default_loop(), &request, work, on_done);
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
