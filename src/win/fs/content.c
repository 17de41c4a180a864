/* Reading, writing, resizing and flushing an open file. */
#include "fs/file.h"

enum {
  COPY_BUFFER_SIZE = 32 * 1024
};

enum direction {
  READING,
  WRITING
};

static int transfer_error(enum direction direction) {
  DWORD reason = GetLastError();
  if (reason == ERROR_ACCESS_DENIED)
    return UV_EBADF; /* it was not opened for this */
  if (direction == WRITING && (reason == ERROR_BROKEN_PIPE || reason == ERROR_NO_DATA))
    return UV_EPIPE;
  int error = win_last_error();
  return error == UV_EOF ? 0 : error;
}

static ssize_t transfer_one(HANDLE handle, enum direction direction, uv_buf_t buffer,
                            int64_t offset) {
  OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
  OVERLAPPED *at = offset < 0 ? NULL : &place;
  DWORD moved = 0;
  BOOL succeeded = direction == READING ? ReadFile(handle, buffer.base, buffer.len, &moved, at)
                                        : WriteFile(handle, buffer.base, buffer.len, &moved, at);
  if (!succeeded && at && GetLastError() == ERROR_IO_PENDING)
    succeeded = GetOverlappedResult(handle, at, &moved, TRUE);
  return succeeded || GetLastError() == ERROR_MORE_DATA ? (ssize_t)moved
                                                        : transfer_error(direction);
}

/* Having read something from a pipe or the console, it must not wait for more. */
static ssize_t transfer_all(HANDLE handle, enum direction direction, const uv_buf_t *buffers,
                            unsigned count, int64_t offset) {
  bool may_wait = direction == READING && count > 1 && GetFileType(handle) != FILE_TYPE_DISK;
  ssize_t total = 0;
  for (unsigned i = 0; i < count; i++) {
    if (buffers[i].len == 0)
      continue;
    ssize_t moved = transfer_one(handle, direction, buffers[i], offset < 0 ? -1 : offset + total);
    if (moved < 0)
      return total > 0 ? total : moved;
    total += moved;
    if ((size_t)moved < buffers[i].len || may_wait)
      break;
  }
  return total;
}

/* Windows moves the position even when given an offset, so it is put back. The lock keeps two such
 * transfers from restoring each other's; the kernel runs them one at a time anyway. */
static ssize_t transfer(uv_file file, enum direction direction, const uv_buf_t *buffers,
                        unsigned count, int64_t offset) {
  static SRWLOCK locks[64];
  HANDLE handle;
  int error = file_handle(file, &handle);
  if (error)
    return error;
  if (offset < 0)
    return transfer_all(handle, direction, buffers, count, -1);
  if (GetFileType(handle) != FILE_TYPE_DISK)
    return transfer_all(handle, direction, buffers, count, offset);

  SRWLOCK *lock = &locks[(size_t)file % COUNT_OF(locks)];
  LARGE_INTEGER position = {0};
  AcquireSRWLockExclusive(lock);
  BOOL has_position = SetFilePointerEx(handle, position, &position, FILE_CURRENT);
  ssize_t result = transfer_all(handle, direction, buffers, count, offset);
  if (has_position)
    SetFilePointerEx(handle, position, NULL, FILE_BEGIN);
  ReleaseSRWLockExclusive(lock);
  return result;
}

ssize_t os_fs_read(uv_file file, const uv_buf_t *buffers, unsigned count, int64_t offset) {
  return transfer(file, READING, buffers, count, offset);
}

ssize_t os_fs_write(uv_file file, const uv_buf_t *buffers, unsigned count, int64_t offset) {
  return transfer(file, WRITING, buffers, count, offset);
}

ssize_t os_fs_sendfile(uv_file target, uv_file source, int64_t offset, size_t length) {
  char bytes[COPY_BUFFER_SIZE];
  if (offset < 0)
    return UV_EINVAL;
  ssize_t done = 0;
  while ((size_t)done < length) {
    uv_buf_t buffer = uv_buf_init(bytes, (unsigned)SMALLER(length - (size_t)done, sizeof bytes));
    ssize_t moved = os_fs_read(source, &buffer, 1, offset + done);
    if (moved > 0) {
      buffer.len = (ULONG)moved;
      moved = os_fs_write(target, &buffer, 1, -1);
    }
    if (moved <= 0)
      return done > 0 ? done : moved;
    done += moved;
  }
  return done;
}

static int set_end(HANDLE handle, int64_t size) {
  FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = size};
  return file_outcome(SetFileInformationByHandle(handle, FileEndOfFileInfo, &end, sizeof end));
}

static bool only_appends(HANDLE handle) {
  ACCESS_MASK access;
  return file_query(handle, PROPERTY_ACCESS, &access) == 0 &&
         (access & (FILE_APPEND_DATA | FILE_WRITE_DATA)) == FILE_APPEND_DATA;
}

int file_resize(HANDLE handle, int64_t size) {
  if (!only_appends(handle))
    return set_end(handle, size);
  HANDLE writer = ReOpenFile(handle, FILE_GENERIC_WRITE, SHARE_ALL, 0);
  return writer == INVALID_HANDLE_VALUE ? win_last_error()
                                        : file_finish(writer, set_end(writer, size));
}

int os_fs_ftruncate(uv_file file, int64_t size) {
  HANDLE handle;
  int error = size < 0 ? UV_EINVAL : file_handle(file, &handle);
  return error ? error : file_resize(handle, size);
}

int os_fs_fsync(uv_file file) {
  HANDLE handle;
  int error = file_handle(file, &handle);
  return error ? error : file_outcome(FlushFileBuffers(handle));
}

int os_fs_fdatasync(uv_file file) {
  return os_fs_fsync(file);
}
