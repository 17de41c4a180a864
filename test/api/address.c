/* IP addresses to and from text. */
#include "test.h"

static void expect_written_as(int family, const char *text, const char *expected) {
  unsigned char bytes[16];
  char written[64];
  EXPECT_OK(uv_inet_pton(family, text, bytes));
  size_t length = strlen(expected);
  strcpy(written, "kept");
  EXPECT_ERROR(uv_inet_ntop(family, bytes, written, length), UV_ENOSPC);
  EXPECT_STR(written, "kept");
  EXPECT_OK(uv_inet_ntop(family, bytes, written, length + 1));
  EXPECT_STR(written, expected);
}

static void expect_refused(int family, const char *const *texts) {
  for (; *texts; texts++) {
    char bytes[16] = "left as they are";
    if (uv_inet_pton(family, *texts, bytes) != UV_EINVAL)
      FAIL("\"%s\" was not refused", *texts);
    EXPECT_MEM(bytes, "left as they are", sizeof bytes);
  }
}

TEST_BARE(dotted_decimal_round_trips) {
  expect_written_as(AF_INET, "0.0.0.0", "0.0.0.0");
  expect_written_as(AF_INET, "1.10.100.9", "1.10.100.9");
  expect_written_as(AF_INET, "255.255.255.255", "255.255.255.255");
}

TEST_BARE(malformed_ip4_text_is_refused) {
  static const char *const texts[] = {
      "",         "1.2.3",     "1.2.3.4.",         "1.2.3.4.5", "1..2.3",    "256.1.1.1",
      "01.2.3.4", "00.0.0.0",  " 1.2.3.4",         "1.2.3.4 ",  "0x1.2.3.4", "1.2.3.a",
      "-1.2.3.4", "1.2.3.4%1", "1.2.3.4294967297", "::1",       NULL};
  expect_refused(AF_INET, texts);
}

TEST_BARE(ip6_is_written_in_its_shortest_form) {
  expect_written_as(AF_INET6, "0:0:0:0:0:0:0:0", "::");
  expect_written_as(AF_INET6, "::0001", "::1");
  expect_written_as(AF_INET6, "ABCD::", "abcd::");
  expect_written_as(AF_INET6, "1:0:0:2:0:0:0:3", "1:0:0:2::3");
  expect_written_as(AF_INET6, "1:0:0:2:3:0:0:4", "1::2:3:0:0:4");
  expect_written_as(AF_INET6, "1:2:3:4:5:6:7::", "1:2:3:4:5:6:7:0");
  expect_written_as(AF_INET6, "::2:3:4:5:6:7:8", "0:2:3:4:5:6:7:8");
}

TEST_BARE(only_mapped_and_compatible_addresses_end_in_dotted_decimal) {
  expect_written_as(AF_INET6, "::ffff:102:304", "::ffff:1.2.3.4");
  expect_written_as(AF_INET6, "::ffff:0:0", "::ffff:0.0.0.0");
  expect_written_as(AF_INET6, "::1.2.3.4", "::1.2.3.4");
  expect_written_as(AF_INET6, "::0.0.1.0", "::100");
  expect_written_as(AF_INET6, "1:2:3:4:5:6:1.2.3.4", "1:2:3:4:5:6:102:304");
}

TEST_BARE(malformed_ip6_text_is_refused) {
  static const char *const texts[] = {"",
                                      ":",
                                      ":1",
                                      "1:",
                                      ":::",
                                      "1:::2",
                                      "1::2:",
                                      ":1::2",
                                      "1::2::3",
                                      "00001::",
                                      "g::",
                                      "1:2:3:4:5:6:7",
                                      "1:2:3:4:5:6:7:8:9",
                                      "1:2:3:4::5:6:7:8",
                                      "1.2.3.4",
                                      "1.2.3.4::",
                                      "::1.2.3.4:5",
                                      "::01.2.3.4",
                                      "::1.2.3",
                                      "1:2:3:4:5:6:7:1.2.3.4",
                                      "[::1]",
                                      "%lo",
                                      "1%::",
                                      NULL};
  expect_refused(AF_INET6, texts);
}

