/* Gives up on a reader that has stalled, and learns how much it was sent. */

#include "../example.h"

#include <xuv.h>

static void on_written(uv_write_t *request, int status) {
  printf("%s after %d bytes\n", uv_err_name(status), (int)uv_write_nwritten(request));
}

static void on_stalled(uv_stream_t *stream) {
  MUST(uv_cancel(stream->data));
}

int main(void) {
  static char report[10000];
  uv_loop_t *loop = uv_default_loop();
  uv_write_t write;
  uv_buf_t all = uv_buf_init(report, sizeof report);
  xuv_stream_t writer = {.data = &write}, reader;
  MUST(xuv_stream_pair(loop, &writer, &reader, 4096));
  MUST(xuv_stream_set_write_timeout((uv_stream_t *)&writer, 10, on_stalled));
  MUST(uv_write(&write, (uv_stream_t *)&writer, &all, 1, on_written));
  uv_run(loop, UV_RUN_DEFAULT);

  MUST(xuv_loop_drain(loop, NULL));
  return MUST(uv_loop_close(loop));
}
