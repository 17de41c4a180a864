/* Closing all descriptors, where /dev/fd lists them. Without it, every number is tried. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>

#include "proc/keeper.h"
#include "seam/os_fs.h"
#include "unix.h"

static bool close_listed(int first) {
  void *listing;
  uv_dirent_t entry;
  int error = os_fs_opendir("/dev/fd", &listing);
  if (error)
    return false;
  while ((error = os_fs_readdir(listing, &entry)) == 0) {
    int fd = (int)strtol(entry.name, NULL, 10);
    if (entry.name[0] != '.' && fd >= first && fd != dirfd(listing))
      descriptor_close(fd);
  }
  os_fs_closedir(listing);
  return error == UV_EOF;
}

void descriptors_close_from(int first) {
  long limit = close_listed(first) ? 0 : sysconf(_SC_OPEN_MAX);
  for (int fd = first; fd < SMALLER(limit, 1 << 20); fd++)
    if (fcntl(fd, F_GETFD) >= 0)
      descriptor_close(fd);
}
