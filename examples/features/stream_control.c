/* Corks a stream, takes one write back, sends part of a file between others, and hangs up when
 * the stream has gone quiet. */

#include "../example.h"

#include <xuv.h>

static uv_tcp_t sender;
static uv_tcp_t receiver;

static void on_written(uv_write_t *request, int status) {
  if (status < 0)
    printf("[%s: %s]\n", (char *)request->data, uv_err_name(status));
}

static void on_idle(uv_stream_t *stream) {
  uv_close((uv_handle_t *)stream, NULL);
}

static void on_last_written(uv_write_t *request, int status) {
  MUST(status);
  MUST(xuv_stream_set_idle_timeout(request->handle, 50, on_idle));
}

static void write_text(uv_write_t *request, char *text, uv_write_cb cb) {
  uv_buf_t buffer = uv_buf_init(text, (unsigned)strlen(text));
  request->data = text;
  MUST(uv_write(request, (uv_stream_t *)&sender, &buffer, 1, cb));
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  if (size >= 0) {
    fwrite(buffer->base, 1, (size_t)size, stdout);
  } else {
    puts("[closed for being idle]");
    uv_close((uv_handle_t *)stream, NULL);
  }
}

int main(int argc, char **argv) {
  uv_loop_t *loop = uv_default_loop();
  uv_stream_t *stream = (uv_stream_t *)&sender;
  uv_os_sock_t ends[2];
  uv_write_t writes[4] = {{.data = NULL}};
  uv_fs_t request;
  if (argc != 2)
    return usage("stream_control FILE");
  uv_file file = must(uv_fs_open(loop, &request, argv[1], UV_FS_O_RDONLY, 0, NULL), argv[1]);
  uv_fs_req_cleanup(&request);
  MUST(uv_socketpair(SOCK_STREAM, 0, ends, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE));
  MUST(uv_tcp_init(loop, &sender));
  MUST(uv_tcp_open(&sender, ends[0]));
  MUST(uv_tcp_init(loop, &receiver));
  MUST(uv_tcp_open(&receiver, ends[1]));
  MUST(uv_read_start((uv_stream_t *)&receiver, lend_buffer, on_read));

  /* Under the cork nothing leaves until the loop runs, so a write can still be cancelled. */
  MUST(xuv_stream_set_cork(stream, 1));
  write_text(&writes[0], "The file begins with '", on_written);
  write_text(&writes[1], "oops", on_written);
  MUST(xuv_write_cancel(&writes[1]));
  writes[2].data = argv[1];
  MUST(xuv_write_file(&writes[2], stream, file, 0, 5, on_written));
  write_text(&writes[3], "'.\n", on_last_written);
  uv_run(loop, UV_RUN_DEFAULT);

  MUST(uv_fs_close(loop, &request, file, NULL));
  return MUST(uv_loop_close(loop));
}
