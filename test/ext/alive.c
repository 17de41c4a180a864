/* The report of what keeps a loop alive. */
#include <stdarg.h>

#include "job.h"
#include "network.h"
#include "observe.h"

static struct finding {
  const void *subject;
  char type[32];
  char detail[2048];
  char callback[256];
  uint64_t age;
} findings[16];
static size_t found;

static void keep(const xuv_alive_t *alive, void *argument) {
  EXPECT(argument == findings && found < COUNT_OF(findings));
  EXPECT(!alive->handle || !alive->request);
  struct finding *finding = &findings[found++];
  finding->subject = alive->handle ? (void *)alive->handle : (void *)alive->request;
  finding->age = alive->age;
  (void)snprintf(finding->type, sizeof finding->type, "%s", alive->type);
  (void)snprintf(finding->detail, sizeof finding->detail, "%s", alive->detail);
  (void)snprintf(finding->callback, sizeof finding->callback, "%s", alive->callback);
}

static size_t count_reasons(void) {
  found = 0;
  EXPECT_OK(xuv_walk_alive(test_loop(), keep, findings));
  EXPECT_EQ(found > 0, uv_loop_alive(test_loop()));
  return found;
}

static const struct finding *about(const void *subject) {
  for (size_t i = 0, count = count_reasons(); i < count; i++)
    if (findings[i].subject == subject)
      return &findings[i];
  FAIL("%p is not in the report", subject);
}

static const char *text(const char *format, ...) TEST_PRINTF(1, 2);
static const char *text(const char *format, ...) {
  static char result[512];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(result, sizeof result, format, arguments);
  va_end(arguments);
  return result;
}

#define EXPECT_REASON(subject, expected_type, part_of_detail, function)                            \
  do {                                                                                             \
    const struct finding *reason = about(subject);                                                 \
    EXPECT_STR(reason->type, expected_type);                                                       \
    EXPECT_WITHIN(reason->detail, part_of_detail);                                                 \
    EXPECT_NAMES(reason->callback, function);                                                      \
  } while (0)

/* Callbacks that are only there to be named. Each differs, so that no linker folds two into one. */
#define NAMED(name, ...)                                                                           \
  static void name(__VA_ARGS__) {                                                                  \
    note(#name);                                                                                   \
  }
#define U TEST_UNUSED
NAMED(on_signal, uv_signal_t *handle U, int number U)
NAMED(on_poll, uv_poll_t *handle U, int status U, int events U)
NAMED(on_event, uv_fs_event_t *handle U, const char *name U, int events U, int status U)
NAMED(on_change, uv_fs_poll_t *handle U, int status U, const uv_stat_t *a U, const uv_stat_t *b U)
NAMED(on_names, uv_getnameinfo_t *req U, int status U, const char *host U, const char *service U)
NAMED(on_addresses, uv_getaddrinfo_t *req U, int status U, struct addrinfo *list U)
NAMED(on_random, uv_random_t *req U, int status U, void *buffer U, size_t size U)
NAMED(on_pump, xuv_pump_t *req U, int status U)
NAMED(on_task, xuv_task_t *task U)

static void on_file(uv_fs_t *request) {
  uv_fs_req_cleanup(request);
}

TEST(only_active_referenced_handles_and_closing_ones_are_listed) {
  uv_timer_t timer = {0};
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_EQ(count_reasons(), 0);
  EXPECT_OK(uv_timer_start(&timer, note_timer, 5000, 250));
  EXPECT_EQ(count_reasons(), 1);
  EXPECT_REASON(&timer, "timer", "due in 5000 ms and every 250 ms", note_timer);
  uv_unref(HANDLE_OF(&timer));
  EXPECT_EQ(count_reasons(), 0);
  CLOSE(&timer, note_close);
  EXPECT_REASON(&timer, "timer", "closing", note_close);
  close_all(loop);
  EXPECT_EQ(count_reasons(), 0);
  EXPECT_ERROR(xuv_walk_alive(loop, NULL, NULL), UV_EINVAL);
}

TEST(age_is_in_loop_time_from_the_handle_s_or_the_request_s_beginning) {
  uv_async_t async;
  uv_work_t work;
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_MANUAL));
  EXPECT_OK(uv_async_init(loop, &async, note_async));
  EXPECT_OK(xuv_clock_advance(loop, 1500 * MS));
  EXPECT_OK(uv_queue_work(loop, &work, empty_job, NULL));
  EXPECT_OK(xuv_clock_advance(loop, 250 * MS));
  EXPECT_EQ(about(&async)->age, 1750);
  EXPECT_EQ(about(&work)->age, 250);
  close_all(loop);
}

