/* Sockets that behave as Windows' do, and not as Wine's. */
#include "imports_win.h"
#include "network.h"

#include <xuv.h>

static int errors_to_come;

/* An ICMP message about an earlier send fails the next receive. */
REPLACEMENT(int, recvfrom, SOCKET socket, char *bytes, int size, int flags, struct sockaddr *from,
            int *from_size) {
  if (errors_to_come == 0)
    return real_recvfrom(socket, bytes, size, flags, from, from_size);
  WSASetLastError(--errors_to_come ? WSAECONNRESET : WSAENETRESET);
  return SOCKET_ERROR;
}

TEST(a_connected_datagram_socket_hears_nothing_of_a_closed_port) {
  uv_udp_t udp, peer;
  int port = udp_bound(loop, &udp);
  EXPECT_OK(uv_udp_connect(&udp, loopback(udp_bound(loop, &peer))));
  REPLACE(recvfrom);
  errors_to_come = 2;
  EXPECT_OK(uv_udp_recv_start(&udp, lend_buffer, note_receive));
  EXPECT_EQ(uv_udp_try_send(&peer, text_buffer("text"), 1, loopback(port)), 4);
  AWAIT_NOTES(loop, "receive:text");
  close_all(loop);
}

/* No name server is in reach, and none is asked. */
REPLACEMENT(int, GetNameInfoW, const struct sockaddr *address, socklen_t size, WCHAR *host,
            DWORD host_size, WCHAR *service, DWORD service_size, int flags) {
  if (!(flags & NI_NUMERICHOST))
    return WSATRY_AGAIN;
  return real_GetNameInfoW(address, size, host, host_size, service, service_size, flags);
}

TEST(with_no_name_server_an_address_is_named_by_its_number) {
  uv_getnameinfo_t request;
  REPLACE(GetNameInfoW);
  EXPECT_OK(uv_getnameinfo(loop, &request, NULL, loopback6(80), 0));
  EXPECT_STR(request.host, "::1");
  EXPECT_ERROR(uv_getnameinfo(loop, &request, NULL, loopback6(80), NI_NAMEREQD), UV_EAI_AGAIN);
}

static uv_tcp_t client, accepted;
static uv_write_t writing;
static bool is_to_be_reset;

/* Closing cancels an overlapped send that waits, and that resets the connection. */
REPLACEMENT(int, WSASend, SOCKET socket, WSABUF *buffers, DWORD count, DWORD *size, DWORD flags,
            OVERLAPPED *overlapped, void *routine) {
  int result = real_WSASend(socket, buffers, count, size, flags, overlapped, routine);
  is_to_be_reset = result != 0 && WSAGetLastError() == WSA_IO_PENDING;
  return result;
}

static void note_end(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  if (size < 0)
    note_read(stream, size, buffer);
}

TEST(closing_with_a_write_in_flight_ends_the_stream_and_does_not_reset_it) {
  tcp_pair(loop, &client, &accepted);
  REPLACE(WSASend);
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), bulk_buffer(), 1, note_write));
  settle(loop);
  CLOSE(&client, note_close);
  AWAIT_NOTES(loop, "write:ECANCELED close");
  EXPECT(!is_to_be_reset);
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_end));
  AWAIT_NOTES(loop, "read:EOF");
  close_all(loop);
}

static LONG next_failure;

REPLACEMENT(BOOL, GetQueuedCompletionStatusEx, HANDLE port, OVERLAPPED_ENTRY *entries, ULONG room,
            ULONG *count, DWORD ms, BOOL alertable) {
  BOOL found = real_GetQueuedCompletionStatusEx(port, entries, room, count, ms, alertable);
  for (ULONG i = 0; found && i < *count; i++)
    if (entries[i].lpOverlapped)
      entries[i].lpOverlapped->Internal = (ULONG)next_failure;
  return found;
}

/* The socket is never accepted, so the connect is the only operation. */
static void expect_connect_to_give(LONG status, const char *expected) {
  static uv_connect_t connecting;
  union address name;
  SOCKET server = socket(AF_INET, SOCK_STREAM, 0);
  EXPECT(bind(server, loopback(0), sizeof name.ip4) == 0 && listen(server, 1) == 0);
  EXPECT_OK(getsockname(server, &name.any, &(int){sizeof name}));
  next_failure = status;
  EXPECT_OK(uv_tcp_init(test_loop(), &client));
  EXPECT_OK(uv_tcp_connect(&connecting, &client, &name.any, note_connect));
  AWAIT_NOTES(test_loop(), expected);
  close_all(test_loop());
  close_socket(server);
}

TEST(a_failed_connect_gives_the_error_that_winsock_would) {
  REPLACE(GetQueuedCompletionStatusEx);
  expect_connect_to_give((LONG)0xC0000022 /* STATUS_ACCESS_DENIED */, "connect:EACCES");
  expect_connect_to_give((LONG)0xC0000043 /* STATUS_SHARING_VIOLATION */, "connect:EADDRINUSE");
  expect_connect_to_give((LONG)0xC00000B5 /* STATUS_IO_TIMEOUT */, "connect:ETIMEDOUT");
}

static uint64_t bytes_out;

/* SIO_TCP_INFO, whose answer has the count of bytes sent at this offset. */
REPLACEMENT(int, WSAIoctl, SOCKET socket, DWORD code, void *in, DWORD in_size, char *out,
            DWORD out_size, DWORD *size, void *overlapped, void *routine) {
  if (code != _WSAIORW(IOC_VENDOR, 39))
    return real_WSAIoctl(socket, code, in, in_size, out, out_size, size, overlapped, routine);
  EXPECT_EQ(out_size, 88);
  memset(out, 0, out_size);
  memcpy(out + 48, &bytes_out, sizeof bytes_out);
  return 0;
}

static void note_idle_stream(uv_stream_t *stream) {
  note_event(stream->data, "idle");
}

TEST(bytes_that_leave_while_a_write_waits_are_traffic) {
  tcp_pair(loop, &client, &accepted);
  REPLACE(WSAIoctl);
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), bulk_buffer(), 1, NULL));
  run_for(loop, 100);
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_MANUAL));
  EXPECT_OK(xuv_stream_set_idle_timeout(STREAM_OF(&client), 200, note_idle_stream));
  for (int step = 0; step < 20 && !notes()[0]; step++) {
    bytes_out += step < 10;
    EXPECT_OK(xuv_clock_advance(loop, 50000000));
    settle(loop);
    EXPECT(step >= 10 || !notes()[0]);
  }
  EXPECT_NOTES("idle");
  close_all(loop);
}
