/* Named pipes: handles that are not overlapped, other programs' modes, and ending. */
#include "job.h"
#include "network.h"

#include <io.h>

static uv_pipe_t ours, other;
static uv_connect_t connecting;
static uv_write_t writing;
static uv_shutdown_t ending;

static HANDLE create_server(DWORD open_mode, DWORD pipe_mode) {
  HANDLE end = CreateNamedPipeA(pipe_name(), open_mode, pipe_mode, PIPE_UNLIMITED_INSTANCES, 4096,
                                4096, 0, NULL);
  EXPECT(end != INVALID_HANDLE_VALUE);
  return end;
}

static HANDLE create_client(void) {
  HANDLE end =
      CreateFileA(pipe_name(), GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
  EXPECT(end != INVALID_HANDLE_VALUE);
  return end;
}

static void adopt(uv_pipe_t *pipe, HANDLE end) {
  EXPECT_OK(uv_pipe_init(test_loop(), pipe, 0));
  EXPECT_OK(uv_pipe_open(pipe, uv_open_osfhandle(end)));
}

/* Makes `ours` the server's end of a duplex pipe, and gives the client's. */
static HANDLE open_pair(DWORD open_mode, DWORD pipe_mode) {
  HANDLE server = create_server(PIPE_ACCESS_DUPLEX | open_mode, pipe_mode);
  HANDLE client = create_client();
  adopt(&ours, server);
  return client;
}

static void put(HANDLE end, const char *text) {
  DWORD size;
  EXPECT(WriteFile(end, text, (DWORD)strlen(text), &size, NULL));
}

static const char *take(HANDLE end) {
  static char text[64];
  DWORD size;
  EXPECT(ReadFile(end, text, sizeof text - 1, &size, NULL));
  text[size] = '\0';
  return text;
}

static void read_ours(void) {
  EXPECT_OK(uv_read_start(STREAM_OF(&ours), lend_buffer, note_read));
}

static void write_ours(const uv_buf_t *buffer) {
  EXPECT_OK(uv_write(&writing, STREAM_OF(&ours), buffer, 1, note_write));
}

static void connect_ours(void) {
  EXPECT_OK(uv_pipe_init(test_loop(), &ours, 0));
  uv_pipe_connect(&connecting, &ours, pipe_name(), note_connect);
}

#define TEST_BOTH_MODES(name)                                                                      \
  static void name(uv_loop_t *loop, DWORD mode);                                                   \
  TEST(overlapped_##name) {                                                                        \
    name(loop, FILE_FLAG_OVERLAPPED);                                                              \
    close_all(loop);                                                                               \
  }                                                                                                \
  TEST(synchronous_##name) {                                                                       \
    name(loop, 0);                                                                                 \
    close_all(loop);                                                                               \
  }                                                                                                \
  static void name(uv_loop_t *loop, DWORD mode)

TEST_BOTH_MODES(a_write_gets_past_a_read_that_waits) {
  HANDLE peer = open_pair(mode, 0);
  read_ours();
  for (int round = 0; round < 10; round++) {
    run_for(loop, round % 3);
    write_ours(text_buffer("ping"));
    AWAIT_NOTES(loop, "write:ok");
    EXPECT_STR(take(peer), "ping");
    put(peer, "pong");
    AWAIT_NOTES(loop, "read:pong");
  }
  CloseHandle(peer);
  AWAIT_NOTES(loop, "read:EOF");
}

TEST_BOTH_MODES(a_blocking_write_gets_past_it_too) {
  HANDLE peer = open_pair(mode, 0);
  EXPECT_OK(uv_stream_set_blocking(STREAM_OF(&ours), 1));
  read_ours();
  run_for(loop, 2);
  EXPECT_EQ(uv_try_write(STREAM_OF(&ours), text_buffer("ping"), 1), 4);
  EXPECT_STR(take(peer), "ping");
  put(peer, "pong");
  AWAIT_NOTES(loop, "read:pong");
}

TEST_BOTH_MODES(stopping_a_read_takes_nothing_from_the_pipe) {
  HANDLE peer = open_pair(mode, 0);
  HANDLE end;
  DWORD available;
  read_ours();
  run_for(loop, 2);
  EXPECT_OK(uv_read_stop(STREAM_OF(&ours)));
  put(peer, "kept");
  run_for(loop, 2);
  EXPECT_OK(uv_fileno(HANDLE_OF(&ours), &end));
  EXPECT(PeekNamedPipe(end, NULL, 0, NULL, &available, NULL));
  EXPECT_EQ(available, 4);
  read_ours();
  AWAIT_NOTES(loop, "read:kept");
}

TEST_BOTH_MODES(closing_ends_a_read_and_a_write_that_wait) {
  open_pair(mode, 0);
  read_ours();
  write_ours(bulk_buffer());
  run_for(loop, 2);
  CLOSE(&ours, note_close);
  AWAIT_NOTES(loop, "write:ECANCELED close");
}

TEST_BOTH_MODES(a_write_that_waits_fails_when_the_peer_goes) {
  HANDLE peer = open_pair(mode, 0);
  write_ours(bulk_buffer());
  run_for(loop, 2);
  CloseHandle(peer);
  AWAIT_NOTES(loop, "write:EPIPE");
  write_ours(text_buffer("x"));
  AWAIT_NOTES(loop, "write:EPIPE");
}

static void lend_three_bytes(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  lend_buffer(handle, suggested, buffer);
  buffer->len = 3;
}

TEST_BOTH_MODES(messages_are_read_as_bytes_and_an_empty_one_is_not_the_end) {
  HANDLE peer = open_pair(mode, PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE);
  put(peer, "");
  put(peer, "abcde");
  EXPECT_OK(uv_read_start(STREAM_OF(&ours), lend_three_bytes, note_read));
  AWAIT_NOTES(loop, "read:abc read:de");
}

TEST_BOTH_MODES(a_pipe_that_would_not_wait_does_not_spin) {
  HANDLE peer = open_pair(mode, PIPE_NOWAIT);
  read_ours();
  EXPECT_LE(run_for(loop, 20), 4);
  put(peer, "late");
  AWAIT_NOTES(loop, "read:late");
}

TEST_BOTH_MODES(after_a_shutdown_the_reply_is_read_and_then_both_sides_end) {
  HANDLE peer = open_pair(mode, 0);
  char byte;
  DWORD size;
  read_ours();
  write_ours(text_buffer("request"));
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&ours), note_shutdown));
  AWAIT_NOTES(loop, "write:ok shutdown:ok");
  run_for(loop, 80); /* the wait for a reply begins only when the request has been read */
  EXPECT_STR(take(peer), "request");
  put(peer, "reply");
  AWAIT_NOTES(loop, "read:reply read:EOF");
  EXPECT(!ReadFile(peer, &byte, 1, &size, NULL) && GetLastError() == ERROR_BROKEN_PIPE);
}

