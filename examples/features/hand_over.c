/* One thread reads the start of a stream, and a second thread the rest. */

#include "../example.h"

#include <xuv.h>

static uv_loop_t second;
static uv_tcp_t sender;
static uv_tcp_t receiver;

static void lend_six_bytes(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  lend_buffer(handle, suggested, buffer);
  buffer->len = 6;
}

/* These two run on the second thread. */

static void on_rest(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  if (size > 0)
    printf("second thread: %.*s\n", (int)size, buffer->base);
  else if (size < 0)
    uv_close((uv_handle_t *)stream, NULL);
}

static void on_arrived(xuv_move_t *move, int status) {
  MUST(status);
  MUST(uv_read_start((uv_stream_t *)move->handle, lend_buffer, on_rest));
}

static void on_start(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  static xuv_move_t move;
  if (MUST((int)size) == 0)
    return;
  printf("first thread: %.*s\n", (int)size, buffer->base);
  MUST(xuv_move(&move, (uv_handle_t *)stream, &second, on_arrived));
  MUST(xuv_loop_unref(&second)); /* Nothing more will come. */
  uv_close((uv_handle_t *)&sender, NULL);
}

static void run_second(void *unused) {
  (void)unused;
  uv_run(&second, UV_RUN_DEFAULT);
  MUST(uv_loop_close(&second));
}

int main(void) {
  uv_loop_t *first = uv_default_loop();
  uv_thread_t thread;
  MUST(uv_loop_init(&second));
  MUST(xuv_loop_ref(&second)); /* Else it would end at once, having nothing to do. */
  MUST(uv_thread_create(&thread, run_second, NULL));

  uv_os_sock_t ends[2];
  uv_buf_t text = uv_buf_init("Hello,world", 11);
  MUST(uv_socketpair(SOCK_STREAM, 0, ends, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE));
  MUST(uv_tcp_init(first, &sender));
  MUST(uv_tcp_open(&sender, ends[0]));
  MUST(uv_tcp_init(first, &receiver));
  MUST(uv_tcp_open(&receiver, ends[1]));
  MUST(uv_try_write((uv_stream_t *)&sender, &text, 1));
  MUST(uv_read_start((uv_stream_t *)&receiver, lend_six_bytes, on_start));

  uv_run(first, UV_RUN_DEFAULT);
  MUST(uv_thread_join(&thread));
  return MUST(uv_loop_close(first));
}
