/* Flushing a file to its storage. */
#include "fs/file.h"

int os_fs_fsync(uv_file file) {
  RETURN_UNINTERRUPTED(fsync(file));
}

int os_fs_fdatasync(uv_file file) {
  RETURN_UNINTERRUPTED(fdatasync(file));
}