TEST_BOTH_MODES(closing_does_not_wait_for_a_peer_to_read_after_a_shutdown) {
  HANDLE peer = open_pair(mode, 0);
  read_ours();
  write_ours(text_buffer("unread"));
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&ours), note_shutdown));
  AWAIT_NOTES(loop, "write:ok shutdown:ok");
  CLOSE(&ours, note_close);
  AWAIT_NOTES(loop, "close");
  EXPECT_STR(take(peer), "unread");
}

static void close_output(uv_write_t *request, int status) {
  EXPECT_OK(status);
  CLOSE(request->handle, NULL);
}

static void answer_the_end(uv_stream_t *input, ssize_t size, const uv_buf_t *buffer) {
  if (size >= 0) {
    bulk_read(input, size, buffer);
    return;
  }
  EXPECT(size == UV_EOF && bulk_received() == BULK_SIZE);
  CLOSE(input, NULL);
  EXPECT_OK(uv_write(&writing, STREAM_OF(&ours), text_buffer("all, "), 1, close_output));
}

CHILD(take_bulk) {
  bulk_buffer();
  EXPECT_OK(uv_pipe_init(uv_default_loop(), &other, 0));
  EXPECT_OK(uv_pipe_init(uv_default_loop(), &ours, 0));
  EXPECT_OK(uv_pipe_open(&other, 0));
  EXPECT_OK(uv_pipe_open(&ours, 1));
  EXPECT_OK(uv_read_start(STREAM_OF(&other), lend_buffer, answer_the_end));
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  uv_fs_t request;
  return uv_fs_write(NULL, &request, 1, text_buffer("and still open"), 1, -1, NULL) < 0;
}

