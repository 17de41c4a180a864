/* Finding which families the hosts file has for a name. A resolver that is asked for one family
 * goes on to DNS if the file has only the other, and no flag stops it. */
#include "work/hosts_file.h"

#include "seam/os_fs.h"
#include "seam/resolver.h"

enum {
  LISTED_IP4 = 1,
  LISTED_IP6 = 2
};

struct scan {
  char *name;
  unsigned wanted, listed;
  enum {
    AT_ADDRESS,
    AT_NAMES,
    AT_COMMENT
  } place;
  unsigned line_families;
  size_t length;
  char word[LONGEST_HOST_NAME + 2]; /* one that is cut short is still longer than any name */
};

static unsigned families_of(const char *address) {
  static const uint8_t mapped[12] = {[10] = 0xff, 0xff};
  uint8_t bytes[16];
  if (uv_inet_pton(AF_INET6, address, bytes) == 0)
    return memcmp(bytes, mapped, sizeof mapped) == 0 ? LISTED_IP4 | LISTED_IP6 : LISTED_IP6;
  return uv_inet_pton(AF_INET, address, bytes) == 0 ? LISTED_IP4 : 0;
}

static int lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool is_same_name(const char *one, const char *other) {
  while (*one && lower_case(*one) == lower_case(*other))
    one++, other++;
  return !*one && !*other;
}

static void end_word(struct scan *scan) {
  if (scan->length == 0)
    return;
  scan->word[scan->length] = '\0';
  scan->length = 0;
  if (scan->place == AT_ADDRESS) {
    scan->line_families = families_of(scan->word);
  } else if (is_same_name(scan->word, scan->name)) {
    scan->listed |= scan->line_families;
    if (scan->line_families & scan->wanted)
      memcpy(scan->name, scan->word, strlen(scan->name));
  }
  scan->place = AT_NAMES;
}

static void scan_byte(struct scan *scan, char byte) {
  if (byte == '#' || (unsigned char)byte <= ' ')
    end_word(scan);
  else if (scan->place != AT_COMMENT && scan->length < sizeof scan->word - 1)
    scan->word[scan->length++] = byte;
  if (byte == '#' || byte == '\n')
    scan->place = byte == '#' ? AT_COMMENT : AT_ADDRESS;
}

bool hosts_file_rules_out(char *name, int family) {
  uv_file file = resolver_open_hosts_file();
  if (file < 0)
    return false;
  struct scan scan = {.name = name, .wanted = family == AF_INET ? LISTED_IP4 : LISTED_IP6};
  char block[4096];
  uv_buf_t buffer = uv_buf_init(block, sizeof block);
  ssize_t size;
  while ((size = os_fs_read(file, &buffer, 1, -1)) > 0)
    for (ssize_t i = 0; i < size; i++)
      scan_byte(&scan, block[i]);
  end_word(&scan);
  os_fs_close(file);
  return size == 0 && scan.listed && !(scan.listed & scan.wanted);
}
