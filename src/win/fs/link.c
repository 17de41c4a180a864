/* Symbolic links and junctions. */
#include <wchar.h>

#include "fs/reparse.h"

#include <winioctl.h>

enum {
  WITHOUT_PRIVILEGE = 2 /* SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE */
};

int link_read(HANDLE handle, char **target) {
  struct reparse_point point;
  DWORD size;
  if (DeviceIoControl(handle, FSCTL_GET_REPARSE_POINT, NULL, 0, &point, sizeof point, &size, NULL))
    return reparse_parse(&point, size, target);
  DWORD reason = GetLastError();
  bool has_none = reason == ERROR_INVALID_FUNCTION || reason == ERROR_NOT_SUPPORTED;
  return has_none ? file_fail(ERROR_NOT_A_REPARSE_POINT, UV_EINVAL) : win_last_error();
}

int os_fs_readlink(const char *path, char **text) {
  HANDLE handle;
  int error = path_open(path, 0, LINKS_KEEP, &handle);
  return error ? error : file_finish(handle, link_read(handle, text));
}

static int attach(const char *path, struct reparse_point *point) {
  HANDLE handle;
  DWORD unused;
  int error = path_open(path, GENERIC_WRITE, LINKS_KEEP, &handle);
  if (error)
    return error;
  BOOL attached = DeviceIoControl(handle, FSCTL_SET_REPARSE_POINT, point,
                                  REPARSE_HEADER_SIZE + point->size, NULL, 0, &unused, NULL);
  return file_finish(handle, file_outcome(attached));
}

/* A junction is an empty folder with a reparse point. */
static int make_junction(const char *target, const char *path) {
  struct reparse_point point;
  int error = reparse_make_junction(&point, target);
  if (!error)
    error = os_fs_mkdir(path, 0777);
  if (error)
    return error;
  error = attach(path, &point);
  if (!error)
    return 0;
  DWORD reason = GetLastError();
  (void)os_fs_rmdir(path);
  return file_fail(reason, error);
}

/* A target is stored as it is given, and only backslashes part its names when it is followed.
 * Windows before 1703 does not know the flag. */
static int make_symbolic_link(WCHAR *target, const WCHAR *path, DWORD kind) {
  for (WCHAR *slash = target; (slash = wcschr(slash, L'/')) != NULL;)
    *slash = L'\\';
  if (CreateSymbolicLinkW(path, target, kind | WITHOUT_PRIVILEGE))
    return 0;
  return file_outcome(GetLastError() == ERROR_INVALID_PARAMETER &&
                      CreateSymbolicLinkW(path, target, kind));
}

int os_fs_symlink(const char *target, const char *path, int flags) {
  if (flags & UV_FS_SYMLINK_JUNCTION)
    return make_junction(target, path);
  WCHAR *wide_target;
  WCHAR *wide_path = NULL;
  int error = wide_from_text(target, &wide_target);
  if (!error)
    error = path_to_wide(path, &wide_path);
  if (!error)
    error = make_symbolic_link(wide_target, wide_path,
                               flags & UV_FS_SYMLINK_DIR ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0);
  memory_free(wide_target);
  memory_free(wide_path);
  return error;
}
