/* Addresses in one form for both families and all platforms: IPv4 is mapped into IPv6. */
#ifndef XUV_SIM_ENDPOINT_H
#define XUV_SIM_ENDPOINT_H

#include "seam/socket.h"

struct ip {
  uint8_t bytes[16];
};

struct endpoint {
  struct ip ip;
  uint16_t port;
};

enum {
  IP4_OFFSET = 12,
  IP_TEXT_SIZE = 64
};

static inline struct ip ip4_make(uint8_t a, uint8_t b, uint8_t c, uint8_t d) {
  return (struct ip){{[10] = 0xff, 0xff, a, b, c, d}};
}

static inline bool ip_equals(const struct ip *a, const struct ip *b) {
  return memcmp(a, b, sizeof *a) == 0;
}

static inline bool endpoint_equals(const struct endpoint *a, const struct endpoint *b) {
  return a->port == b->port && ip_equals(&a->ip, &b->ip);
}

static inline bool ip_is_4(const struct ip *ip) {
  struct ip any = ip4_make(0, 0, 0, 0);
  return memcmp(ip, &any, IP4_OFFSET) == 0;
}

static inline int ip_family(const struct ip *ip) {
  return ip_is_4(ip) ? AF_INET : AF_INET6;
}

static inline struct ip ip_any(int family) {
  return family == AF_INET ? ip4_make(0, 0, 0, 0) : (struct ip){{0}};
}

static inline struct ip ip_loopback(int family) {
  return family == AF_INET ? ip4_make(127, 0, 0, 1) : (struct ip){{[15] = 1}};
}

static inline bool ip_is_any(const struct ip *ip) {
  struct ip any = ip_any(ip_family(ip));
  return ip_equals(ip, &any);
}

static inline bool ip_is_loopback(const struct ip *ip) {
  struct ip loopback = ip_loopback(AF_INET6);
  return ip_is_4(ip) ? ip->bytes[IP4_OFFSET] == 127 : ip_equals(ip, &loopback);
}

static inline bool ip_is_multicast(const struct ip *ip) {
  return ip_is_4(ip) ? ip->bytes[IP4_OFFSET] >> 4 == 0xe : ip->bytes[0] == 0xff;
}

static inline bool ip_is_broadcast(const struct ip *ip) {
  struct ip all = ip4_make(255, 255, 255, 255);
  return ip_equals(ip, &all);
}

static inline bool ip_is_group(const struct ip *ip) {
  return ip_is_multicast(ip) || ip_is_broadcast(ip);
}

/* Whether `text` is an address of `family`. */
bool ip_parse(const char *text, int family, struct ip *ip);
void ip_format(const struct ip *ip, char text[IP_TEXT_SIZE]);

/* False if `address` is neither IPv4 nor IPv6. */
bool endpoint_read(const struct sockaddr *address, struct endpoint *endpoint);

/* Gives the size of what it wrote. */
unsigned endpoint_write(const struct endpoint *endpoint, int family, union socket_address *address);

#endif
