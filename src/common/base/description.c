/* Building the words of a description. */
#include "base/description.h"

#include <stdarg.h>

void description_add(struct description *description, const char *format, ...) {
  size_t used = strlen(description->detail);
  if (used > 0 && used < DETAIL_SIZE - 1)
    description->detail[used++] = ' ';
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(description->detail + used, DETAIL_SIZE - used, format, arguments);
  va_end(arguments);
  if (length < 0 || (size_t)length >= DETAIL_SIZE - used)
    memcpy(description->detail + DETAIL_SIZE - sizeof "...", "...", sizeof "...");
}

void description_add_address(struct description *description, const char *label,
                             const void *address) {
  const struct sockaddr_in *ipv4 = address; /* its port is where IPv6's is */
  const unsigned char *port = (const unsigned char *)&ipv4->sin_port;
  char host[64];
  if (uv_ip_name(address, host, sizeof host) == 0)
    description_add(description, ipv4->sin_family == AF_INET ? "%s%s:%d" : "%s[%s]:%d", label, host,
                    port[0] << 8 | port[1]);
}
