/* The caller's buffers. */
#include "base/text.h"

uv_buf_t uv_buf_init(char *base, unsigned int len) {
  return (uv_buf_t){.base = base, .len = len};
}

int text_copy_out(const char *text, size_t length, char *buffer, size_t *size) {
  if (!buffer || !size || *size == 0)
    return UV_EINVAL;
  if (length >= *size) {
    *size = length + 1;
    return UV_ENOBUFS;
  }
  memcpy(buffer, text, length);
  buffer[length] = '\0';
  *size = length;
  return 0;
}

int text_copy_out_if_any(const char *text, char *buffer, size_t *size) {
  if (text)
    return text_copy_out(text, strlen(text), buffer, size);
  if (buffer && size)
    *size = 0;
  return UV_EINVAL;
}
