/* A pump on a network that goes away for a while. */
#include <net/if.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>

#include "namespaces.h"
#include "stream_kinds.h"

static void note_pump(xuv_pump_t *req, int status) {
  note_status(req->data, "pump", status);
}

static unsigned retransmissions(int fd) {
  struct tcp_info info;
  EXPECT_OK(getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}));
  return info.tcpi_retransmits;
}

/* A retransmission that finds no route leaves an error on the socket, but TCP goes on trying. */
TEST(an_error_that_tcp_may_recover_from_does_not_end_a_paused_pump) {
  uv_tcp_t client, inlet;
  xuv_stream_t outlet, server;
  xuv_pump_t pump = {0};
  uv_os_fd_t fd;
  enter_namespaces();
  tcp_pair(loop, &client, &inlet);
  EXPECT_OK(uv_fileno(HANDLE_OF(&inlet), &fd));
  EXPECT_OK(xuv_stream_pair(loop, &outlet, &server, 1));
  EXPECT_OK(xuv_pump(&pump, STREAM_OF(&inlet), STREAM_OF(&outlet), note_pump));
  EXPECT_EQ(uv_try_write(STREAM_OF(&client), text_buffer("too much"), 1), 8);
  RUN_UNTIL(loop, outlet.write_queue_size > 0);

  struct ifreq down = {.ifr_name = "lo"};
  struct ifreq no_address = {.ifr_name = "lo", .ifr_addr.sa_family = AF_INET};
  EXPECT_OK(ioctl(fd, SIOCSIFFLAGS, &down));
  EXPECT_EQ(uv_try_write(STREAM_OF(&inlet), text_buffer("lost"), 1), 4);
  EXPECT_OK(ioctl(fd, SIOCSIFADDR, &no_address));
  RUN_UNTIL(loop, notes()[0] || retransmissions(fd) >= 2);
  EXPECT_NOTES("");
  EXPECT(uv_is_readable(STREAM_OF(&inlet)));
  close_all(loop);
}
