/* A file's permissions, which come down to its read-only attribute, and its times. */
#include <math.h>
#include <sys/stat.h>

#include "fs/file.h"

#define ATTRIBUTE_ACCESS (FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES)

/* As on Unix, the mode that a descriptor was opened in does not limit changes of metadata. */
static int reopen(uv_file file, HANDLE *handle) {
  int error = file_handle(file, handle);
  if (error)
    return error;
  *handle = ReOpenFile(*handle, ATTRIBUTE_ACCESS, SHARE_ALL, FILE_FLAG_BACKUP_SEMANTICS);
  return file_outcome(*handle != INVALID_HANDLE_VALUE);
}

/* A field that is 0 is left as it is. */
static int change(HANDLE handle, FILE_BASIC_INFO values) {
  return file_outcome(SetFileInformationByHandle(handle, FileBasicInfo, &values, sizeof values));
}

int file_set_read_only(HANDLE handle, bool read_only) {
  FILE_BASIC_INFO now;
  if (!GetFileInformationByHandleEx(handle, FileBasicInfo, &now, sizeof now))
    return win_last_error();
  DWORD attributes = now.FileAttributes & ~(DWORD)(FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_NORMAL);
  attributes |= read_only ? FILE_ATTRIBUTE_READONLY : 0;
  return change(
      handle, (FILE_BASIC_INFO){.FileAttributes = attributes ? attributes : FILE_ATTRIBUTE_NORMAL});
}

int os_fs_access(const char *path, int mode) {
  WCHAR *wide;
  int error = path_to_wide(path, &wide);
  if (error)
    return error;
  DWORD attributes = GetFileAttributesW(wide);
  error = file_outcome(attributes != INVALID_FILE_ATTRIBUTES);
  memory_free(wide);
  /* On a folder the attribute forbids nothing. */
  DWORD relevant = attributes & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY);
  if (!error && mode & W_OK && relevant == FILE_ATTRIBUTE_READONLY)
    return file_fail(ERROR_ACCESS_DENIED, UV_EPERM);
  return error;
}

int os_fs_chmod(const char *path, int mode) {
  HANDLE handle;
  int error = path_open(path, ATTRIBUTE_ACCESS, LINKS_FOLLOW, &handle);
  return error ? error : file_finish(handle, file_set_read_only(handle, !(mode & _S_IWRITE)));
}

int os_fs_fchmod(uv_file file, int mode) {
  HANDLE handle;
  int error = reopen(file, &handle);
  return error ? error : file_finish(handle, file_set_read_only(handle, !(mode & _S_IWRITE)));
}

/* Windows has no numbers for owners. Programs written for libuv count on these two succeeding. */
int os_fs_chown(const char *path, enum links links, uv_uid_t user, uv_gid_t group) {
  (void)path, (void)links, (void)user, (void)group;
  return 0;
}

int os_fs_fchown(uv_file file, uv_uid_t user, uv_gid_t group) {
  (void)file, (void)user, (void)group;
  return 0;
}

/* False for a time before 1601 or after 30828. */
static bool convert_time(double seconds, LARGE_INTEGER *ticks) {
  const int64_t earliest = -TICKS_BEFORE_1970 / TICKS_PER_SECOND;
  const int64_t latest = INT64_MAX / TICKS_PER_SECOND + earliest;
  if (isnan(seconds))
    return true;
  if (isinf(seconds)) {
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    ticks->QuadPart = (int64_t)ticks_of(now);
    return true;
  }
  if (seconds < (double)(earliest + 1) || seconds >= (double)latest)
    return false;
  int64_t whole = (int64_t)seconds;
  int64_t fraction = (int64_t)((seconds - (double)whole) * (double)TICKS_PER_SECOND);
  ticks->QuadPart = TICKS_BEFORE_1970 + whole * TICKS_PER_SECOND + fraction;
  return true;
}

static int set_times(HANDLE handle, double accessed, double modified) {
  FILE_BASIC_INFO times = {0};
  if (!convert_time(accessed, &times.LastAccessTime) ||
      !convert_time(modified, &times.LastWriteTime))
    return UV_EINVAL;
  return change(handle, times);
}

int os_fs_utime(const char *path, enum links links, double accessed, double modified) {
  HANDLE handle;
  int error = path_open(path, ATTRIBUTE_ACCESS, links, &handle);
  return error ? error : file_finish(handle, set_times(handle, accessed, modified));
}

/* Times set through the descriptor's own handle survive the writes that it has yet to stamp. */
int os_fs_futime(uv_file file, double accessed, double modified) {
  HANDLE handle;
  int error = file_handle(file, &handle);
  if (!error)
    error = set_times(handle, accessed, modified);
  if (error != UV_EPERM)
    return error;
  error = reopen(file, &handle);
  return error ? error : file_finish(handle, set_times(handle, accessed, modified));
}
