/* Locking a file, and putting one in another's place. */
#include "seam/fs_tools.h"

#include "fs/file.h"

enum {
  RENAME_EXTENDED = 22, /* FileRenameInfoEx */
  /* Replace; even a file that is open; and though it is read-only. */
  RENAME_AS_ON_UNIX = 0x1 | 0x2 | 0x40
};

/* A lock of Windows keeps others from the bytes that it covers, so it covers one past any file's
 * end. That still meets the lock of a program that covers them all. */
static OVERLAPPED locked_byte(void) {
  return (OVERLAPPED){.Offset = MAXDWORD - 1, .OffsetHigh = MAXLONG};
}

int os_fs_lock(uv_file file, int flags) {
  HANDLE handle;
  OVERLAPPED place = locked_byte();
  int error = file_handle(file, &handle);
  if (error)
    return error;
  /* The second error is how Wine says the first. */
  if (!UnlockFileEx(handle, 0, 1, 0, &place) && GetLastError() != ERROR_NOT_LOCKED &&
      GetLastError() != ERROR_LOCK_VIOLATION)
    return win_last_error();
  if (flags & XUV_LOCK_RELEASE)
    return 0;
  DWORD how = (flags & XUV_LOCK_EXCLUSIVE ? LOCKFILE_EXCLUSIVE_LOCK : 0) |
              (flags & XUV_LOCK_NOWAIT ? LOCKFILE_FAIL_IMMEDIATELY : 0);
  place = locked_byte();
  if (LockFileEx(handle, how, 0, 1, 0, &place) ||
      (GetLastError() == ERROR_IO_PENDING &&
       GetOverlappedResult(handle, &place, &(DWORD){0}, TRUE)))
    return 0;
  return GetLastError() == ERROR_LOCK_VIOLATION ? UV_EAGAIN : win_last_error();
}

/* NTFS writes a rename through at once if the handle was opened so. */
static bool rename_as_on_unix(const WCHAR *fresh, const WCHAR *path) {
  size_t length = wcslen(path) * sizeof(WCHAR), size = sizeof(FILE_RENAME_INFO) + length;
  FILE_RENAME_INFO *request = memory_allocate_zeroed(1, size);
  if (!request)
    return false;
  DWORD flags = RENAME_AS_ON_UNIX;
  memcpy(request, &flags, sizeof flags); /* older headers lack the member */
  memcpy((char *)request + offsetof(FILE_RENAME_INFO, FileName), path, length);
  request->FileNameLength = (DWORD)length;
  HANDLE handle = CreateFileW(fresh, DELETE | SYNCHRONIZE, SHARE_ALL, NULL, OPEN_EXISTING,
                              FILE_FLAG_WRITE_THROUGH, NULL);
  bool is_done = handle != INVALID_HANDLE_VALUE &&
                 SetFileInformationByHandle(handle, (FILE_INFO_BY_HANDLE_CLASS)RENAME_EXTENDED,
                                            request, (DWORD)size);
  if (handle != INVALID_HANDLE_VALUE)
    CloseHandle(handle);
  memory_free(request);
  return is_done;
}

/* The second way is for FAT, and for Windows before 1809. */
static BOOL move(const WCHAR *fresh, const WCHAR *path) {
  return rename_as_on_unix(fresh, path) ||
         MoveFileExW(fresh, path, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
}

int os_fs_put_in_place(const struct replacement *names) {
  return path_apply_to_pair(move, names->fresh, names->path);
}
