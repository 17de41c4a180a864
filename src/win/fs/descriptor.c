/* Descriptors, which belong to the C runtime and each wrap a handle: opening and closing them. */
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include "fs/file.h"

/* A standard descriptor of a program without a console has the handle -2. */
int file_handle(uv_file file, HANDLE *handle) {
  *handle = uv_get_osfhandle(file);
  bool bad = *handle == INVALID_HANDLE_VALUE || (intptr_t)*handle == -2;
  return bad ? file_fail(ERROR_INVALID_HANDLE, UV_EBADF) : 0;
}

int file_finish(HANDLE handle, int result) {
  DWORD reason = GetLastError();
  CloseHandle(handle);
  SetLastError(reason);
  return result;
}

int file_duplicate(HANDLE handle, bool inheritable, HANDLE *copy) {
  HANDLE self = GetCurrentProcess();
  return file_outcome(
      DuplicateHandle(self, handle, self, copy, 0, inheritable, DUPLICATE_SAME_ACCESS));
}

int file_query(HANDLE handle, enum file_property property, ULONG *answer) {
  IO_STATUS_BLOCK status;
  return win_status_error(NtQueryInformationFile(handle, &status, answer, sizeof *answer,
                                                 (FILE_INFORMATION_CLASS)property));
}

/* The first three may come from checks of ours, with no call to Windows behind them. */
int os_fs_system_error(ssize_t result) {
  int reason = (int)GetLastError();
  if (result == UV_ENOMEM && uv_translate_sys_error(reason) != result)
    return ERROR_OUTOFMEMORY;
  if (result == UV_EINVAL && uv_translate_sys_error(reason) != result)
    return ERROR_INVALID_PARAMETER;
  if (result == UV_ECANCELED)
    return ERROR_OPERATION_ABORTED;
  return result < 0 ? reason : ERROR_SUCCESS;
}

/* A handle that may append but not write has every write go to the end, atomically. */
static DWORD access_for(int flags) {
  DWORD writing = FILE_GENERIC_WRITE & ~(DWORD)(flags & UV_FS_O_APPEND ? FILE_WRITE_DATA : 0);
  if (flags & UV_FS_O_DIRECT && flags & UV_FS_O_APPEND) /* the two exclude each other */
    return 0;
  switch (flags & (UV_FS_O_RDONLY | UV_FS_O_WRONLY | UV_FS_O_RDWR)) {
  case UV_FS_O_RDONLY: return FILE_GENERIC_READ;
  case UV_FS_O_WRONLY: return writing | FILE_READ_ATTRIBUTES;
  case UV_FS_O_RDWR: return writing | FILE_GENERIC_READ;
  default: return 0;
  }
}

/* The mask can be read only by changing it. */
static int creation_mask(void) {
  static SRWLOCK lock = SRWLOCK_INIT;
  AcquireSRWLockExclusive(&lock);
  int mask = _umask(0);
  _umask(mask);
  ReleaseSRWLockExclusive(&lock);
  return mask;
}

static DWORD attributes_for(int flags, int mode) {
  static const struct {
    int flag;
    DWORD attributes;
  } meanings[] = {
      {UV_FS_O_DIRECT, FILE_FLAG_NO_BUFFERING},
      {UV_FS_O_DSYNC | UV_FS_O_SYNC, FILE_FLAG_WRITE_THROUGH},
      {UV_FS_O_RANDOM, FILE_FLAG_RANDOM_ACCESS},
      {UV_FS_O_SEQUENTIAL, FILE_FLAG_SEQUENTIAL_SCAN},
      {UV_FS_O_SHORT_LIVED, FILE_ATTRIBUTE_TEMPORARY},
      {UV_FS_O_TEMPORARY, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE},
  };
  DWORD attributes = FILE_FLAG_BACKUP_SEMANTICS; /* or a folder would not open */
  for (size_t i = 0; i < COUNT_OF(meanings); i++)
    if (flags & meanings[i].flag)
      attributes |= meanings[i].attributes;
  if (flags & UV_FS_O_CREAT && !(mode & ~creation_mask() & _S_IWRITE))
    attributes |= FILE_ATTRIBUTE_READONLY;
  return attributes;
}

