/* IPC on Windows: the bytes on the wire, where libuv may be at the other end, and sockets that go
 * to another process. */
#include "job.h"
#include "network.h"

struct socket_frame {
  uint32_t header[4];
  WSAPROTOCOL_INFOW protocol;
  uint32_t delayed_error;
  char data[4];
};

static uv_pipe_t channel;
static uv_write_t writing;
static HANDLE wire;

/* `wire` is the raw far end of `channel`. */
static void open_channel(uv_loop_t *loop) {
  uv_connect_t connecting = {0};
  wire = CreateNamedPipeA(pipe_name(), PIPE_ACCESS_DUPLEX, 0, 1, 4096, 4096, 0, NULL);
  EXPECT_OK(uv_pipe_init(loop, &channel, 1));
  uv_pipe_connect(&connecting, &channel, pipe_name(), note_connect);
  AWAIT_NOTES(loop, "connect:ok");
  EXPECT_OK(uv_read_start(STREAM_OF(&channel), lend_buffer, note_read));
}

static void put(const void *bytes, size_t size) {
  DWORD written;
  EXPECT(WriteFile(wire, bytes, (DWORD)size, &written, NULL));
}

static void put_header(uint32_t flags, uint32_t size) {
  put((uint32_t[]){flags, 0, size, 0}, 4 * sizeof(uint32_t));
}

static void take_all(void *bytes, size_t size) {
  DWORD taken;
  EXPECT(PeekNamedPipe(wire, NULL, 0, NULL, &taken, NULL));
  EXPECT_EQ(taken, size);
  EXPECT(ReadFile(wire, bytes, (DWORD)size, &taken, NULL));
}

static void pass(void *handle, const char *text) {
  EXPECT_OK(uv_write2(&writing, STREAM_OF(&channel), text_buffer(text), 1, handle, note_write));
}

static struct socket_frame frame_for(void *handle) {
  struct socket_frame frame;
  pass(handle, "with");
  AWAIT_NOTES(channel.loop, "write:ok");
  take_all(&frame, 16 + 632 + 4);
  EXPECT_MEM(frame.data, "with", 4);
  EXPECT_EQ(frame.header[2], 4);
  return frame;
}

static void receive(uv_tcp_t *tcp) {
  EXPECT_EQ(uv_pipe_pending_type(&channel), UV_TCP);
  EXPECT_OK(uv_tcp_init(channel.loop, tcp));
  tcp->data = NULL;
  EXPECT_OK(uv_accept(STREAM_OF(&channel), STREAM_OF(tcp)));
}

TEST(the_buffers_of_a_write_make_one_frame) {
  uv_buf_t parts[] = {uv_buf_init("ab", 2), uv_buf_init(NULL, 0), uv_buf_init("c", 1)};
  char bytes[19];
  open_channel(loop);
  EXPECT_OK(uv_write(&writing, STREAM_OF(&channel), parts, COUNT_OF(parts), note_write));
  AWAIT_NOTES(loop, "write:ok");
  take_all(bytes, sizeof bytes);
  EXPECT_MEM(bytes, "\1\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0abc", sizeof bytes);
  close_all(loop);
}

TEST(a_frame_says_whether_its_socket_is_a_connection) {
  uv_tcp_t listener, client, accepted;
  open_channel(loop);
  tcp_listener(loop, &listener, note_connection);
  tcp_pair(loop, &client, &accepted);
  struct socket_frame frame = frame_for(&listener);
  EXPECT_EQ(frame.header[0], 1 | 2);
  EXPECT(frame.protocol.iAddressFamily == AF_INET && frame.protocol.iSocketType == SOCK_STREAM);
  EXPECT_EQ(frame.delayed_error, 0);
  EXPECT_EQ(frame_for(&client).header[0], 1 | 2 | 4);
  EXPECT_EQ(frame_for(&accepted).header[0], 1 | 2 | 4);
  close_all(loop);
}

/* Of the processes that get a socket before it listens, Windows lets only one listen. */
TEST(a_bound_socket_listens_before_it_is_shared) {
  uv_tcp_t bound, client;
  uv_connect_t connecting = {0};
  open_channel(loop);
  EXPECT_OK(uv_tcp_init(loop, &bound));
  EXPECT_OK(uv_tcp_bind(&bound, loopback(0), 0));
  EXPECT_EQ(frame_for(&bound).delayed_error, 0);
  EXPECT_EQ(frame_for(&bound).delayed_error, 0);
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_connect(&connecting, &client, loopback(tcp_port(&bound)), note_connect));
  AWAIT_NOTES(loop, "connect:ok");
  bound.data = NULL;
  EXPECT_OK(uv_listen(STREAM_OF(&bound), 1, note_connection));
  AWAIT_NOTES(loop, "connection:ok");
  close_all(loop);
}

TEST(a_failed_bind_travels_with_its_socket) {
  uv_tcp_t listener, late, copy;
  open_channel(loop);
  int port = tcp_listener(loop, &listener, note_connection);
  EXPECT_OK(uv_tcp_init(loop, &late));
  EXPECT_OK(uv_tcp_bind(&late, loopback(port), 0));
  struct socket_frame frame = frame_for(&late);
  EXPECT_EQ(frame.delayed_error, WSAEADDRINUSE);
  put(&frame, sizeof frame);
  AWAIT_NOTES(loop, "read:with");
  receive(&copy);
  EXPECT_ERROR(uv_listen(STREAM_OF(&copy), 1, note_connection), UV_EADDRINUSE);
  close_all(loop);
}

