/* Reading the entries of a folder. */
#include "fs/file.h"

int os_fs_opendir(const char *path, void **listing) {
  RETURN_UNINTERRUPTED((*listing = opendir(path)) ? 0 : -1);
}

int os_fs_readdir(void *listing, uv_dirent_t *entry) {
  const struct dirent *found;
  do {
    errno = 0;
    found = readdir(listing);
  } while (!found && errno == EINTR);
  if (!found)
    return errno ? -errno : UV_EOF;
  *entry = (uv_dirent_t){found->d_name, file_entry_type(found)};
  return 0;
}

void os_fs_closedir(void *listing) {
  closedir(listing);
}
