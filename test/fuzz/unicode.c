/* Any UTF-16 survives a trip through WTF-8; bytes convert exactly if they are well formed; and no
 * buffer is overrun, whatever its size. */
#include <uv.h>

#include "fuzz.h"

/* Unicode's table of well-formed byte sequences, with the surrogates let in. */
static bool is_well_formed(const uint8_t *text) {
  while (*text) {
    uint8_t lead = *text++;
    if (lead < 0x80)
      continue;
    if (lead < 0xC2 || lead > 0xF4 || (lead == 0xE0 && *text < 0xA0) ||
        (lead == 0xF0 && *text < 0x90) || (lead == 0xF4 && *text > 0x8F))
      return false;
    for (int rest = 1 + (lead >= 0xE0) + (lead >= 0xF0); rest > 0; rest--, text++)
      if (*text < 0x80 || *text > 0xBF)
        return false;
  }
  return true;
}

static void check_utf16(const uint16_t *units, size_t room) {
  char *text = NULL;
  size_t length;
  REQUIRE(uv_utf16_to_wtf8(units, -1, &text, &length) == 0);
  REQUIRE(length == strlen(text) && length == uv_utf16_length_as_wtf8(units, -1));

  ssize_t count = uv_wtf8_length_as_utf16(text);
  REQUIRE(count > 0);
  uint16_t *back = fuzz_allocate((size_t)count * sizeof *back);
  uv_wtf8_to_utf16(text, back, (size_t)count);
  REQUIRE(memcmp(back, units, (size_t)count * sizeof *back) == 0);

  char *part = fuzz_allocate(room + 1);
  size_t needed = room;
  REQUIRE(uv_utf16_to_wtf8(units, count - 1, &part, &needed) == (room < length ? UV_ENOBUFS : 0));
  REQUIRE(needed == length && strncmp(part, text, room) == 0);
  free(part);
  free(back);
  free(text);
}

static void check_bytes(const char *text, size_t room) {
  ssize_t count = uv_wtf8_length_as_utf16(text);
  REQUIRE((count > 0) == is_well_formed((const uint8_t *)text));
  uint16_t *units = fuzz_allocate((room + 1) * sizeof *units);
  memset(units, 0xFF, (room + 1) * sizeof *units);
  uv_wtf8_to_utf16(text, units, room + 1);
  check_utf16(units, room);
  free(units);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0)
    return 0;
  size_t room = data[0];
  char *text = fuzz_string(data + 1, size - 1);
  check_bytes(text, room);
  free(text);

  uint16_t *units = memcpy(fuzz_allocate(size + 3), data, size);
  check_utf16(units, room);
  free(units);
  return 0;
}
