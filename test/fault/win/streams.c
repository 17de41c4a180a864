/* Scenarios for sockets, pipes and the console. */
#include <io.h>

#include "console_win.h"
#include "network.h"
#include "sweep.h"

static struct inbox inbox;
static bool has_client;

static void on_connection(uv_stream_t *server, int status) {
  (void)server;
  has_client = status == 0;
}

static void accept_client(void *server, void *client) {
  await_requests();
  AWAIT(has_client);
  has_client = false;
  MUST(uv_accept(server, client));
}

/* Sends the text in two writes, and expects it at the other end. */
static void transfer(void *from, void *to, void *send_handle) {
  static uv_write_t writes[2];
  uv_buf_t parts[] = {text_part(0, 30), text_part(30, 60), text_part(60, TEXT_SIZE)};
  TRY(start_reading(to, &inbox));
  TRY(REQUEST(&writes[0], uv_write2(&writes[0], from, parts, 2, send_handle, on_write)));
  await_requests();
  TRY(REQUEST(&writes[1], uv_write(&writes[1], from, parts + 2, 1, on_write)));
  await_text(&inbox, TEXT_SIZE);
}

static void end_stream(void *stream) {
  static uv_shutdown_t shutdown;
  TRY(REQUEST(&shutdown, uv_shutdown(&shutdown, stream, on_shutdown)));
  await_requests();
  AWAIT(inbox.ended);
}

SCENARIO(tcp_streams) {
  static uv_tcp_t server, client, accepted;
  static uv_connect_t connect;
  union address name;
  has_client = false;
  EXPECT_OK(uv_tcp_init(loop, &server));
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_init(loop, &accepted));
  EXPECT_OK(uv_tcp_simultaneous_accepts(&server, 0));
  faults_begin();
  TRY(uv_tcp_bind(&server, loopback(0), 0));
  TRY(uv_listen(STREAM_OF(&server), 8, on_connection));
  TRY(uv_tcp_getsockname(&server, &name.any, &(int){sizeof name}));
  TRY(REQUEST(&connect, uv_tcp_connect(&connect, &client, &name.any, on_connect)));
  accept_client(&server, &accepted);
  TRY(uv_tcp_getpeername(&accepted, &name.any, &(int){sizeof name}));
  transfer(&client, &accepted, NULL);
  end_stream(&client);
}

static bool is_writable;

static void on_ready(uv_poll_t *poll, int status, int events) {
  is_writable = observe(status, "a poll") && events == UV_WRITABLE;
  uv_poll_stop(poll);
}

static uv_os_sock_t pair[2];

static void close_pair(void) {
  close_socket(pair[0]);
  close_socket(pair[1]);
}

SCENARIO(polled_sockets) {
  static uv_poll_t poll;
  is_writable = false;
  allow_error(UV_EBADF); /* which is all that a poll handle can say */
  faults_begin();
  TRY(uv_socketpair(SOCK_STREAM, 0, pair, UV_NONBLOCK_PIPE, 0));
  at_end(close_pair);
  TRY(uv_poll_init_socket(loop, &poll, pair[0]));
  TRY(uv_poll_start(&poll, UV_WRITABLE, on_ready));
  AWAIT(is_writable);
}

static void on_sent(uv_udp_send_t *request, int status) {
  complete_request(request, status, "a send");
}

static void on_datagram(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *sender, unsigned flags) {
  (void)udp, (void)flags;
  if (observe(size, "a receive") && sender)
    memcpy(inbox.bytes, buffer->base, inbox.size = (size_t)size);
}

SCENARIO(datagrams) {
  static uv_udp_t receiver, sender;
  static uv_udp_send_t send;
  uv_buf_t text = text_part(0, TEXT_SIZE);
  union address name;
  inbox = (struct inbox){0};
  EXPECT_OK(uv_udp_init(loop, &sender));
  faults_begin();
  TRY(uv_udp_init_ex(loop, &receiver, AF_INET));
  TRY(uv_udp_bind(&receiver, loopback(0), 0));
  TRY(uv_udp_getsockname(&receiver, &name.any, &(int){sizeof name}));
  TRY(uv_udp_recv_start(&receiver, lend_buffer, on_datagram));
  TRY(uv_udp_connect(&sender, &name.any));
  TRY(uv_udp_set_ttl(&sender, 1));
  TRY(REQUEST(&send, uv_udp_send(&send, &sender, &text, 1, NULL, on_sent)));
  await_text(&inbox, TEXT_SIZE);
}

