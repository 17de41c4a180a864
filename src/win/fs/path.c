/* Between the paths of the API and those of Windows. */
#include <wchar.h>

#include "fs/file.h"
#include "seam/fs_tools.h"

enum {
  PLAIN_LIMIT = MAX_PATH - 12, /* a plain path must leave room for an 8.3 name */
  EXTENDED_LIMIT = 32767,
  PREFIX_LENGTH = 4,    /* \\?\ */
  UNC_PREFIX_LENGTH = 8 /* \\?\UNC\ */
};

static bool has_prefix(const WCHAR *path, const WCHAR *prefix) {
  return wcsncmp(path, prefix, wcslen(prefix)) == 0;
}

/* The \\?\ form turns off the handling of slashes and dots, so the path is made whole first. */
static int extend(const WCHAR *plain, DWORD size, WCHAR **extended) {
  WCHAR *path = memory_allocate((UNC_PREFIX_LENGTH + (size_t)size) * sizeof(WCHAR));
  if (!path)
    return UV_ENOMEM;
  WCHAR *full = path + UNC_PREFIX_LENGTH;
  DWORD length = GetFullPathNameW(plain, size, full, NULL);
  if (length == 0 || length >= size) { /* the working folder has just changed */
    memory_free(path);
    return length == 0 ? win_last_error() : file_fail(ERROR_FILENAME_EXCED_RANGE, UV_ENAMETOOLONG);
  }
  const WCHAR *prefix = L"\\\\?\\";
  if (has_prefix(full, L"\\\\?\\") || has_prefix(full, L"\\\\.\\")) {
    full += PREFIX_LENGTH;
  } else if (has_prefix(full, L"\\\\")) {
    prefix = L"\\\\?\\UNC\\";
    full += 2;
  }
  wmemmove(path + wcslen(prefix), full, wcslen(full) + 1);
  wmemcpy(path, prefix, wcslen(prefix));
  *extended = path;
  return 0;
}

int path_to_wide(const char *path, WCHAR **wide) {
  WCHAR *plain;
  *wide = NULL;
  runtime_prepare();
  int error = *path ? wide_from_text(path, &plain) : file_fail(ERROR_PATH_NOT_FOUND, UV_ENOENT);
  if (error)
    return error;
  size_t length = wcslen(plain);
  if (length >= EXTENDED_LIMIT) {
    error = file_fail(ERROR_FILENAME_EXCED_RANGE, UV_ENAMETOOLONG);
  } else {
    DWORD size = has_prefix(plain, L"\\\\?\\") ? 0 : GetFullPathNameW(plain, 0, NULL, NULL);
    if (size == 0 || LARGER(size, length) < PLAIN_LIMIT) {
      *wide = plain;
      return 0;
    }
    error = extend(plain, size, wide);
  }
  memory_free(plain);
  return error;
}

int path_from_wide(WCHAR *wide, size_t length, char **path) {
  size_t start = 0;
  if (length > PREFIX_LENGTH + 1 && (has_prefix(wide, L"\\\\?\\") || has_prefix(wide, L"\\??\\"))) {
    wide[1] = L'\\';
    if (wide[PREFIX_LENGTH + 1] == L':') {
      start = PREFIX_LENGTH;
    } else if (length >= UNC_PREFIX_LENGTH && _wcsnicmp(wide + PREFIX_LENGTH, L"UNC\\", 4) == 0) {
      start = UNC_PREFIX_LENGTH - 2;
      wide[start] = L'\\';
    }
  }
  return wide_to_text(wide + start, (ssize_t)(length - start), path);
}

size_t os_fs_folder_length(const char *path) {
  size_t length = strlen(path);
  while (length > 0 && !strchr("/\\:", path[length - 1]))
    length--;
  return length;
}

int path_apply_to_pair(BOOL (*function)(const WCHAR *, const WCHAR *), const char *first,
                       const char *second) {
  WCHAR *wide_first;
  WCHAR *wide_second = NULL;
  int error = path_to_wide(first, &wide_first);
  if (!error)
    error = path_to_wide(second, &wide_second);
  if (!error)
    error = file_outcome(function(wide_first, wide_second));
  memory_free(wide_first);
  memory_free(wide_second);
  return error;
}

int path_open(const char *path, DWORD access, enum links links, HANDLE *handle) {
  WCHAR *wide;
  int error = path_to_wide(path, &wide);
  if (error)
    return error;
  DWORD flags =
      FILE_FLAG_BACKUP_SEMANTICS | (links == LINKS_KEEP ? FILE_FLAG_OPEN_REPARSE_POINT : 0);
  *handle = CreateFileW(wide, access, SHARE_ALL, NULL, OPEN_EXISTING, flags, NULL);
  error = file_outcome(*handle != INVALID_HANDLE_VALUE);
  memory_free(wide);
  return error;
}

int os_fs_realpath(const char *path, char **text) {
  HANDLE handle;
  int error = path_open(path, 0, LINKS_FOLLOW, &handle);
  if (error)
    return error;
  WCHAR *final = memory_allocate((EXTENDED_LIMIT + 1) * sizeof(WCHAR));
  if (!final)
    return file_finish(handle, UV_ENOMEM);
  DWORD length = GetFinalPathNameByHandleW(handle, final, EXTENDED_LIMIT + 1, VOLUME_NAME_DOS);
  if (length > EXTENDED_LIMIT)
    error = file_fail(ERROR_FILENAME_EXCED_RANGE, UV_ENAMETOOLONG);
  else
    error = length == 0 ? win_last_error() : path_from_wide(final, length, text);
  memory_free(final);
  return file_finish(handle, error);
}
