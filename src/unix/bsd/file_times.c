/* A file's times, flags and generation by their BSD names. */
#include "fs/file.h"

void file_times(const struct stat *from, uv_stat_t *status) {
  status->st_atim = file_time(from->st_atimespec);
  status->st_mtim = file_time(from->st_mtimespec);
  status->st_ctim = file_time(from->st_ctimespec);
  status->st_birthtim = file_time(from->st_birthtimespec);
  status->st_flags = from->st_flags;
  status->st_gen = from->st_gen;
}
