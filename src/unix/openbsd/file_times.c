/* A file's times, flags and generation. OpenBSD publishes no time of birth. */
#include "fs/file.h"

void file_times(const struct stat *from, uv_stat_t *status) {
  status->st_atim = file_time(from->st_atim);
  status->st_mtim = file_time(from->st_mtim);
  status->st_ctim = file_time(from->st_ctim);
  status->st_birthtim = status->st_ctim;
  status->st_flags = from->st_flags;
  status->st_gen = from->st_gen;
}