TEST_BARE(other_families_and_missing_text_are_refused) {
  char bytes[16] = {0};
  char text[64];
  struct sockaddr address = {.sa_family = AF_UNSPEC};
  EXPECT_ERROR(uv_inet_pton(AF_UNSPEC, "1.2.3.4", bytes), UV_EAFNOSUPPORT);
  EXPECT_ERROR(uv_inet_ntop(AF_UNSPEC, bytes, text, sizeof text), UV_EAFNOSUPPORT);
  EXPECT_ERROR(uv_ip_name(&address, text, sizeof text), UV_EAFNOSUPPORT);
  EXPECT_ERROR(uv_inet_pton(AF_INET, NULL, bytes), UV_EINVAL);
  EXPECT_ERROR(uv_inet_pton(AF_INET, "1.2.3.4", NULL), UV_EINVAL);
}

TEST_BARE(an_ip4_socket_address_is_in_network_order) {
  struct sockaddr_in address;
  memset(&address, 0xff, sizeof address);
  EXPECT_OK(uv_ip4_addr("127.0.0.1", 0x1234, &address));
  EXPECT_EQ(address.sin_family, AF_INET);
  EXPECT_MEM(&address.sin_port, "\x12\x34", 2);
  EXPECT_MEM(&address.sin_addr, "\x7f\0\0\1", 4);
  EXPECT_EQ(address.sin_zero[7], 0);

  char text[16];
  EXPECT_OK(uv_ip4_name(&address, text, sizeof text));
  EXPECT_STR(text, "127.0.0.1");
  EXPECT_ERROR(uv_ip_name((struct sockaddr *)&address, text, 9), UV_ENOSPC);
  EXPECT_ERROR(uv_ip4_addr("localhost", 1, &address), UV_EINVAL);
}

TEST_BARE(an_ip6_socket_address_is_in_network_order) {
  struct sockaddr_in6 address;
  memset(&address, 0xff, sizeof address);
  EXPECT_OK(uv_ip6_addr("102::304", 0x1234, &address));
  EXPECT_EQ(address.sin6_family, AF_INET6);
  EXPECT_MEM(&address.sin6_port, "\x12\x34", 2);
  EXPECT_MEM(&address.sin6_addr, "\1\2\0\0\0\0\0\0\0\0\0\0\0\0\3\4", 16);
  EXPECT_EQ(address.sin6_flowinfo, 0);
  EXPECT_EQ(address.sin6_scope_id, 0);

  char text[16];
  EXPECT_OK(uv_ip_name((struct sockaddr *)&address, text, sizeof text));
  EXPECT_STR(text, "102::304");
  EXPECT_ERROR(uv_ip6_addr("127.0.0.1", 1, &address), UV_EINVAL);
}

static unsigned scope_of(const char *ip, const char *zone) {
  char text[128];
  struct sockaddr_in6 address;
  (void)snprintf(text, sizeof text, "%s%%%s", ip, zone);
  EXPECT_OK(uv_ip6_addr(text, 0, &address));
  EXPECT_OK(uv_ip6_name(&address, text, sizeof text));
  EXPECT(!strchr(text, '%'));
  return address.sin6_scope_id;
}

TEST_BARE(a_port_must_fit_in_16_bits) {
  struct sockaddr_in ip4;
  struct sockaddr_in6 ip6;
  EXPECT_OK(uv_ip4_addr("127.0.0.1", 65535, &ip4));
  EXPECT_OK(uv_ip6_addr("::1", INT16_MIN, &ip6));
  EXPECT_MEM(&ip6.sin6_port, "\x80\x00", 2);
  DIFFERS("port-range");
  EXPECT_ERROR(uv_ip4_addr("127.0.0.1", 65536, &ip4), UV_EINVAL);
  EXPECT_ERROR(uv_ip6_addr("::1", INT16_MIN - 1, &ip6), UV_EINVAL);
  EXPECT(ip4.sin_family == AF_UNSPEC && ip6.sin6_family == AF_UNSPEC);
}

TEST_BARE(a_zone_sets_the_scope) {
  char zone[UV_IF_NAMESIZE];
  size_t size = sizeof zone;
  EXPECT_OK(uv_if_indextoiid(1, zone, &size));
  EXPECT_EQ(scope_of("fe80::1", zone), 1);
  EXPECT_EQ(scope_of("fe80::1", "no-such-zone"), 0);
  EXPECT_EQ(scope_of("fe80::1", ""), 0);
  expect_written_as(AF_INET6, "fe80::1%ignored", "fe80::1");
}

TEST_BARE(a_long_address_with_a_zone_is_not_cut_short) {
  DIFFERS("long-scoped-address");
  struct sockaddr_in6 address;
  EXPECT_OK(uv_ip6_addr("fe80:0000:0000:0000:0000:0000:100.1.2.123%none", 0, &address));
  EXPECT_EQ(address.sin6_addr.s6_addr[15], 123);
}