TEST_BOTH_MODES(a_child_uses_its_standard_pipes) {
  static struct job job;
  job_prepare(&job, child_command("take_bulk", NULL));
  job.stdio[0].flags |= mode ? UV_OVERLAPPED_PIPE : 0;
  job.stdio[1].flags |= mode ? UV_OVERLAPPED_PIPE : 0;
  EXPECT_OK(job_start(&job));
  EXPECT_OK(uv_write(&writing, STREAM_OF(&job.input), bulk_buffer(), 1, note_write));
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&job.input), note_shutdown));
  AWAIT_NOTES(loop, "write:ok shutdown:ok");
  RUN_UNTIL(loop, job.exits);
  job_finish(&job);
  EXPECT_STR(job.text, "all, and still open");
}

TEST_BOTH_MODES(an_empty_message_is_passed_over) {
  HANDLE peer = open_pair(mode, PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE);
  read_ours();
  for (int i = 0; i < 3; i++)
    put(peer, "");
  EXPECT_LT(run_for(loop, 100), 30);
  put(peer, "text");
  AWAIT_NOTES(loop, "read:text");
}

TEST(a_standard_descriptor_may_be_closed_under_its_pipe) {
  HANDLE server = create_server(PIPE_ACCESS_DUPLEX, 0);
  HANDLE peer = create_client();
  uv_file file = uv_open_osfhandle(server);
  EXPECT(_dup2(file, 0) == 0 && _close(file) == 0);
  EXPECT_OK(uv_pipe_init(loop, &ours, 0));
  EXPECT_OK(uv_pipe_open(&ours, 0));
  EXPECT_OK(_close(0));
  put(peer, "text");
  read_ours();
  AWAIT_NOTES(loop, "read:text");
  close_all(loop);
  EXPECT(!WriteFile(peer, "x", 1, &(DWORD){0}, NULL));
}

static void expect_no_name(uv_file file) {
  char name[128];
  size_t size = sizeof name;
  EXPECT_OK(uv_pipe_init(test_loop(), &ours, 0));
  EXPECT_OK(uv_pipe_open(&ours, file));
  EXPECT_OK(uv_pipe_getsockname(&ours, name, &size));
  EXPECT_EQ(size, 0);
  close_all(test_loop());
}

TEST(an_anonymous_pipe_has_no_name) {
  HANDLE ends[2];
  EXPECT(CreatePipe(&ends[0], &ends[1], NULL, 0));
  expect_no_name(uv_open_osfhandle(ends[0]));
  expect_no_name(uv_open_osfhandle(ends[1]));
}

TEST(a_name_with_a_zero_byte_is_refused_at_once) {
  EXPECT_OK(uv_pipe_init(loop, &ours, 0));
  EXPECT_ERROR(uv_pipe_connect2(&connecting, &ours, "\0name", 5, 0, note_connect), UV_EINVAL);
  EXPECT_ERROR(uv_pipe_connect2(&connecting, &ours, "na\0me", 5, 0, note_connect), UV_EINVAL);
  close_all(loop);
  EXPECT_NOTES("");
}

enum {
  CLIENT_COUNT = 10
};
static int accepted_count;

static void accept_and_close(uv_stream_t *server, int status) {
  static uv_pipe_t accepted[CLIENT_COUNT];
  uv_pipe_t *pipe = &accepted[accepted_count++];
  EXPECT_OK(status);
  EXPECT_OK(uv_pipe_init(server->loop, pipe, 0));
  EXPECT_OK(uv_accept(server, STREAM_OF(pipe)));
  CLOSE(pipe, NULL);
}

TEST(a_server_hears_of_each_client_that_was_closed_before_the_loop_ran) {
  static uv_pipe_t clients[CLIENT_COUNT];
  static uv_connect_t requests[CLIENT_COUNT];
  EXPECT_OK(uv_pipe_init(loop, &ours, 0));
  EXPECT_OK(uv_pipe_bind(&ours, pipe_name()));
  EXPECT_OK(uv_listen(STREAM_OF(&ours), 128, accept_and_close));
  for (int i = 0; i < CLIENT_COUNT; i++) {
    EXPECT_OK(uv_pipe_init(loop, &clients[i], 0));
    uv_pipe_connect(&requests[i], &clients[i], pipe_name(), NULL);
    CLOSE(&clients[i], NULL);
  }
  RUN_UNTIL(loop, accepted_count == CLIENT_COUNT);
  close_all(loop);
}

