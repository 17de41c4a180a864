/* A conversation: sends a stretch of the pattern over TCP, a pipe or to a child, and checks the
 * echo. Some read slowly, and some walk away with a reset, a close or a kill. */
#include <signal.h>
#include <unistd.h>

#include "soak.h"

enum {
  WRITES_IN_FLIGHT = 4,
  CHILD_STATUS = 7
};

struct tally tally;

struct client {
  union {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
  } as;
  uv_timer_t pause;
  uv_process_t child;
  uv_connect_t connect;
  uv_shutdown_t shutdown;
  size_t sent, got, end; /* offsets in the pattern */
  size_t quits_at;       /* or SIZE_MAX */
  unsigned writes, handles;
  bool slow, has_child, killed;
  void (*on_end)(void);
};

static size_t pick(size_t bound) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (size_t)(state >> 33) % bound;
}

static void on_close(uv_handle_t *handle) {
  struct client *client = handle->data;
  if (--client->handles > 0)
    return;
  REQUIRE(client->writes == 0);
  client->on_end();
  free(client);
}

static void hang_up(struct client *client, bool rudely) {
  uv_close((uv_handle_t *)&client->pause, on_close);
  if (rudely && client->has_child) {
    client->killed = true;
    tally.killed++;
    REQUIRE_OK(uv_process_kill(&client->child, SIGKILL));
  }
  /* A reset is refused once a shutdown is under way. */
  if (rudely && client->as.handle.type == UV_TCP &&
      uv_tcp_close_reset(&client->as.tcp, on_close) == 0)
    tally.resets++;
  else
    uv_close(&client->as.handle, on_close);
}

static void require_ok_or_cancelled(const uv_stream_t *stream, int status) {
  if (status != UV_ECANCELED || !uv_is_closing((const uv_handle_t *)stream))
    REQUIRE_OK(status);
}

static void on_shutdown(uv_shutdown_t *req, int status) {
  require_ok_or_cancelled(req->handle, status);
}

static void send_more(struct client *client);

static void on_write(uv_write_t *req, int status) {
  struct client *client = req->handle->data;
  require_ok_or_cancelled(req->handle, status);
  free(req);
  client->writes--;
  if (!uv_is_closing(&client->as.handle))
    send_more(client);
}

static void send_more(struct client *client) {
  while (client->sent < client->end && client->writes < WRITES_IN_FLIGHT) {
    uv_buf_t buffers[6];
    unsigned count = 0;
    for (size_t wanted = 1 + pick(6); count < wanted && client->sent < client->end; count++) {
      size_t size = 1 + pick(pick(2) ? 100 : LONGEST_PART);
      if (size > client->end - client->sent)
        size = client->end - client->sent;
      buffers[count] = uv_buf_init(bytes_at(client->sent), (unsigned)size);
      client->sent += size;
    }
    client->writes++;
    REQUIRE_OK(
        uv_write(allocate(sizeof(uv_write_t)), &client->as.stream, buffers, count, on_write));
    /* A child that is to be killed must not see the end first. */
    if (client->sent == client->end && !(client->has_child && client->quits_at != SIZE_MAX))
      REQUIRE_OK(uv_shutdown(&client->shutdown, &client->as.stream, on_shutdown));
  }
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer);

static void resume(uv_timer_t *timer) {
  REQUIRE_OK(uv_read_start(&((struct client *)timer->data)->as.stream, lend_buffer, on_read));
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  struct client *client = stream->data;
  if (size == UV_EOF) {
    REQUIRE(client->got == client->end);
    tally.finished++;
    hang_up(client, false);
    return;
  }
  REQUIRE_OK(size < 0 ? (int)size : 0);
  REQUIRE(bytes_match(buffer->base, (size_t)size, client->got));
  client->got += (size_t)size;
  tally.bytes += (size_t)size;
  REQUIRE(client->got <= client->sent);
  if (client->got >= client->quits_at) {
    hang_up(client, true);
  } else if (client->slow) {
    tally.pauses++;
    uv_read_stop(stream);
    REQUIRE_OK(uv_timer_start(&client->pause, resume, pick(20), 0));
  }
}

static void converse(struct client *client) {
  REQUIRE_OK(uv_read_start(&client->as.stream, lend_buffer, on_read));
  send_more(client);
}

static void on_connect(uv_connect_t *req, int status) {
  REQUIRE_OK(status);
  tally.connections++;
  converse(req->handle->data);
}

static void on_child_exit(uv_process_t *child, int64_t status, int signal_number) {
  const struct client *client = child->data;
  REQUIRE(client->killed ? signal_number == SIGKILL : status == CHILD_STATUS && signal_number == 0);
  uv_close((uv_handle_t *)child, on_close);
}

static void spawn_child(uv_loop_t *loop, struct client *client) {
  uv_stdio_container_t stdio[] = {
      {UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE, .data.stream = &client->as.stream},
      {.flags = UV_IGNORE},
      {UV_INHERIT_FD, .data.fd = STDERR_FILENO}};
  uv_process_options_t options = {.exit_cb = on_child_exit,
                                  .file = "/proc/self/exe",
                                  .args = (char *[]){"soak", "child", NULL},
                                  .stdio_count = 3,
                                  .stdio = stdio};
  REQUIRE_OK(uv_pipe_init(loop, &client->as.pipe, 0));
  REQUIRE_OK(uv_spawn(loop, &client->child, &options));
  tally.children++;
  converse(client);
}

int child_main(void) {
  static char bytes[LONGEST_PART];
  ssize_t size;
  while ((size = read(STDIN_FILENO, bytes, sizeof bytes)) > 0)
    if (send(STDIN_FILENO, bytes, (size_t)size, MSG_NOSIGNAL) != size)
      return 1;
  return size == 0 ? CHILD_STATUS : 1;
}

void client_start(uv_loop_t *loop, const struct server *server, void (*on_end)(void)) {
  struct client *client = allocate(sizeof *client);
  size_t length = 1 + pick(pick(8) ? 20000 : 1500000);
  client->sent = client->got = pick(1000000);
  client->end = client->sent + length;
  client->quits_at = pick(4) ? SIZE_MAX : client->sent + pick(length);
  client->slow = pick(8) == 0;
  client->has_child = pick(40) == 0;
  client->handles = 2 + client->has_child;
  client->on_end = on_end;
  client->as.handle.data = client->pause.data = client->child.data = client;
  REQUIRE_OK(uv_timer_init(loop, &client->pause));
  if (client->has_child) {
    spawn_child(loop, client);
  } else if (pick(4)) {
    server_dial(server, loop, &client->as.tcp, &client->connect, on_connect);
  } else {
    REQUIRE_OK(uv_pipe_init(loop, &client->as.pipe, 0));
    REQUIRE_OK(uv_pipe_connect2(&client->connect, &client->as.pipe, server->name,
                                sizeof server->name, 0, on_connect));
  }
}
