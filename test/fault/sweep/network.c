/* Scenarios for sockets, pipes and names. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xuv.h>

#include "network.h"
#include "scenario.h"

static struct inbox inbox;
static bool has_client;

static void on_connection(uv_stream_t *server, int status) {
  (void)server;
  EXPECT_OK(status);
  has_client = true;
}

static void start_listening(void *server) {
  has_client = false;
  TRY(uv_listen(server, 8, on_connection));
}

static void accept_client(void *server, void *client) {
  await_requests();
  AWAIT(has_client);
  MUST(uv_accept(server, client));
}

/* The text, by every kind of write, and then the end. */
static void send_text(void *stream) {
  static uv_write_t writes[3];
  static uv_shutdown_t shutdown;
  uv_buf_t parts[16] = {text_part(0, 8)};
  int sent = uv_try_write(stream, parts, 1);
  parts[0] = text_part((size_t)MUST(sent == UV_EAGAIN ? 0 : sent), 16);
  TRY(REQUEST(&writes[0], uv_write(&writes[0], stream, parts, 1, on_write)));
  EXPECT_OK(xuv_stream_set_cork(stream, 1));
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    parts[i] = text_part(16 + 4 * i, 20 + 4 * i);
  TRY(REQUEST(&writes[1], uv_write(&writes[1], stream, parts, COUNT_OF(parts), on_write)));
  parts[0] = text_part(80, TEXT_SIZE);
  TRY(REQUEST(&writes[2], uv_write(&writes[2], stream, parts, 1, on_write)));
  TRY(REQUEST(&shutdown, uv_shutdown(&shutdown, stream, on_shutdown)));
}

static void await_text_and_end(void) {
  await_text(&inbox, TEXT_SIZE);
  AWAIT(inbox.ended);
  EXPECT_EQ(inbox.size, TEXT_SIZE);
}

SCENARIO(tcp_streams) {
  static uv_tcp_t server, client, accepted;
  static uv_connect_t connect;
  union address name;
  faults_begin();
  TRY(uv_tcp_init_ex(loop, &server, AF_INET));
  TRY(uv_tcp_bind(&server, loopback(0), 0));
  has_client = false;
  MUST(uv_listen(STREAM_OF(&server), 8, on_connection)); /* which reports the bind's EADDRINUSE */
  TRY(uv_tcp_getsockname(&server, &name.any, &(int){sizeof name}));
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_nodelay(&client, 1));
  TRY(REQUEST(&connect, uv_tcp_connect(&connect, &client, &name.any, on_connect)));
  EXPECT_OK(uv_tcp_init(loop, &accepted));
  accept_client(&server, &accepted);
  TRY(uv_tcp_getpeername(&accepted, &name.any, &(int){sizeof name}));
  TRY(uv_tcp_keepalive(&accepted, 1, 60));
  TRY(uv_recv_buffer_size(HANDLE_OF(&accepted), &(int){0}));
  TRY(start_reading(&accepted, &inbox));
  send_text(&client);
  await_text_and_end();
  TRY(uv_tcp_close_reset(&accepted, NULL));
}

SCENARIO(named_pipes) {
  static uv_pipe_t server, client, accepted;
  static uv_connect_t connect;
  char name[16];
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  EXPECT_OK(uv_pipe_init(loop, &accepted, 0));
  faults_begin();
  TRY(uv_pipe_bind(&server, "socket"));
  TRY(uv_pipe_chmod(&server, UV_READABLE | UV_WRITABLE));
  start_listening(&server);
  uv_pipe_connect(&connect, &client, "socket", on_connect);
  REQUEST(&connect, 0);
  accept_client(&server, &accepted);
  TRY(uv_pipe_getpeername(&client, name, &(size_t){sizeof name}));
  EXPECT_STR(name, "socket");
  TRY(start_reading(&accepted, &inbox));
  send_text(&client);
  await_text_and_end();
  CLOSE(&server, NULL);
  UNHARMED(EXPECT(access("socket", F_OK) != 0 || fault_has_harmed()));
}

SCENARIO(long_pipe_names) {
  static uv_pipe_t server, client;
  static uv_connect_t connect;
  char path[256];
  int split = snprintf(path, sizeof path, "%0200d", 0);
  EXPECT_OK(mkdir(path, 0700));
  (void)snprintf(path + split, sizeof path - (size_t)split, "/socket");
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  allow_error(UV_EACCES); /* what binding gives for a missing folder */
  faults_begin();
  TRY(uv_pipe_bind(&server, path));
  start_listening(&server);
  uv_pipe_connect(&connect, &client, path, on_connect);
  REQUEST(&connect, 0);
  await_requests();
}

