/* Binding where IPV6_V6ONLY cannot be turned off, as on OpenBSD. */
#include "network.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refusals;

/* Takes the place of the C library's. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int setsockopt(int fd, int level, int name, const void *value, socklen_t size) {
  if (level != IPPROTO_IPV6 || name != IPV6_V6ONLY || *(const int *)value)
    return (int)syscall(SYS_setsockopt, fd, level, name, value, size);
  refusals++;
  errno = EINVAL;
  return -1;
}

TEST(an_ipv6_address_is_bound_all_the_same) {
  uv_tcp_t server;
  SKIP_IF(!has_ipv6(), "no IPv6 on loopback");
  EXPECT_OK(uv_tcp_init(loop, &server));
  EXPECT_OK(uv_tcp_bind(&server, loopback6(0), 0));
  EXPECT_GT(refusals, 0);
  EXPECT_GT(tcp_port(&server), 0);
  close_all(loop);
}
