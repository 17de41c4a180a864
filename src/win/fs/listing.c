/* Reading the entries of a folder. */
#include <wchar.h>

#include "fs/file.h"

struct listing {
  HANDLE search;  /* INVALID_HANDLE_VALUE for an empty root, which lacks even the dots */
  bool has_found; /* `found` has not been given out yet */
  WIN32_FIND_DATAW found;
  char name[3 * MAX_PATH];
};

static int begin_search(struct listing *listing, const WCHAR *path) {
  DWORD attributes = GetFileAttributesW(path);
  if (attributes == INVALID_FILE_ATTRIBUTES)
    return win_last_error();
  if (!(attributes & FILE_ATTRIBUTE_DIRECTORY))
    return file_fail(ERROR_DIRECTORY, UV_ENOTDIR);

  size_t length = wcslen(path);
  WCHAR *pattern = memory_allocate((length + 3) * sizeof(WCHAR));
  if (!pattern)
    return UV_ENOMEM;
  wmemcpy(pattern, path, length);
  if (!wcschr(L"\\/:", path[length - 1]))
    pattern[length++] = L'\\';
  wmemcpy(pattern + length, L"*", 2);
  listing->search = FindFirstFileExW(pattern, FindExInfoBasic, &listing->found,
                                     FindExSearchNameMatch, NULL, FIND_FIRST_EX_LARGE_FETCH);
  listing->has_found = listing->search != INVALID_HANDLE_VALUE;
  int error = file_outcome(listing->has_found || GetLastError() == ERROR_FILE_NOT_FOUND);
  memory_free(pattern);
  return error;
}

int os_fs_opendir(const char *path, void **listing) {
  WCHAR *wide;
  int error = path_to_wide(path, &wide);
  if (error)
    return error;
  struct listing *opened = memory_allocate(sizeof *opened);
  error = opened ? begin_search(opened, wide) : UV_ENOMEM;
  memory_free(wide);
  if (error)
    memory_free(opened);
  else
    *listing = opened;
  return error;
}

static uv_dirent_type_t type_of(const WIN32_FIND_DATAW *found) {
  if (found->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT && link_has_tag(found->dwReserved0))
    return UV_DIRENT_LINK;
  if (found->dwFileAttributes & FILE_ATTRIBUTE_DEVICE)
    return UV_DIRENT_CHAR;
  return found->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? UV_DIRENT_DIR : UV_DIRENT_FILE;
}

int os_fs_readdir(void *listing, uv_dirent_t *entry) {
  struct listing *folder = listing;
  if (folder->search == INVALID_HANDLE_VALUE)
    return UV_EOF;
  if (!folder->has_found && !FindNextFileW(folder->search, &folder->found))
    return GetLastError() == ERROR_NO_MORE_FILES ? UV_EOF : win_last_error();
  folder->has_found = false;
  size_t size = sizeof folder->name;
  int error = wide_reply(folder->found.cFileName, -1, folder->name, &size);
  if (!error)
    *entry = (uv_dirent_t){folder->name, type_of(&folder->found)};
  return error;
}

void os_fs_closedir(void *listing) {
  struct listing *folder = listing;
  if (folder->search != INVALID_HANDLE_VALUE)
    FindClose(folder->search);
  memory_free(folder);
}