TEST(hooks_wakeups_and_signals_name_their_callbacks) {
  uv_idle_t idle;
  uv_prepare_t prepare;
  uv_check_t check;
  uv_async_t async;
  uv_signal_t signal;
  EXPECT_OK(uv_idle_init(loop, &idle) || uv_idle_start(&idle, note_idle));
  EXPECT_OK(uv_prepare_init(loop, &prepare) || uv_prepare_start(&prepare, note_prepare));
  EXPECT_OK(uv_check_init(loop, &check) || uv_check_start(&check, note_check));
  EXPECT_OK(uv_async_init(loop, &async, note_async));
  EXPECT_OK(uv_signal_init(loop, &signal) || uv_signal_start(&signal, on_signal, SIGINT));
  EXPECT_EQ(count_reasons(), 5);
  EXPECT_REASON(&idle, "idle", "", note_idle);
  EXPECT_REASON(&prepare, "prepare", "", note_prepare);
  EXPECT_REASON(&check, "check", "", note_check);
  EXPECT_REASON(&async, "async", "", note_async);
  EXPECT_REASON(&signal, "signal", "number 2", on_signal);
  close_all(loop);
}

TEST(a_listener_and_a_connect_give_their_addresses) {
  uv_tcp_t server;
  uv_tcp_t client;
  uv_connect_t connect = {0};
  int port = tcp_listener(loop, &server, note_connection);
  EXPECT_REASON(&server, "tcp", text("listening on 127.0.0.1:%d (fd ", port), note_connection);
  CLOSE(&server, NULL);
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_connect(&connect, &client, loopback(port), note_connect));
  EXPECT_REASON(&connect, "connect", text("to 127.0.0.1:%d (fd ", port), note_connect);
  close_all(loop);
}

TEST(a_connect_gives_the_whole_of_an_ipv6_destination) {
  uv_tcp_t client;
  uv_connect_t connect = {0};
  union address itself;
  SKIP_IF(!has_ipv6(), "no IPv6");
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_bind(&client, loopback6(0), 0));
  EXPECT_OK(uv_tcp_getsockname(&client, &itself.any, &(int){sizeof itself}));
  EXPECT_OK(uv_tcp_connect(&connect, &client, &itself.any, note_connect));
  EXPECT_REASON(&connect, "connect", text("to [::1]:%d (fd ", port_of(&itself)), note_connect);
  close_all(loop);
}

TEST(a_connection_gives_both_ends_and_what_its_peer_has_not_taken) {
  uv_tcp_t client;
  uv_tcp_t accepted;
  uv_write_t write = {0};
  uv_shutdown_t shutdown = {0};
  char ends[64];
  tcp_pair(loop, &client, &accepted);
  (void)snprintf(ends, sizeof ends, "127.0.0.1:%d to 127.0.0.1:%d", tcp_port(&client),
                 tcp_port(&accepted));
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
  EXPECT_OK(uv_write(&write, STREAM_OF(&client), bulk_buffer(), 1, note_write));
  EXPECT_OK(uv_shutdown(&shutdown, STREAM_OF(&client), note_shutdown));
  EXPECT_REASON(&client, "tcp", text("reading %s", ends), note_read);
  EXPECT_REASON(&shutdown, "shutdown", ends, note_shutdown);
  EXPECT_REASON(&write, "write", ends, note_write);
  if (client.write_queue_size > 0)
    EXPECT_WITHIN(about(&write)->detail,
                  text("with %d bytes unsent", (int)client.write_queue_size));
  CLOSE(&client, NULL);
  EXPECT_REASON(&write, "write", "", note_write);
  close_all(loop);
}

