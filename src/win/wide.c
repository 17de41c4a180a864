/* Between the API's WTF-8 and the system's UTF-16. */
#include "win.h"

#include "base/memory.h"

int wide_from_text(const char *text, WCHAR **wide) {
  *wide = NULL;
  ssize_t count = uv_wtf8_length_as_utf16(text);
  if (count < 0)
    return UV_EINVAL;
  *wide = memory_allocate((size_t)count * sizeof(WCHAR));
  if (*wide == NULL)
    return UV_ENOMEM;
  uv_wtf8_to_utf16(text, *wide, (size_t)count);
  return 0;
}

int wide_to_text(const WCHAR *wide, ssize_t length, char **text) {
  *text = NULL;
  size_t size = 0;
  return uv_utf16_to_wtf8(wide, length, text, &size);
}

int wide_reply(const WCHAR *wide, ssize_t length, char *buffer, size_t *size) {
  size_t needed = uv_utf16_length_as_wtf8(wide, length);
  if (needed >= *size) {
    *size = needed + 1;
    return UV_ENOBUFS;
  }
  *size = needed;
  return uv_utf16_to_wtf8(wide, length, &buffer, &needed);
}
