/* A file's status, where stat() tells all there is. */
#include "fs/file.h"

int file_status(int fd, const char *path, enum links links, uv_stat_t *status) {
  return file_status_portable(fd, path, links, status);
}