TEST(a_pipe_gives_its_name) {
  uv_pipe_t server = {0};
  uv_pipe_t client;
  uv_connect_t connect = {0};
  uv_connect_t refused = {0};
  EXPECT_OK(uv_pipe_init(loop, &server, 0) || uv_pipe_init(loop, &client, 0));
  EXPECT_OK(uv_pipe_bind(&server, pipe_name()));
  EXPECT_OK(uv_listen(STREAM_OF(&server), 1, note_connection));
  uv_pipe_connect(&connect, &client, pipe_name(), note_connect);
  uv_pipe_connect(&refused, &client, pipe_name(), note_connect);
  EXPECT_REASON(&server, "pipe", text("listening on %s", pipe_name()), note_connection);
  EXPECT_REASON(&connect, "connect", pipe_name(), note_connect);
  EXPECT_REASON(&refused, "connect", "", note_connect);
  close_all(loop);
}

TEST(a_pump_gives_both_of_its_streams) {
  uv_tcp_t client;
  uv_tcp_t accepted;
  xuv_pump_t pump;
  tcp_pair(loop, &client, &accepted);
  EXPECT_OK(xuv_pump(&pump, STREAM_OF(&client), STREAM_OF(&accepted), on_pump));
  EXPECT_REASON(&pump, "pump", text(") into 127.0.0.1:%d to", tcp_port(&accepted)), on_pump);
  close_all(loop);
}

TEST(a_udp_socket_gives_its_address_and_a_waiting_send_its_destination) {
  uv_udp_t udp;
  uv_udp_send_t sends[2] = {{0}};
  int port = udp_bound(loop, &udp);
  EXPECT_OK(uv_udp_recv_start(&udp, lend_buffer, note_receive));
  for (size_t i = 0; i < COUNT_OF(sends); i++)
    EXPECT_OK(uv_udp_send(&sends[i], &udp, text_buffer("x"), 1, loopback(port), note_send));
  EXPECT_REASON(&udp, "udp", text("127.0.0.1:%d (fd ", port), note_receive);
  EXPECT_REASON(&sends[0], "udp_send", text("127.0.0.1:%d", port), note_send);
  EXPECT_REASON(&sends[1], "udp_send", text("to 127.0.0.1:%d", port), note_send);
  close_all(loop);
}

TEST(a_poll_gives_its_descriptor) {
  uv_os_sock_t sockets[2];
  uv_poll_t poll;
  EXPECT_OK(uv_socketpair(SOCK_STREAM, 0, sockets, 0, 0));
  EXPECT_OK(uv_poll_init_socket(loop, &poll, sockets[0]));
  EXPECT_OK(uv_poll_start(&poll, UV_READABLE, on_poll));
  EXPECT_REASON(&poll, "poll", text("(fd %d)", (int)sockets[0]), on_poll);
  close_all(loop);
  close_socket(sockets[0]);
  close_socket(sockets[1]);
}

TEST(watchers_give_their_paths) {
  uv_fs_event_t event;
  uv_fs_poll_t poll;
  EXPECT_OK(uv_fs_event_init(loop, &event) || uv_fs_poll_init(loop, &poll));
  EXPECT_OK(uv_fs_event_start(&event, on_event, test_folder(), 0));
  EXPECT_OK(uv_fs_poll_start(&poll, on_change, "some file", 1000));
  EXPECT_REASON(&event, "fs_event", test_folder(), on_event);
  EXPECT_REASON(&poll, "fs_poll", "some file", on_change);
  close_all(loop);
}

CHILD(nothing) {
  return 0;
}

TEST(a_child_gives_its_id) {
  static struct job job;
  job_prepare(&job, child_command("nothing", NULL));
  EXPECT_OK(job_start(&job));
  EXPECT_REASON(&job.process, "process", text("pid %d", job.process.pid), on_exit_of_job);
  job_finish(&job);
}