SCENARIO(named_pipes) {
  static uv_pipe_t server, client, accepted;
  static uv_connect_t connect;
  has_client = false;
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  EXPECT_OK(uv_pipe_init(loop, &accepted, 0));
  uv_pipe_pending_instances(&server, 2);
  faults_begin();
  TRY(uv_pipe_bind(&server, pipe_name()));
  TRY(uv_pipe_chmod(&server, UV_READABLE | UV_WRITABLE));
  TRY(uv_listen(STREAM_OF(&server), 8, on_connection));
  uv_pipe_connect(&connect, &client, pipe_name(), on_connect);
  REQUEST(&connect, 0);
  accept_client(&server, &accepted);
  transfer(&client, &accepted, NULL);
}

static void use_plain_pipe(uv_loop_t *loop, int flags) {
  static uv_pipe_t pipes[2];
  uv_file ends[2];
  allow_error(UV_EIO); /* for random bytes */
  faults_begin();
  TRY(uv_pipe(ends, flags, flags));
  own_descriptor(ends[0]);
  own_descriptor(ends[1]);
  for (int i = 0; i < 2; i++) {
    EXPECT_OK(uv_pipe_init(loop, &pipes[i], 0));
    TRY(uv_pipe_open(&pipes[i], ends[i]));
    give_descriptor(ends[i]);
  }
  transfer(&pipes[1], &pipes[0], NULL);
  end_stream(&pipes[1]);
}

SCENARIO(overlapped_pipes) {
  use_plain_pipe(loop, UV_NONBLOCK_PIPE);
}

SCENARIO(synchronous_pipes) {
  use_plain_pipe(loop, 0);
}

SCENARIO(pipes_that_do_not_wait) {
  static uv_pipe_t pipe;
  HANDLE end = CreateNamedPipeA(pipe_name(), PIPE_ACCESS_DUPLEX, PIPE_NOWAIT, 1, 0, 0, 0, NULL);
  int file = own_descriptor(uv_open_osfhandle(end));
  EXPECT_OK(uv_pipe_init(loop, &pipe, 0));
  faults_begin();
  TRY(uv_pipe_open(&pipe, file));
  give_descriptor(file);
  DWORD mode;
  UNHARMED(EXPECT(GetNamedPipeHandleStateW(end, &mode, NULL, NULL, NULL, NULL, 0)));
  EXPECT_EQ(mode & PIPE_NOWAIT, 0);
}

SCENARIO(passed_sockets) {
  static uv_pipe_t pipes[2];
  static uv_tcp_t sent, received;
  pipe_pair(loop, &pipes[0], &pipes[1], 1);
  EXPECT_OK(uv_tcp_init(loop, &sent));
  EXPECT_OK(uv_tcp_bind(&sent, loopback(0), 0));
  EXPECT_OK(uv_tcp_init(loop, &received));
  faults_begin();
  transfer(&pipes[0], &pipes[1], &sent);
  MUST(uv_accept(STREAM_OF(&pipes[1]), STREAM_OF(&received)));
  UNHARMED(EXPECT_EQ(tcp_port(&received), tcp_port(&sent)));
}

static struct test_console console;

static void open_terminal(uv_loop_t *loop, uv_tty_t *tty, const char *device) {
  int file = own_descriptor(_open(device, _O_RDWR));
  TRY(uv_tty_init(loop, tty, file, 0));
  give_descriptor(file);
}

static void type_key(WCHAR unit) {
  DWORD count;
  INPUT_RECORD key = {KEY_EVENT,
                      {.KeyEvent = {TRUE, 1, unit == L'\r' ? VK_RETURN : 0, 0, {unit}, 0}}};
  EXPECT(WriteConsoleInputW(console.input, &key, 1, &count));
}

SCENARIO(consoles) {
  static uv_tty_t keys, screen;
  static uv_signal_t resize;
  static uv_write_t write;
  uv_buf_t text = text_part(0, 4);
  if (!console.input)
    console = enter_new_console();
  EXPECT(FlushConsoleInputBuffer(console.input));
  EXPECT(SetConsoleMode(console.input, ENABLE_LINE_INPUT | ENABLE_PROCESSED_INPUT));
  EXPECT_OK(uv_signal_init(loop, &resize));
  faults_begin();
  open_terminal(loop, &screen, "CONOUT$");
  TRY(uv_tty_get_winsize(&screen, &(int){0}, &(int){0}));
  TRY(REQUEST(&write, uv_write(&write, STREAM_OF(&screen), &text, 1, on_write)));
  open_terminal(loop, &keys, "CONIN$");
  type_key(L'\r');
  TRY(start_reading(&keys, &inbox));
  AWAIT(inbox.size == 2);
  TRY(uv_tty_set_mode(&keys, UV_TTY_MODE_RAW));
  inbox.size = 0;
  type_key(L'0');
  await_text(&inbox, 1);
  TRY(uv_signal_start(&resize, NULL, SIGWINCH));
}