static void open_ends(uv_loop_t *loop, uv_pipe_t pipes[2], const int ends[2], int ipc) {
  own_descriptor(ends[0]);
  own_descriptor(ends[1]);
  for (int i = 0; i < 2; i++) {
    EXPECT_OK(uv_pipe_init(loop, &pipes[i], ipc));
    TRY(uv_pipe_open(&pipes[i], ends[i]));
    give_descriptor(ends[i]);
  }
}

SCENARIO(plain_pipes) {
  static uv_pipe_t pipes[2];
  static uv_write_t writes[2];
  uv_buf_t parts[] = {text_part(0, 30), text_part(30, 60), text_part(60, TEXT_SIZE)};
  uv_file ends[2];
  faults_begin();
  TRY(uv_pipe(ends, 0, 0));
  open_ends(loop, pipes, ends, 0);
  TRY(start_reading(&pipes[0], &inbox));
  TRY(REQUEST(&writes[0], uv_write(&writes[0], STREAM_OF(&pipes[1]), parts, 2, on_write)));
  await_requests();
  TRY(uv_stream_set_blocking(STREAM_OF(&pipes[1]), 1));
  UNHARMED(EXPECT_OK(fcntl(ends[1], F_SETFL, O_NONBLOCK))); /* as a process that shares it may */
  inject_refusal(CALL_write, EAGAIN);
  TRY(REQUEST(&writes[1], uv_write(&writes[1], STREAM_OF(&pipes[1]), parts + 2, 1, on_write)));
  await_requests();
  CLOSE(&pipes[1], NULL);
  await_text_and_end();
}

SCENARIO(passed_handles) {
  static uv_pipe_t pipes[2];
  static uv_tcp_t sent_handle, received;
  static uv_write_t writes[2];
  uv_buf_t parts[] = {text_part(0, 40), text_part(40, TEXT_SIZE)};
  uv_os_sock_t ends[2];
  int port = tcp_listener(loop, &sent_handle, on_connection);
  EXPECT_OK(uv_tcp_init(loop, &received));
  faults_begin();
  TRY(uv_socketpair(SOCK_STREAM, 0, ends, UV_NONBLOCK_PIPE, 0));
  open_ends(loop, pipes, ends, 1);
  TRY(start_reading(&pipes[0], &inbox));
  for (int i = 0; i < 2; i++)
    TRY(REQUEST(&writes[i], uv_write2(&writes[i], STREAM_OF(&pipes[1]), &parts[i], 1,
                                      STREAM_OF(&sent_handle), on_write)));
  await_text(&inbox, TEXT_SIZE);
  EXPECT_EQ(uv_pipe_pending_count(&pipes[0]), 2);
  EXPECT(uv_pipe_pending_type(&pipes[0]) == UV_TCP || fault_has_harmed());
  MUST(uv_accept(STREAM_OF(&pipes[0]), STREAM_OF(&received)));
  UNHARMED(EXPECT_EQ(tcp_port(&received), port));
}

static void on_pumped(xuv_pump_t *pump, int status) {
  complete_request(pump, status, "a pump");
}

static void on_idle(uv_stream_t *stream) {
  FAIL("stream %p has been idle for an hour", (void *)stream);
}

SCENARIO(pumps) {
  static uv_pipe_t source[2], sink[2];
  static xuv_pump_t pump;
  pipe_pair(loop, &source[0], &source[1], 0);
  pipe_pair(loop, &sink[0], &sink[1], 0);
  send_text(&source[0]);
  await_requests();
  faults_begin();
  TRY(xuv_stream_set_idle_timeout(STREAM_OF(&source[1]), 3600000, on_idle));
  TRY(REQUEST(&pump, xuv_pump(&pump, STREAM_OF(&source[1]), STREAM_OF(&sink[0]), on_pumped)));
  TRY(start_reading(&sink[1], &inbox));
  await_text_and_end();
}

static void send_file(uv_loop_t *loop) {
  static uv_pipe_t pipes[2];
  static uv_write_t write;
  EXPECT(xuv_default_pool());
  pipe_pair(loop, &pipes[0], &pipes[1], 0);
  EXPECT_OK(start_reading(&pipes[1], &inbox));
  create_text_file("file");
  int file = own_descriptor(open("file", O_RDONLY));
  allow_error(UV_ENOMEM); /* for a lack of threads too */
  faults_begin();
  TRY(REQUEST(&write, xuv_write_file(&write, STREAM_OF(&pipes[0]), file, 0, TEXT_SIZE, on_write)));
  await_text(&inbox, TEXT_SIZE);
}

SCENARIO(files_sent_from_the_cache) {
  uv_fs_t status; /* by which the pool learns that the mount is local */
  EXPECT_OK(uv_fs_stat(loop, &status, ".", uv_fs_req_cleanup));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  send_file(loop);
}

