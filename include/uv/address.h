/* IP addresses as text, and the machine's network interfaces. */
#ifndef UV_ADDRESS_H
#define UV_ADDRESS_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Room for any interface name and its NUL. */
#if defined(IF_NAMESIZE)
#  define UV_IF_NAMESIZE (IF_NAMESIZE + 1)
#else
#  define UV_IF_NAMESIZE 17
#endif

/** One address of one interface. The unions' family field says which member holds. */
struct uv_interface_address_s {
  char *name;
  char phys_addr[6]; /**< The hardware address, or zeros. */
  int is_internal;   /**< Whether it is a loopback interface. */
  union {
    struct sockaddr_in address4;
    struct sockaddr_in6 address6;
  } address;
  union {
    struct sockaddr_in netmask4;
    struct sockaddr_in6 netmask6;
  } netmask;
  UV__INTERFACE_EXTRA
};

/** Makes a socket address from dotted decimal and a port, which must fit in 16 bits.
 *  @return 0 or UV_EINVAL. */
UV_EXTERN int uv_ip4_addr(const char *ip, int port, struct sockaddr_in *addr);

/** Makes a socket address from IPv6 text and a port. A `%zone` suffix sets the scope: an
 *  interface's name on Unix, its number on Windows.
 *  @return 0, UV_EINVAL, or a shortage such as UV_EMFILE that kept the zone from being found. */
UV_EXTERN int uv_ip6_addr(const char *ip, int port, struct sockaddr_in6 *addr);

/** Writes the address, without its port, as text.
 *  @return 0, or UV_ENOSPC if it does not fit. */
UV_EXTERN int uv_ip4_name(const struct sockaddr_in *src, char *dst, size_t size);

/** Like uv_ip4_name(), for IPv6. The zone is left out. */
UV_EXTERN int uv_ip6_name(const struct sockaddr_in6 *src, char *dst, size_t size);

/** Like uv_ip4_name(), for either family. UV_EAFNOSUPPORT for any other. */
UV_EXTERN int uv_ip_name(const struct sockaddr *src, char *dst, size_t size);

/** Parses text into 4 (AF_INET) or 16 (AF_INET6) bytes in network order, ignoring an IPv6 zone.
 *  @return 0, or with `dst` untouched UV_EINVAL or UV_EAFNOSUPPORT. */
UV_EXTERN int uv_inet_pton(int af, const char *src, void *dst);

/** The reverse of uv_inet_pton().
 *  @return 0, or with `dst` untouched UV_ENOSPC or UV_EAFNOSUPPORT. */
UV_EXTERN int uv_inet_ntop(int af, const void *src, char *dst, size_t size);

/** Lists the addresses of the interfaces that are up. Release the list with
 *  uv_free_interface_addresses().
 *  @return 0 or an error. */
UV_EXTERN int uv_interface_addresses(uv_interface_address_t **addresses, int *count);

/** Releases a list from uv_interface_addresses(). */
UV_EXTERN void uv_free_interface_addresses(uv_interface_address_t *addresses, int count);

/** Copies out the name of an interface.
 *  @return 0, UV_ENOBUFS with the room needed in `*size`, or another error. */
UV_EXTERN int uv_if_indextoname(unsigned int ifindex, char *buffer, size_t *size);

/** Like uv_if_indextoname(), but gives what follows `%` in a scoped IPv6 address. */
UV_EXTERN int uv_if_indextoiid(unsigned int ifindex, char *buffer, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
