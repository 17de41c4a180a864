/* A program that knows only libuv: its jobs must see no more than four threads. */

#include <stdio.h>
#include <uv.h>

enum {
  JOBS = 8
};

static uv_thread_t threads[JOBS];
static uv_work_t requests[JOBS];

static void work(uv_work_t *request) {
  threads[request - requests] = uv_thread_self();
  uv_sleep(50);
}

static int count_threads(void) {
  int count = 0;
  for (int i = 0; i < JOBS; i++) {
    int first = 0;
    while (!uv_thread_equal(&threads[first], &threads[i]))
      first++;
    count += first == i;
  }
  return count;
}

int main(void) {
  for (int i = 0; i < JOBS; i++)
    if (uv_queue_work(uv_default_loop(), &requests[i], work, NULL) != 0)
      return 1;
  int alive = uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  printf("%s on %s\n", count_threads() <= 4 ? "worked" : "too many threads", uv_version_string());
  return alive;
}
