/* Callbacks that write to the event log. */
#include "events.h"

void await_notes(const char *file, int line, uv_loop_t *loop, const char *expected) {
  while (strlen(notes()) < strlen(expected) && strncmp(notes(), expected, strlen(notes())) == 0)
    if (!uv_run(loop, UV_RUN_ONCE))
      break;
  expect_notes(file, line, expected);
}

void settle(uv_loop_t *loop) {
  for (int i = 0; i < 4; i++) {
    uv_run(loop, UV_RUN_NOWAIT);
    uv_sleep(1);
  }
}

static void close_timer(uv_timer_t *timer) {
  CLOSE(timer, NULL);
}

uint64_t run_for(uv_loop_t *loop, uint64_t milliseconds) {
  uv_timer_t timer;
  uint64_t iterations = 0;
  uv_update_time(loop);
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_timer_start(&timer, close_timer, milliseconds, 0));
  for (; !uv_is_closing(HANDLE_OF(&timer)); iterations++)
    uv_run(loop, UV_RUN_ONCE);
  uv_run(loop, UV_RUN_NOWAIT);
  return iterations;
}

void note_event(const void *name, const char *event) {
  note("%s%s%s", name ? (const char *)name : "", name ? ":" : "", event);
}

void note_status(const void *name, const char *event, int64_t status) {
  char text[128];
  (void)snprintf(text, sizeof text, "%s:%s", event, status_name(status));
  note_event(name, text);
}

static void note_bytes(const void *name, const char *event, ssize_t size, const char *bytes) {
  char text[128];
  if (size < 0) {
    note_status(name, event, size);
    return;
  }
  (void)snprintf(text, sizeof text, "%s:%.*s", event, (int)size, size ? bytes : "");
  note_event(name, text);
}

void note_close(uv_handle_t *handle) {
  note_event(handle->data, "close");
}

void note_timer(uv_timer_t *timer) {
  note_event(timer->data, "timer");
}

void note_idle(uv_idle_t *idle) {
  note_event(idle->data, "idle");
}

void note_prepare(uv_prepare_t *prepare) {
  note_event(prepare->data, "prepare");
}

void note_check(uv_check_t *check) {
  note_event(check->data, "check");
}

void note_async(uv_async_t *async) {
  note_event(async->data, "async");
}

void note_connection(uv_stream_t *server, int status) {
  note_status(server->data, "connection", status);
}

void note_connect(uv_connect_t *request, int status) {
  note_status(request->data, "connect", status);
}

void note_write(uv_write_t *request, int status) {
  note_status(request->data, "write", status);
}

void note_shutdown(uv_shutdown_t *request, int status) {
  note_status(request->data, "shutdown", status);
}

void note_send(uv_udp_send_t *request, int status) {
  note_status(request->data, "send", status);
}

void note_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  if (size != 0)
    note_bytes(stream->data, "read", size, buffer->base);
}

void note_receive(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                  const struct sockaddr *sender, unsigned flags) {
  if (size != 0 || sender)
    note_bytes(udp->data, flags & UV_UDP_PARTIAL ? "partial" : "receive", size, buffer->base);
}

void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  static char space[1 << 16];
  (void)handle, (void)suggested;
  *buffer = uv_buf_init(space, sizeof space);
}

void refuse_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  (void)handle, (void)suggested;
  *buffer = uv_buf_init(NULL, 0);
}
