/* What the Windows file calls share. Errors are UV_E* codes; GetLastError() has the reason. */
#ifndef XUV_WIN_FS_FILE_H
#define XUV_WIN_FS_FILE_H

#include "base/memory.h"
#include "seam/os_fs.h"
#include "win.h"

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

static inline int file_outcome(BOOL succeeded) {
  return succeeded ? 0 : win_last_error();
}

/* Fails with `code`, where the usual translation of `system_error` would mislead. */
static inline int file_fail(DWORD system_error, int code) {
  SetLastError(system_error);
  return code;
}

/* Allocates the form of `path` that Windows takes at any length, for memory_free(). */
int path_to_wide(const char *path, WCHAR **wide);

/* Allocates the everyday form of a path that may begin with \\?\ or \??\. May change `wide`. */
int path_from_wide(WCHAR *wide, size_t length, char **path);

/* Calls `function` with the wide forms of two paths. */
int path_apply_to_pair(BOOL (*function)(const WCHAR *, const WCHAR *), const char *first,
                       const char *second);

/* Opens a file or a folder, sharing it with everyone. */
int path_open(const char *path, DWORD access, enum links links, HANDLE *handle);

static inline bool file_is_standard(uv_file file) {
  return file >= 0 && file <= 2;
}

/* The handle behind a descriptor, which keeps it. */
int file_handle(uv_file file, HANDLE *handle);

/* Closes a handle and returns `result`, without disturbing GetLastError(). */
int file_finish(HANDLE handle, int result);

/* The copy has the same access, and is the caller's to close. */
int file_duplicate(HANDLE handle, bool inheritable, HANDLE *copy);

enum file_property {
  PROPERTY_ACCESS = 8, /* FileAccessInformation */
  PROPERTY_MODE = 16,  /* FileModeInformation */
};

/* How a handle was opened. This one leaves GetLastError() as it is. */
int file_query(HANDLE handle, enum file_property property, ULONG *answer);

int file_resize(HANDLE handle, int64_t size);
int file_set_read_only(HANDLE handle, bool read_only);

/* Whether a reparse point with this tag is what we call a link. */
bool link_has_tag(DWORD tag);

/* Allocates the target of the link open at `handle`. UV_EINVAL if it is not a link. */
int link_read(HANDLE handle, char **target);

#endif
