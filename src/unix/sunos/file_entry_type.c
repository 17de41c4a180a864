/* On illumos a folder's entry does not tell the kind of its file. */
#include "fs/file.h"

uv_dirent_type_t file_entry_type(const struct dirent *entry) {
  (void)entry;
  return UV_DIRENT_UNKNOWN;
}
