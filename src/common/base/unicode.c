/* Converting between WTF-8 and UTF-16. */
#include "base/unicode.h"

#include "base/memory.h"

enum {
  HIGH_SURROGATE = 0xD800,
  LOW_SURROGATE = 0xDC00,
  SURROGATE_BITS = 0x3FF,
  FIRST_PAIRED = 0x10000,
  LAST_CODE_POINT = 0x10FFFF
};

/* The shortest form is the only valid one: a longer one could hide a NUL or a slash. */
static size_t wtf8_size(uint32_t code_point) {
  return 1U + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= FIRST_PAIRED);
}

int32_t wtf8_decode(const char **text) {
  uint8_t lead = (uint8_t)(*(*text)++);
  if (lead < 0x80)
    return lead;
  if (lead < 0xC0 || lead >= 0xF8)
    return -1;
  size_t size = 2U + (lead >= 0xE0) + (lead >= 0xF0);
  uint32_t code_point = lead & (0x7FU >> size);
  for (size_t i = 1; i < size; i++, (*text)++) {
    if ((**text & 0xC0) != 0x80)
      return -1;
    code_point = code_point << 6 | (uint32_t)(**text & 0x3F);
  }
  return code_point <= LAST_CODE_POINT && wtf8_size(code_point) == size ? (int32_t)code_point : -1;
}

size_t wtf8_encode(uint32_t code_point, char out[WTF8_MAX_BYTES]) {
  static const uint8_t leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
  size_t size = wtf8_size(code_point);
  for (size_t i = size - 1; i > 0; i--, code_point >>= 6)
    out[i] = (char)(0x80 | (code_point & 0x3F));
  out[0] = (char)(leads[size] | code_point);
  return size;
}

static bool is_half(uint32_t unit, uint32_t which) {
  return (unit & ~(uint32_t)SURROGATE_BITS) == which;
}

/* Writes the bytes that fit in `room`, and returns how many there are in all. */
static size_t utf16_convert(const uint16_t *units, ssize_t count, char *out, size_t room) {
  size_t length = 0;
  for (ssize_t i = 0; count < 0 ? units[i] != 0 : i < count; i++) {
    uint32_t code_point = units[i];
    if (is_half(code_point, HIGH_SURROGATE) && i + 1 != count &&
        is_half(units[i + 1], LOW_SURROGATE))
      code_point =
          FIRST_PAIRED + ((code_point & SURROGATE_BITS) << 10) + (units[++i] & SURROGATE_BITS);
    char bytes[WTF8_MAX_BYTES];
    size_t size = wtf8_encode(code_point, bytes);
    for (size_t j = 0; j < size; j++, length++)
      if (length < room)
        out[length] = bytes[j];
  }
  return length;
}

size_t uv_utf16_length_as_wtf8(const uint16_t *utf16, ssize_t utf16_len) {
  return utf16_convert(utf16, utf16_len, NULL, 0);
}

int uv_utf16_to_wtf8(const uint16_t *utf16, ssize_t utf16_len, char **wtf8_ptr,
                     size_t *wtf8_len_ptr) {
  size_t room;
  if (wtf8_ptr && *wtf8_ptr) {
    if (!wtf8_len_ptr)
      return UV_EINVAL;
    room = *wtf8_len_ptr;
  } else {
    room = uv_utf16_length_as_wtf8(utf16, utf16_len);
    if (wtf8_len_ptr)
      *wtf8_len_ptr = room;
    if (!wtf8_ptr)
      return 0;
    *wtf8_ptr = memory_allocate(room + 1);
    if (!*wtf8_ptr)
      return UV_ENOMEM;
  }
  size_t length = utf16_convert(utf16, utf16_len, *wtf8_ptr, room);
  (*wtf8_ptr)[SMALLER(length, room)] = '\0';
  if (wtf8_len_ptr)
    *wtf8_len_ptr = length;
  return length > room ? UV_ENOBUFS : 0;
}

ssize_t uv_wtf8_length_as_utf16(const char *wtf8) {
  ssize_t count = 1;
  while (*wtf8) {
    int32_t code_point = wtf8_decode(&wtf8);
    if (code_point < 0)
      return -1;
    count += code_point >= FIRST_PAIRED ? 2 : 1;
  }
  return count;
}

/* This cannot report misuse, so it only keeps within the buffer and always ends the string. */
void uv_wtf8_to_utf16(const char *wtf8, uint16_t *utf16, size_t utf16_len) {
  if (utf16_len == 0)
    return;
  const uint16_t *last = utf16 + utf16_len - 1;
  while (*wtf8 && utf16 < last) {
    int32_t code_point = wtf8_decode(&wtf8);
    if (code_point < FIRST_PAIRED) {
      *utf16++ = (uint16_t)(code_point < 0 ? REPLACEMENT_CHARACTER : code_point);
    } else if (last - utf16 >= 2) {
      *utf16++ = (uint16_t)(HIGH_SURROGATE | (code_point - FIRST_PAIRED) >> 10);
      *utf16++ = (uint16_t)(LOW_SURROGATE | (code_point & SURROGATE_BITS));
    } else {
      break;
    }
  }
  *utf16 = 0;
}
