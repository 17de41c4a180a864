/* IP addresses to and from text: dotted decimal, and IPv6 as read by RFC 4291 and written by
 * RFC 5952. The system's own functions differ in what they accept, so none is used. */
#include "base/address.h"

enum {
  IP4_BYTES = 4,
  IP6_BYTES = 16,
  IP6_GROUPS = 8,
  TEXT_SIZE = sizeof "ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255"
};

unsigned address_size(const struct sockaddr *address) {
  switch (address->sa_family) {
  case AF_INET: return sizeof(struct sockaddr_in);
  case AF_INET6: return sizeof(struct sockaddr_in6);
  default: return 0;
  }
}

static unsigned digit_value(char digit) {
  if (digit >= '0' && digit <= '9')
    return (unsigned)(digit - '0');
  if (digit >= 'a' && digit <= 'f')
    return (unsigned)(digit - 'a') + 10;
  if (digit >= 'A' && digit <= 'F')
    return (unsigned)(digit - 'A') + 10;
  return 16;
}

/* Reads at most four digits. Returns how many there were. */
static size_t read_number(const char *text, unsigned base, unsigned *value) {
  size_t count = 0;
  for (*value = 0; count < 4 && digit_value(text[count]) < base; count++)
    *value = *value * base + digit_value(text[count]);
  return count;
}

/* Returns where the address ends, or NULL if `text` does not start with one. */
static const char *read_ip4(const char *text, uint8_t bytes[IP4_BYTES]) {
  for (int i = 0; i < IP4_BYTES; i++) {
    if (i > 0 && *text++ != '.')
      return NULL;
    unsigned value;
    size_t digits = read_number(text, 10, &value);
    /* Other parsers take a leading zero for octal, so it is ambiguous. */
    if (digits == 0 || value > 255 || (digits > 1 && *text == '0'))
      return NULL;
    bytes[i] = (uint8_t)value;
    text += digits;
  }
  return text;
}

/* Reads all of [text, end) as groups joined by single colons; the last may be an IPv4 address if
 * the whole address ends there. Returns the number of bytes, or -1. */
static int read_groups(const char *text, const char *end, uint8_t bytes[IP6_BYTES]) {
  int count = 0;
  while (text != end) {
    if (count == IP6_BYTES || (count > 0 && *text++ != ':'))
      return -1;
    if (*end != ':' && count + IP4_BYTES <= IP6_BYTES && read_ip4(text, bytes + count) == end)
      return count + IP4_BYTES;
    unsigned value;
    size_t digits = read_number(text, 16, &value);
    if (digits == 0)
      return -1;
    bytes[count++] = (uint8_t)(value >> 8);
    bytes[count++] = (uint8_t)value;
    text += digits;
  }
  return count;
}

static bool parse_ip6(const char *text, uint8_t bytes[IP6_BYTES]) {
  const char *end = text + strcspn(text, "%");
  const char *gap = strstr(text, "::");
  if (!gap || gap > end)
    return read_groups(text, end, bytes) == IP6_BYTES;

  uint8_t tail[IP6_BYTES];
  int before = read_groups(text, gap, bytes);
  int after = read_groups(gap + 2, end, tail);
  if (before < 0 || after < 0 || before + after >= IP6_BYTES)
    return false;
  memset(bytes + before, 0, (size_t)(IP6_BYTES - before));
  memcpy(bytes + IP6_BYTES - after, tail, (size_t)after);
  return true;
}

int uv_inet_pton(int af, const char *src, void *dst) {
  if (!src || !dst)
    return UV_EINVAL;
  uint8_t bytes[IP6_BYTES];
  if (af == AF_INET) {
    const char *end = read_ip4(src, bytes);
    if (!end || *end != '\0')
      return UV_EINVAL;
  } else if (af != AF_INET6) {
    return UV_EAFNOSUPPORT;
  } else if (!parse_ip6(src, bytes)) {
    return UV_EINVAL;
  }
  memcpy(dst, bytes, af == AF_INET ? IP4_BYTES : IP6_BYTES);
  return 0;
}

/* Each write_* function returns where its text ends. */
static char *write_number(char *out, unsigned value, unsigned base) {
  unsigned place = 1;
  while (place * base <= value)
    place *= base;
  for (; place > 0; place /= base)
    *out++ = "0123456789abcdef"[value / place % base];
  return out;
}

static char *write_ip4(char *out, const uint8_t bytes[IP4_BYTES]) {
  for (int i = 0; i < IP4_BYTES; i++) {
    if (i > 0)
      *out++ = '.';
    out = write_number(out, bytes[i], 10);
  }
  return out;
}

static char *write_groups(char *out, const unsigned *groups, int count) {
  for (int i = 0; i < count; i++) {
    if (i > 0)
      *out++ = ':';
    out = write_number(out, groups[i], 16);
  }
  return out;
}

static char *write_ip6(char *out, const uint8_t bytes[IP6_BYTES]) {
  unsigned groups[IP6_GROUPS];
  int gap_start = 0; /* of the first of the longest runs of zeros */
  int gap_length = 0;
  for (int i = 0, run = 0; i < IP6_GROUPS; i++) {
    const uint8_t *pair = &bytes[(size_t)i * 2];
    groups[i] = (unsigned)pair[0] << 8 | pair[1];
    run = groups[i] == 0 ? run + 1 : 0;
    if (run > gap_length) {
      gap_start = i + 1 - run;
      gap_length = run;
    }
  }
  if (gap_length < 2)
    return write_groups(out, groups, IP6_GROUPS);

  out = write_groups(out, groups, gap_start);
  *out++ = ':';
  *out++ = ':';
  int rest = gap_start + gap_length;
  bool maps_ip4 = gap_start == 0 && rest == 5 && groups[5] == 0xffff;
  if (maps_ip4) {
    out = write_groups(out, &groups[5], 1);
    *out++ = ':';
  }
  if (maps_ip4 || (gap_start == 0 && rest == 6))
    return write_ip4(out, bytes + IP6_BYTES - IP4_BYTES);
  return write_groups(out, groups + rest, IP6_GROUPS - rest);
}

int uv_inet_ntop(int af, const void *src, char *dst, size_t size) {
  if (af != AF_INET && af != AF_INET6)
    return UV_EAFNOSUPPORT;
  char text[TEXT_SIZE];
  char *end = af == AF_INET ? write_ip4(text, src) : write_ip6(text, src);
  *end++ = '\0';
  if ((size_t)(end - text) > size)
    return UV_ENOSPC;
  memcpy(dst, text, (size_t)(end - text));
  return 0;
}

int uv_ip4_name(const struct sockaddr_in *src, char *dst, size_t size) {
  return uv_inet_ntop(AF_INET, &src->sin_addr, dst, size);
}

int uv_ip6_name(const struct sockaddr_in6 *src, char *dst, size_t size) {
  return uv_inet_ntop(AF_INET6, &src->sin6_addr, dst, size);
}

int uv_ip_name(const struct sockaddr *src, char *dst, size_t size) {
  switch (src->sa_family) {
  case AF_INET: return uv_ip4_name((const void *)src, dst, size);
  case AF_INET6: return uv_ip6_name((const void *)src, dst, size);
  default: return UV_EAFNOSUPPORT;
  }
}