SCENARIO(files_sent_by_the_pool) {
  inject_refusal(CALL_cachestat, ENOSYS);
  inject_refusal(CALL_preadv2, ENOSYS);
  send_file(loop);
}

/* Datagrams */

static void on_sent(uv_udp_send_t *request, int status) {
  complete_request(request, status, "a send");
}

static void lend_chunks(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  static char chunks[4 << 16];
  (void)handle, (void)suggested;
  *buffer = uv_buf_init(chunks, sizeof chunks);
}

static void on_datagram(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *sender, unsigned flags) {
  (void)udp, (void)flags;
  if (observe(size, "a receive") && sender) {
    EXPECT_EQ(size, 16);
    memcpy(inbox.bytes + inbox.size, buffer->base, 16);
    inbox.size += 16;
  }
}

static void send_datagrams(uv_loop_t *loop, unsigned flags) {
  static uv_udp_t receiver, sender;
  static uv_udp_send_t sends[5];
  union address name;
  inbox = (struct inbox){0};
  faults_begin();
  TRY(uv_udp_init_ex(loop, &receiver, AF_INET | flags));
  TRY(uv_udp_bind(&receiver, loopback(0), UV_UDP_LINUX_RECVERR));
  TRY(uv_udp_getsockname(&receiver, &name.any, &(int){sizeof name}));
  TRY(uv_udp_recv_start(&receiver, lend_chunks, on_datagram));
  EXPECT_OK(uv_udp_init(loop, &sender));
  TRY(uv_udp_connect(&sender, &name.any));
  TRY(uv_udp_set_ttl(&sender, 1));
  uv_buf_t parts[16] = {text_part(0, 16)};
  int sent;
  while ((sent = uv_udp_try_send(&sender, parts, 1, NULL)) == UV_EAGAIN)
    continue;
  MUST(sent);
  for (size_t i = 0; i < COUNT_OF(sends); i++) {
    for (size_t j = 0; j < COUNT_OF(parts); j++)
      parts[j] = text_part(16 + 16 * i + j, 17 + 16 * i + j);
    TRY(REQUEST(&sends[i], uv_udp_send(&sends[i], &sender, parts, 16, NULL, on_sent)));
  }
  await_text(&inbox, TEXT_SIZE);
  TRY(uv_udp_connect(&sender, NULL));
}

SCENARIO(datagrams) {
  send_datagrams(loop, 0);
}

SCENARIO(batched_datagrams) {
  send_datagrams(loop, UV_UDP_RECVMMSG);
}

/* Names */

static void allow_resolver_errors(void) {
  static const int errors[] = {UV_EAI_AGAIN,  UV_EAI_FAIL,     UV_EAI_MEMORY,
                               UV_EAI_NONAME, UV_EAI_OVERFLOW, UV_EMFILE};
  for (size_t i = 0; i < COUNT_OF(errors); i++)
    allow_error(errors[i]);
  EXPECT(xuv_default_pool());
}

static void on_addresses(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses) {
  complete_request(request, status, "a lookup");
  EXPECT((status == 0) == (addresses != NULL));
  uv_freeaddrinfo(addresses);
}

static void on_names(uv_getnameinfo_t *request, int status, const char *host, const char *service) {
  complete_request(request, status, "a reverse lookup");
  EXPECT_STR(host, status ? NULL : "127.0.0.1");
  EXPECT_STR(service, status ? NULL : "80");
}

SCENARIO(lookups) {
  static uv_getaddrinfo_t forward;
  static uv_getnameinfo_t reverse;
  const struct addrinfo hints = {.ai_family = AF_INET};
  allow_resolver_errors();
  faults_begin();
  TRY(uv_getaddrinfo(loop, &forward, NULL, "localhost", "80", &hints));
  uv_freeaddrinfo(forward.addrinfo);
  TRY(REQUEST(&forward, uv_getaddrinfo(loop, &forward, on_addresses, "localhost", NULL, &hints)));
  TRY(REQUEST(&reverse, uv_getnameinfo(loop, &reverse, on_names, loopback(80),
                                       NI_NUMERICHOST | NI_NUMERICSERV)));
}

/* By number, since a "localhost" that has no IPv6 address may be asked of a name server. */
SCENARIO(connects_by_name) {
  static uv_tcp_t server, client, accepted;
  static uv_connect_t connect;
  char port[8];
  has_client = false;
  (void)snprintf(port, sizeof port, "%d", tcp_listener(loop, &server, on_connection));
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_init(loop, &accepted));
  allow_resolver_errors();
  faults_begin();
  TRY(REQUEST(&connect, xuv_tcp_connect_name(&connect, &client, "127.0.0.1", port, on_connect)));
  MUST(xuv_connect_set_timeout(&connect, 3600000));
  accept_client(&server, &accepted);
}