static void cancel(const xuv_alive_t *alive, void *unused) {
  (void)unused;
  if (alive->request)
    uv_cancel(alive->request);
  else
    uv_close(alive->handle, NULL);
}

static void cancel_everything(uv_loop_t *loop) {
  EXPECT_OK(xuv_walk_alive(loop, cancel, NULL));
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
}

TEST(requests_of_the_pool_say_what_they_are_for_and_a_visitor_may_cancel_them) {
  uv_fs_t files[3];
  uv_work_t work;
  uv_getaddrinfo_t forward;
  uv_getnameinfo_t reverse;
  uv_random_t random;
  uv_async_t async;
  char bytes[12];
  occupy_pool(loop);
  EXPECT_OK(uv_async_init(loop, &async, NULL));
  EXPECT_OK(uv_fs_open(loop, &files[0], "a path", UV_FS_O_RDONLY, 0, on_file));
  EXPECT_OK(uv_fs_rename(loop, &files[1], "old", "new", on_file));
  EXPECT_OK(uv_fs_fsync(loop, &files[2], 77, on_file));
  EXPECT_OK(uv_queue_work(loop, &work, empty_job, NULL));
  EXPECT_OK(uv_getaddrinfo(loop, &forward, on_addresses, "127.0.0.1", "80", NULL));
  EXPECT_OK(uv_getnameinfo(loop, &reverse, on_names, loopback6(80), NI_NUMERICHOST));
  EXPECT_OK(uv_random(loop, &random, bytes, sizeof bytes, 0, on_random));
  EXPECT_REASON(&files[0], "fs open", "a path", on_file);
  EXPECT_REASON(&files[1], "fs rename", "old to new", on_file);
  EXPECT_REASON(&files[2], "fs fsync", "(fd 77)", on_file);
  EXPECT_REASON(&work, "work", "", empty_job);
  EXPECT_REASON(&forward, "getaddrinfo", "127.0.0.1", on_addresses);
  EXPECT_REASON(&reverse, "getnameinfo", "[::1]:80", on_names);
  EXPECT_REASON(&random, "random", "12 bytes", on_random);
  EXPECT_STR(about(&async)->callback, "");
  cancel_everything(loop);
  EXPECT_ERROR(files[0].result, UV_ECANCELED);
}

TEST(queued_tasks_and_posts_are_counted) {
  xuv_task_t tasks[3] = {{0}};
  EXPECT_OK(xuv_next_tick(loop, &tasks[0], on_task));
  EXPECT_OK(xuv_set_immediate(loop, &tasks[1], on_task));
  EXPECT_OK(xuv_post(loop, &tasks[2], on_task));
  EXPECT_EQ(count_reasons(), 2);
  EXPECT_STR(text("%s %s, %s %s", findings[0].type, findings[0].detail, findings[1].type,
                  findings[1].detail),
             "tasks 2 queued, posts 1 queued");
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
}

TEST(a_long_path_is_visibly_cut) {
  char path[3000] = "";
  uv_fs_t request;
  memset(path, 'x', sizeof path - 1);
  EXPECT_OK(uv_fs_rename(loop, &request, path, "new", on_file));
  const char *detail = about(&request)->detail;
  EXPECT_EQ(strlen(detail), 1023);
  EXPECT_STR(detail + 1018, "xx...");
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
}

TEST(each_reason_is_printed_on_one_line_with_no_control_characters) {
  uv_fs_t request;
  FILE *file = fopen("report", "wb");
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_MANUAL));
  EXPECT_OK(uv_fs_unlink(loop, &request, "%s\n\x1B[2J\xC2\x9B\xC3\xA9", on_file));
  EXPECT_OK(xuv_clock_advance(loop, 1500 * MS));
  xuv_print_alive(loop, file);
  EXPECT_OK(fclose(file));
  const char *report = contents_of("report");
  EXPECT_WITHIN(report, "fs unlink        1.500 s  %s??[2J??\xC3\xA9 -> ");
  EXPECT_EQ(count_of(report, "\n"), 1);
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
}
