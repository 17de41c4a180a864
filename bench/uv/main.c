/* The table of workloads, and what they share. */
#include "workloads.h"

#include <dlfcn.h>
#include <string.h>

void run_loop(void) {
  bench_start();
  uv_run(LOOP, UV_RUN_DEFAULT);
  bench_fail(__FILE__, __LINE__, "the loop must not end");
}

void find_extension(const char *name, void *function) {
  void *found = dlsym(RTLD_DEFAULT, name);
  memcpy(function, &found, sizeof found);
}

void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  static char bytes[65536];
  (void)handle;
  (void)suggested;
  buffer->base = bytes;
  buffer->len = sizeof bytes;
}

#define ENTRY(name) {#name, bench_##name},

int main(int argc, char **argv) {
  static const struct workload workloads[] = {WORKLOADS(ENTRY){0}};
  return bench_main(argc, argv, workloads);
}