static int create(const char *path, int flags, int mode, HANDLE *handle, bool *is_new) {
  const int both_patterns = UV_FS_O_RANDOM | UV_FS_O_SEQUENTIAL;
  DWORD access = access_for(flags);
  if (access == 0 || (flags & both_patterns) == both_patterns)
    return file_fail(ERROR_INVALID_PARAMETER, UV_EINVAL);
  if (flags & UV_FS_O_DIRECT)
    access &= ~(DWORD)FILE_APPEND_DATA;
  DWORD disposition = OPEN_EXISTING;
  if (flags & UV_FS_O_CREAT)
    disposition = flags & UV_FS_O_EXCL ? CREATE_NEW : OPEN_ALWAYS;

  WCHAR *wide;
  int error = path_to_wide(path, &wide);
  if (error)
    return error;
  *handle = CreateFileW(wide, access, flags & UV_FS_O_EXLOCK ? 0 : SHARE_ALL, NULL, disposition,
                        attributes_for(flags, mode), NULL);
  error = file_outcome(*handle != INVALID_HANDLE_VALUE);
  *is_new = disposition != OPEN_EXISTING && GetLastError() == ERROR_SUCCESS;
  memory_free(wide);
  return error;
}

/* Setting the size that a file has already changes nothing. The time is set through another handle,
 * since one that has set it no longer stamps its own writes. */
static void touch(HANDLE handle) {
  HANDLE other = ReOpenFile(handle, FILE_WRITE_ATTRIBUTES, SHARE_ALL, 0);
  if (other == INVALID_HANDLE_VALUE)
    return; /* the file is empty and open, as was asked */
  FILETIME now;
  GetSystemTimeAsFileTime(&now);
  SetFileTime(other, NULL, NULL, &now);
  CloseHandle(other);
}

static bool is_unsupported(DWORD reason) {
  return reason == ERROR_INVALID_FUNCTION || reason == ERROR_INVALID_PARAMETER ||
         reason == ERROR_NOT_SUPPORTED;
}

/* Truncating is a step of its own, as CreateFileW() would refuse a hidden file, or reset its
 * attributes. */
static int prepare_content(HANDLE handle, int flags, bool is_new) {
  FILE_STANDARD_INFO file;
  if (is_new || !(flags & (UV_FS_O_CREAT | UV_FS_O_TRUNC)) || GetFileType(handle) != FILE_TYPE_DISK)
    return 0;
  if (!GetFileInformationByHandleEx(handle, FileStandardInfo, &file, sizeof file))
    return is_unsupported(GetLastError()) ? 0 : win_last_error(); /* a raw disk has no size */
  if (file.Directory)
    return file_fail(ERROR_FILE_EXISTS, UV_EISDIR);
  if (!(flags & UV_FS_O_TRUNC && flags & (UV_FS_O_WRONLY | UV_FS_O_RDWR)))
    return 0;
  if (file.EndOfFile.QuadPart > 0)
    return file_resize(handle, 0);
  touch(handle);
  return 0;
}

/* UV_FS_O_FILEMAP only asks for a way of reading and writing, and the usual way gives the same. */
int os_fs_open(const char *path, int flags, int mode) {
  HANDLE handle;
  bool is_new;
  int error = create(path, flags, mode, &handle, &is_new);
  if (error)
    return error;
  error = prepare_content(handle, flags, is_new);
  if (error)
    return file_finish(handle, error);
  int fd = _open_osfhandle((intptr_t)handle, (flags & _O_APPEND) | _O_NOINHERIT);
  return fd >= 0 ? fd : file_finish(handle, file_fail(ERROR_TOO_MANY_OPEN_FILES, UV_EMFILE));
}

/* The standard descriptors stay open, as on libuv: the next handle would take the number of one,
 * and get what any part of the program writes to it. */
int os_fs_close(uv_file file) {
  if (uv_get_osfhandle(file) == INVALID_HANDLE_VALUE ||
      (!file_is_standard(file) && _close(file) != 0))
    return file_fail(ERROR_INVALID_HANDLE, UV_EBADF);
  return 0;
}