TEST(a_frame_may_arrive_in_pieces) {
  static const size_t cuts[] = {0, 1, 15, 16, 17, 647, 648, 650};
  uv_tcp_t listener, copy;
  open_channel(loop);
  int port = tcp_listener(loop, &listener, note_connection);
  struct socket_frame frame = frame_for(&listener);
  for (size_t i = 1; i < COUNT_OF(cuts); i++) {
    EXPECT_NOTES("");
    put((char *)&frame + cuts[i - 1], cuts[i] - cuts[i - 1]);
    settle(loop);
  }
  AWAIT_NOTES(loop, "read:wi");
  receive(&copy);
  EXPECT_EQ(tcp_port(&copy), port);
  put("th", 2);
  AWAIT_NOTES(loop, "read:th");
  close_all(loop);
}

TEST(empty_frames_are_passed_over_and_a_cut_one_is_the_end) {
  open_channel(loop);
  put_header(0, 0);
  put_header(1, 0);
  put_header(1, 3);
  put("one", 3);
  put_header(1, UINT32_MAX);
  put("two", 3);
  CloseHandle(wire);
  AWAIT_NOTES(loop, "read:one read:two read:EOF");
  close_all(loop);
}

TEST(bytes_that_are_no_frame_are_an_error) {
  open_channel(loop);
  put("{\"plain\": \"text\"}\n", 18);
  AWAIT_NOTES(loop, "read:EPROTO");
  EXPECT(!uv_is_active(HANDLE_OF(&channel)));
  close_all(loop);
}

TEST(only_tcp_handles_can_be_passed) {
  uv_udp_t udp;
  open_channel(loop);
  udp_bound(loop, &udp);
  pass(&udp, "x");
  AWAIT_NOTES(loop, "write:ENOTSUP");
  pass(&channel, "x");
  AWAIT_NOTES(loop, "write:ENOTSUP");
  close_all(loop);
}

static uv_tcp_t received, served;

static void greet_and_return(uv_tcp_t *connection) {
  EXPECT_EQ(uv_try_write(STREAM_OF(connection), text_buffer("child"), 1), 5);
  pass(connection, "back");
}

static void serve_in_child(uv_stream_t *listener, int status) {
  EXPECT_OK(status);
  EXPECT_OK(uv_tcp_init(listener->loop, &served));
  EXPECT_OK(uv_accept(listener, STREAM_OF(&served)));
  greet_and_return(&served);
}

static void read_in_child(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  if (size < 0)
    uv_stop(stream->loop);
  if (size <= 0)
    return;
  receive(&received);
  if (buffer->base[0] == 'L')
    EXPECT_OK(uv_listen(STREAM_OF(&received), 1, serve_in_child));
  else
    greet_and_return(&received);
}

/* Greets a connection, which it is given or accepts, and passes that back. */
CHILD(greeter) {
  EXPECT_OK(uv_pipe_init(uv_default_loop(), &channel, 1));
  EXPECT_OK(uv_pipe_open(&channel, 3));
  EXPECT_OK(uv_read_start(STREAM_OF(&channel), lend_buffer, read_in_child));
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  close_all(uv_default_loop());
  return 0;
}

static struct job job;

static void give_to_child(uv_tcp_t *tcp, const char *kind) {
  job_prepare(&job, child_command("greeter", NULL));
  EXPECT_OK(uv_pipe_init(tcp->loop, &channel, 1));
  job.stdio[3].flags = UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE;
  job.stdio[3].data.stream = STREAM_OF(&channel);
  job.options.stdio_count = 4;
  EXPECT_OK(job_start(&job));
  pass(tcp, kind);
  AWAIT_NOTES(tcp->loop, "write:ok");
  CLOSE(tcp, NULL);
}

static void expect_greeting_and_return(uv_tcp_t *client) {
  uv_loop_t *loop = client->loop;
  EXPECT_OK(uv_read_start(STREAM_OF(client), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:child");
  EXPECT_OK(uv_read_start(STREAM_OF(&channel), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:back");
  receive(&received);
  CLOSE(&channel, NULL);
  job_finish(&job);
  EXPECT_EQ(job.status, 0);
  EXPECT_OK(uv_read_start(STREAM_OF(&received), lend_buffer, note_read));
  EXPECT_EQ(uv_try_write(STREAM_OF(client), text_buffer("parent"), 1), 6);
  AWAIT_NOTES(loop, "read:parent");
  close_all(loop);
}

TEST(a_connection_goes_to_a_child_and_back) {
  uv_tcp_t client, accepted;
  tcp_pair(loop, &client, &accepted);
  give_to_child(&accepted, "C");
  expect_greeting_and_return(&client);
}

TEST(a_child_accepts_on_its_parents_listener) {
  uv_tcp_t listener, client = {0};
  uv_connect_t connecting = {0};
  int port = tcp_listener(loop, &listener, note_connection);
  give_to_child(&listener, "L");
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_connect(&connecting, &client, loopback(port), note_connect));
  AWAIT_NOTES(loop, "connect:ok");
  expect_greeting_and_return(&client);
}
