/* What every program would otherwise write for itself. A thread posts a callback to the loop, a
 * pump makes an echo of a socket, and one call closes everything. */

#include "../example.h"

#include <xuv.h>

static uv_tcp_t client;
static uv_tcp_t server;

/* On the loop's thread. */
static void send_message(xuv_task_t *task) {
  static uv_write_t request;
  static uv_shutdown_t end;
  uv_buf_t buffer = uv_buf_init(task->data, (unsigned)strlen(task->data));
  MUST(uv_write(&request, (uv_stream_t *)&client, &buffer, 1, NULL));
  MUST(uv_shutdown(&end, (uv_stream_t *)&client, NULL));
}

static void other_thread(void *loop) {
  static xuv_task_t task = {.data = "hello from another thread\n"};
  MUST(xuv_post(loop, &task, send_message));
}

static void on_pumped(xuv_pump_t *pump, int status) {
  (void)pump;
  MUST(status);
}

static void on_echo(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  if (size < 0)
    uv_read_stop(stream);
  else
    fwrite(buffer->base, 1, (size_t)size, stdout);
}

static void on_closed(uv_handle_t *handle) {
  printf("closed a %s handle\n", uv_handle_type_name(handle->type));
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  uv_os_sock_t ends[2];
  uv_thread_t thread;
  xuv_pump_t pump;
  MUST(uv_socketpair(SOCK_STREAM, 0, ends, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE));
  MUST(uv_tcp_init(loop, &client));
  MUST(uv_tcp_open(&client, ends[0]));
  MUST(uv_tcp_init(loop, &server));
  MUST(uv_tcp_open(&server, ends[1]));

  MUST(xuv_pump(&pump, (uv_stream_t *)&server, (uv_stream_t *)&server, on_pumped));
  MUST(uv_read_start((uv_stream_t *)&client, lend_buffer, on_echo));
  MUST(uv_thread_create(&thread, other_thread, loop));
  uv_run(loop, UV_RUN_DEFAULT);
  MUST(uv_thread_join(&thread));
  printf("pumped %d bytes\n", (int)pump.bytes);

  MUST(xuv_loop_drain(loop, on_closed));
  return MUST(uv_loop_close(loop));
}
