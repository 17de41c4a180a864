/* Opening, reading, writing and closing files. */
#include "fs/file.h"

SAME_FIELD(uv_buf_t, base, struct iovec, iov_base);
SAME_FIELD(uv_buf_t, len, struct iovec, iov_len);

int os_fs_system_error(ssize_t result) {
  return (int)-result;
}

int os_fs_open(const char *path, int flags, int mode) {
  RETURN_UNINTERRUPTED(open(path, flags | O_CLOEXEC, mode));
}

int os_fs_close(uv_file file) {
  return descriptor_close(file);
}

/* UV_EINTR is passed on: a signal is how a program breaks off a wait for input. */
ssize_t os_fs_read(uv_file file, const uv_buf_t *buffers, unsigned count, int64_t offset) {
  for (; count > 1 && buffers->len == 0; count--)
    buffers++; /* IOV_MAX of them would read as the end of the file */
  if (count == 1) {
    size_t size = SMALLER(buffers->len, INT_MAX); /* macOS refuses more */
    return count_of(offset < 0 ? read(file, buffers->base, size)
                               : pread(file, buffers->base, size, offset));
  }
  const struct iovec *vector = (const struct iovec *)buffers;
  int length = (int)SMALLER(count, IOV_MAX);
  return count_of(offset < 0 ? readv(file, vector, length) : preadv(file, vector, length, offset));
}

/* How many buffers fit in one call. Several systems refuse more than INT_MAX bytes. */
static int vector_length(const uv_buf_t *buffers, unsigned count) {
  int length = 0;
  for (size_t room = INT_MAX; length < (int)SMALLER(count, IOV_MAX) && buffers[length].len <= room;
       length++)
    room -= buffers[length].len;
  return length;
}

/* One write, of `buffers` without their first `skipped` bytes, which lie within the first. */
static ssize_t write_some(uv_file file, const uv_buf_t *buffers, unsigned count, size_t skipped,
                          int64_t offset) {
  int length = vector_length(buffers, count);
  if (length <= 1 || skipped > 0) {
    const char *bytes = skipped > 0 ? buffers->base + skipped : buffers->base;
    size_t size = SMALLER(buffers->len - skipped, INT_MAX);
    return count_of(offset < 0 ? write(file, bytes, size) : pwrite(file, bytes, size, offset));
  }
  const struct iovec *vector = (const struct iovec *)buffers;
  return count_of(offset < 0 ? writev(file, vector, length)
                             : pwritev(file, vector, length, offset));
}

ssize_t os_fs_write(uv_file file, const uv_buf_t *buffers, unsigned count, int64_t offset) {
  ssize_t total = 0;
  size_t skipped = 0;
  while (count > 0) {
    ssize_t written = write_some(file, buffers, count, skipped, offset < 0 ? -1 : offset + total);
    if (written == UV_EINTR)
      continue;
    if (written < 0)
      return total > 0 ? total : written;
    if (written == 0 && buffers->len > 0)
      break;
    total += written;
    skipped += (size_t)written;
    for (; count > 0 && skipped >= buffers->len; buffers++, count--)
      skipped -= buffers->len;
  }
  return total;
}

int os_fs_ftruncate(uv_file file, int64_t size) {
  RETURN_UNINTERRUPTED(ftruncate(file, size));
}