TEST(shutting_down_a_one_way_pipe_ends_it_for_the_reader) {
  uv_file ends[2];
  EXPECT_OK(uv_pipe(ends, 0, 0));
  EXPECT_OK(uv_pipe_init(loop, &ours, 0));
  EXPECT_OK(uv_pipe_init(loop, &other, 0));
  EXPECT_OK(uv_pipe_open(&other, ends[0]));
  EXPECT_OK(uv_pipe_open(&ours, ends[1]));
  write_ours(text_buffer("last"));
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&ours), note_shutdown));
  AWAIT_NOTES(loop, "write:ok shutdown:ok");
  EXPECT_OK(uv_read_start(STREAM_OF(&other), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:last read:EOF");
  close_all(loop);
}

TEST(an_anonymous_pipe_can_be_opened) {
  HANDLE reading, writing_end;
  EXPECT(CreatePipe(&reading, &writing_end, NULL, 0));
  adopt(&other, reading);
  adopt(&ours, writing_end);
  EXPECT(!uv_is_writable(STREAM_OF(&other)) && !uv_is_readable(STREAM_OF(&ours)));
  write_ours(text_buffer("through"));
  CLOSE(&ours, NULL);
  AWAIT_NOTES(loop, "write:ok");
  EXPECT_OK(uv_read_start(STREAM_OF(&other), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:through read:EOF");
  close_all(loop);
}

TEST(a_pipe_that_belongs_to_another_port_works_and_leaves_it_alone) {
  HANDLE server = create_server(PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED, 0);
  HANDLE peer = create_client();
  HANDLE port = CreateIoCompletionPort(server, NULL, 0, 1);
  OVERLAPPED_ENTRY entry;
  ULONG count;
  adopt(&ours, server);
  read_ours();
  put(peer, "by event");
  AWAIT_NOTES(loop, "read:by event");
  close_all(loop);
  EXPECT(!GetQueuedCompletionStatusEx(port, &entry, 1, &count, 0, FALSE));
}

TEST(a_file_is_not_a_pipe) {
  uv_fs_t request;
  uv_file file = uv_fs_open(NULL, &request, "file", UV_FS_O_CREAT | UV_FS_O_RDWR, 0600, NULL);
  uv_fs_req_cleanup(&request);
  EXPECT_OK(uv_pipe_init(loop, &ours, 0));
  EXPECT_ERROR(uv_pipe_open(&ours, file), UV_ENOTSOCK);
  uv_pipe_connect(&connecting, &ours, "file", note_connect);
  AWAIT_NOTES(loop, "connect:ENOTSOCK");
  EXPECT_OK(uv_fs_close(NULL, &request, file, NULL));
  uv_pipe_connect(&connecting, &ours, "file", note_connect);
  AWAIT_NOTES(loop, "connect:ENOTSOCK");
  close_all(loop);
}

TEST(an_opened_pipe_knows_its_name) {
  char name[256];
  size_t size = sizeof name;
  adopt(&other, open_pair(0, 0));
  read_ours();
  EXPECT_OK(uv_pipe_getsockname(&ours, name, &size));
  EXPECT_STR(name, pipe_name());
  size = sizeof name;
  EXPECT_OK(uv_pipe_getpeername(&other, name, &size));
  EXPECT_STR(name, pipe_name());
  EXPECT_OK(uv_pipe_getpeername(&ours, name, &size));
  EXPECT_STR(name, "");
  close_all(loop);
}

TEST(a_connect_waits_for_a_busy_server_and_takes_writes_meanwhile) {
  create_server(PIPE_ACCESS_DUPLEX, 0);
  create_client();
  connect_ours();
  write_ours(text_buffer("early"));
  read_ours();
  run_for(loop, 10);
  EXPECT_NOTES("");
  HANDLE peer = create_server(PIPE_ACCESS_DUPLEX, 0);
  AWAIT_NOTES(loop, "connect:ok write:ok");
  EXPECT_STR(take(peer), "early");
  put(peer, "reply");
  AWAIT_NOTES(loop, "read:reply");
  close_all(loop);
}

TEST(a_connect_that_waits_ends_with_its_server_or_its_handle) {
  HANDLE server = create_server(PIPE_ACCESS_DUPLEX, 0);
  HANDLE client = create_client();
  connect_ours();
  CLOSE(&ours, note_close);
  AWAIT_NOTES(loop, "connect:ECANCELED close");
  connect_ours();
  CloseHandle(client);
  CloseHandle(server);
  AWAIT_NOTES(loop, "connect:ENOENT");
  EXPECT(!uv_is_writable(STREAM_OF(&ours)));
  close_all(loop);
}

TEST(a_one_way_server_gives_a_one_way_client) {
  HANDLE server = create_server(PIPE_ACCESS_OUTBOUND, 0);
  connect_ours();
  AWAIT_NOTES(loop, "connect:ok");
  EXPECT(uv_is_readable(STREAM_OF(&ours)) && !uv_is_writable(STREAM_OF(&ours)));
  close_all(loop);
  CloseHandle(server);
  create_server(PIPE_ACCESS_INBOUND, 0);
  connect_ours();
  AWAIT_NOTES(loop, "connect:ok");
  EXPECT(!uv_is_readable(STREAM_OF(&ours)) && uv_is_writable(STREAM_OF(&ours)));
  close_all(loop);
}

TEST(being_disconnected_by_the_server_is_the_end) {
  HANDLE server = create_server(PIPE_ACCESS_DUPLEX, 0);
  connect_ours();
  read_ours();
  AWAIT_NOTES(loop, "connect:ok");
  EXPECT(DisconnectNamedPipe(server));
  AWAIT_NOTES(loop, "read:EOF");
  close_all(loop);
}

TEST(a_client_that_came_and_went_before_the_listening_is_served) {
  EXPECT_OK(uv_pipe_init(loop, &other, 0));
  EXPECT_OK(uv_pipe_bind(&other, pipe_name()));
  HANDLE client = create_client();
  put(client, "note");
  CloseHandle(client);
  EXPECT_OK(uv_listen(STREAM_OF(&other), 1, note_connection));
  AWAIT_NOTES(loop, "connection:ok");
  EXPECT_OK(uv_pipe_init(loop, &ours, 0));
  EXPECT_OK(uv_accept(STREAM_OF(&other), STREAM_OF(&ours)));
  read_ours();
  AWAIT_NOTES(loop, "read:note read:EOF");
  close_all(loop);
}

TEST(clients_are_offered_one_at_a_time) {
  EXPECT_OK(uv_pipe_init(loop, &other, 0));
  EXPECT_OK(uv_pipe_bind(&other, pipe_name()));
  EXPECT_OK(uv_listen(STREAM_OF(&other), 1, note_connection));
  create_client();
  create_client();
  AWAIT_NOTES(loop, "connection:ok");
  settle(loop);
  EXPECT_NOTES("");
  EXPECT_OK(uv_pipe_init(loop, &ours, 0));
  EXPECT_OK(uv_accept(STREAM_OF(&other), STREAM_OF(&ours)));
  AWAIT_NOTES(loop, "connection:ok");
  EXPECT_OK(uv_pipe_chmod(&other, UV_READABLE));
  close_all(loop);
}

static void connect_three_clients(uv_connection_cb cb) {
  EXPECT_OK(uv_pipe_init(test_loop(), &ours, 0));
  EXPECT_OK(uv_pipe_init(test_loop(), &other, 0));
  EXPECT_OK(uv_pipe_bind(&other, pipe_name()));
  EXPECT_OK(uv_listen(STREAM_OF(&other), 1, cb));
  for (int i = 0; i < 3; i++)
    create_client();
  AWAIT_NOTES(test_loop(), "connection:ok");
  settle(test_loop());
}

TEST(a_server_that_closes_after_an_accept_is_offered_no_other_client) {
  connect_three_clients(note_connection);
  EXPECT_OK(uv_accept(STREAM_OF(&other), STREAM_OF(&ours)));
  CLOSE(&other, note_close);
  AWAIT_NOTES(loop, "close");
  close_all(loop);
  EXPECT_NOTES("");
}

static void close_at_the_second(uv_stream_t *server, int status) {
  static int count;
  note_connection(server, status);
  if (++count == 2)
    CLOSE(server, note_close);
}

TEST(a_server_may_close_when_it_is_offered_a_client_that_has_waited) {
  connect_three_clients(close_at_the_second);
  EXPECT_OK(uv_accept(STREAM_OF(&other), STREAM_OF(&ours)));
  AWAIT_NOTES(loop, "connection:ok close");
  close_all(loop);
}
