/* What the notice of a slow callback names: its peer, and no function of xuv's. */
#include "observe.h"
#include "stream_kinds.h"

static char heard[1 << 16];

static void keep_notice(uv_loop_t *loop, const xuv_notice_t *notice) {
  size_t used = strlen(heard);
  (void)loop;
  (void)snprintf(heard + used, sizeof heard - used, "%s\n", notice->text);
}

/* Every callback is slow from now on. */
static void notice_all(uv_loop_t *loop) {
  EXPECT_OK(xuv_observe(loop, &(xuv_observe_options_t){0, 1, keep_notice}));
}

/* The only notice of `kind`. */
static const char *notice_of(const char *kind) {
  static char line[2048];
  (void)snprintf(line, sizeof line, "slow %s callback: ", kind);
  EXPECT_EQ(count_of(heard, line), 1);
  const char *start = strstr(heard, line);
  (void)snprintf(line, sizeof line, "%.*s", (int)strcspn(start, "\n"), start);
  return line;
}

static void expect_port_in(const char *kind, int port) {
  char address[32];
  (void)snprintf(address, sizeof address, " to 127.0.0.1:%d", port);
  EXPECT_WITHIN(notice_of(kind), address);
}

static void read_and_close(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)buffer;
  if (size == 0)
    return;
  take_time(MS);
  CLOSE(stream, NULL);
  note("read");
}

static void free_write(uv_write_t *request, int status) {
  EXPECT_OK(status);
  take_time(MS);
  free(request);
}

static void exchange(uv_loop_t *loop, struct stream_end ends[2]) {
  int ports[] = {tcp_port(&ends[0].base.os.tcp), tcp_port(&ends[1].base.os.tcp)};
  notice_all(loop);
  EXPECT_OK(uv_write(malloc(sizeof(uv_write_t)), ends[0].top, text_buffer("x"), 1, free_write));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, read_and_close));
  AWAIT_NOTES(loop, "read");
  expect_port_in("write", ports[1]);
  close_all(loop);
  expect_port_in("read", ports[0]);
  EXPECT_NAMES(notice_of("read"), read_and_close);
}

TEST(the_peer_is_named_though_the_callback_closes_the_stream_or_frees_the_request) {
  static struct stream_end ends[2];
  make_tcp(loop, ends);
  exchange(loop, ends);
}

TEST(a_callback_under_a_filter_has_one_notice) {
  static struct stream_end ends[2];
  make_filtered_tcp(loop, ends);
  exchange(loop, ends);
}

static void connect_slowly(uv_connect_t *request, int status) {
  take_time(MS);
  note_connect(request, status);
}

TEST(a_connect_that_fails_names_its_destination) {
  uv_tcp_t bound;
  uv_tcp_t clients[2];
  uv_connect_t request = {0};
  char service[8];
  int port = tcp_listener(loop, &bound, NULL);
  close_all(loop);
  (void)snprintf(service, sizeof service, "%d", port);
  notice_all(loop);
  for (int by_name = 0; by_name < 2; by_name++) {
    uv_tcp_t *client = &clients[by_name];
    heard[0] = '\0';
    EXPECT_OK(uv_tcp_init(loop, client));
    EXPECT_OK(by_name ? xuv_tcp_connect_name(&request, client, "127.0.0.1", service, connect_slowly)
                      : uv_tcp_connect(&request, client, loopback(port), connect_slowly));
    AWAIT_NOTES(loop, "connect:ECONNREFUSED");
    close_all(loop);
    expect_port_in("connect", port);
    EXPECT_NAMES(heard, connect_slowly);
    EXPECT_EQ(count_of(heard, "\n"), 1);
  }
}

TEST(a_connect_that_fails_names_its_pipe) {
  uv_pipe_t client;
  uv_connect_t request = {0};
  const char *name = pipe_name();
  notice_all(loop);
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  uv_pipe_connect(&request, &client, name, connect_slowly);
  AWAIT_NOTES(loop, "connect:ENOENT");
  close_all(loop);
  EXPECT_WITHIN(notice_of("connect"), name);
}

static void after_pump(xuv_pump_t *pump, int status) {
  (void)pump;
  take_time(MS);
  note("pump:%s", status_name(status));
}

static void after_change(uv_fs_poll_t *poll, int status, const uv_stat_t *before,
                         const uv_stat_t *now) {
  (void)poll, (void)before, (void)now;
  take_time(MS);
  note("poll:%s", status_name(status));
}

TEST(the_callbacks_of_a_pump_a_memory_pair_a_file_write_and_a_poll_are_never_named) {
  static struct stream_end from[2], to[2];
  uv_write_t write;
  uv_shutdown_t shutdown;
  xuv_pump_t pump;
  uv_fs_poll_t poll;
  uv_fs_t request;
  uv_file file = bulk_file(1000);
  make_memory(loop, from);
  make_tcp(loop, to);
  notice_all(loop);
  EXPECT_OK(xuv_write_file(&write, from[0].top, file, 0, 1000, NULL));
  EXPECT_OK(uv_shutdown(&shutdown, from[0].top, NULL));
  EXPECT_OK(xuv_pump(&pump, from[1].top, to[0].top, after_pump));
  AWAIT_NOTES(loop, "pump:ok");
  EXPECT_OK(uv_fs_poll_init(loop, &poll) || uv_fs_poll_start(&poll, after_change, "missing", 1));
  AWAIT_NOTES(loop, "poll:ENOENT");
  close_all(loop);
  EXPECT_NAMES(notice_of("pump"), after_pump);
  EXPECT_WITHIN(notice_of("fs_poll"), "; fs_poll missing");
  EXPECT_EQ(count_of(heard, "\n"), 2);
  EXPECT_OK(uv_fs_close(NULL, &request, file, NULL));
}

static ssize_t write_slowly(xuv_stream_t *stream, const uv_buf_t *buffers, unsigned count) {
  (void)stream, (void)count;
  take_time(300 * MS);
  return (ssize_t)buffers->len;
}

static void call_slow_stream(uv_timer_t *timer) {
  static const xuv_stream_ops_t ops = {.write = write_slowly};
  static xuv_stream_t stream;
  EXPECT_OK(xuv_stream_init(timer->loop, &stream, &ops));
  EXPECT_EQ(uv_try_write(STREAM_OF(&stream), text_buffer("x"), 1), 1);
}

TEST(time_in_a_user_s_stream_is_held_against_that_and_not_its_caller) {
  EXPECT_OK(xuv_observe(loop, &(xuv_observe_options_t){0, 250 * MS, keep_notice}));
  run_timer(loop, call_slow_stream, 0);
  EXPECT_NAMES(notice_of("stream write"), write_slowly);
  EXPECT_EQ(count_of(heard, "\n"), 1);
}

static void clean_up_slowly(uv_fs_t *request) {
  uv_fs_req_cleanup(request);
  take_time(MS);
}

TEST(a_file_request_s_path_is_named) {
  uv_fs_t request;
  notice_all(loop);
  EXPECT_OK(uv_fs_mkdir(loop, &request, "folder", 0700, clean_up_slowly));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_WITHIN(notice_of("fs"), "; fs mkdir folder");
}
