/* Sockets that behave as Windows' do, and not as Wine's. */
#include "imports_win.h"
#include "network.h"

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
