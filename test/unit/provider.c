/* A loop's TCP and UDP sockets come from its provider, and their bytes go through its operations.
 */
#include "io/provider.h"
#include "io/stream.h"

#include "network.h"

static struct provider provider;
static struct stream_operations operations;
static const struct stream_operations *system_operations;
static int sockets_made, datagrams_sent;
static size_t bytes_read;

static int create(int family, int type, uv_os_sock_t *created) {
  sockets_made++;
  return provider_of_system()->create(family, type, created);
}

static int send_datagrams(uv_os_sock_t socket, const struct datagram *datagrams, unsigned count) {
  datagrams_sent += (int)count;
  return provider_of_system()->send(socket, datagrams, count);
}

static ssize_t read_counting(uv_stream_t *stream, const uv_buf_t *buffer) {
  ssize_t size = system_operations->read(stream, buffer);
  bytes_read += size > 0 ? (size_t)size : 0;
  return size;
}

static void init_stream(uv_stream_t *stream) {
  provider_of_system()->init_stream(stream);
  system_operations = stream_of(stream)->operations;
  operations = *system_operations;
  operations.read = read_counting;
  stream_of(stream)->operations = &operations;
}

TEST(it_serves_tcp_and_udp_but_no_pipe) {
  uv_tcp_t tcp[2];
  uv_pipe_t pipes[2];
  uv_udp_t udp;
  provider = *provider_of_system();
  provider.create = create;
  provider.send = send_datagrams;
  provider.init_stream = init_stream;
  loop_of(loop)->provider = &provider;

  pipe_pair(loop, &pipes[0], &pipes[1], 0);
  EXPECT(sockets_made == 0 && !system_operations);
  tcp_pair(loop, &tcp[0], &tcp[1]);
  EXPECT_EQ(uv_try_write(STREAM_OF(&tcp[0]), text_buffer("abc"), 1), 3);
  EXPECT_OK(uv_read_start(STREAM_OF(&tcp[1]), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:abc");
  EXPECT_EQ(uv_udp_try_send(&udp, text_buffer("x"), 1, loopback(udp_bound(loop, &udp))), 1);
  EXPECT(sockets_made == 3 && bytes_read == 3 && datagrams_sent == 1);
  close_all(loop);
}
