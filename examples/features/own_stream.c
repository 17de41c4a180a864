/* A filter that turns what is written into capitals, over a pair of streams in memory. */

#include "../example.h"

#include <ctype.h>
#include <xuv.h>

static ssize_t write_capitals(xuv_stream_t *filter, const uv_buf_t *buffers, unsigned count) {
  char capitals[256];
  uv_buf_t output = uv_buf_init(capitals, 0);
  (void)count; /* Taking a part is fine: the rest is offered again. */
  for (; output.len < buffers->len && output.len < sizeof capitals; output.len++)
    capitals[output.len] = (char)toupper((unsigned char)buffers->base[output.len]);
  int error = xuv_filter_write(filter, &output, 1);
  return error < 0 ? error : (ssize_t)output.len;
}

static void print_input(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)stream;
  if (size < 0)
    printf("[%s]\n", uv_err_name((int)size));
  else
    printf("%.*s", (int)size, buffer->base);
}

int main(void) {
  static const xuv_stream_ops_t shouting = {.read = xuv_filter_read, .write = write_capitals};
  uv_loop_t *loop = uv_default_loop();
  xuv_stream_t ends[2];
  xuv_stream_t filter;
  MUST(xuv_stream_pair(loop, &ends[0], &ends[1], 0));
  MUST(xuv_filter_init(&filter, (uv_stream_t *)&ends[0], &shouting));

  uv_write_t write;
  uv_shutdown_t shutdown;
  uv_buf_t text = uv_buf_init("hello\n", 6);
  MUST(uv_write(&write, (uv_stream_t *)&filter, &text, 1, NULL));
  MUST(uv_shutdown(&shutdown, (uv_stream_t *)&filter, NULL));
  MUST(uv_read_start((uv_stream_t *)&ends[1], lend_buffer, print_input));
  uv_run(loop, UV_RUN_DEFAULT);
  xuv_loop_drain(loop, NULL);
  return uv_loop_close(loop) != 0;
}
