/* What an OS supplies for locking and replacing files, on the terms of seam/os_fs.h. */
#ifndef XUV_SEAM_FS_TOOLS_H
#define XUV_SEAM_FS_TOOLS_H

#include "seam/os_fs.h"
#include "xuv/fs.h"

/* `flags` are those of xuv_fs_lock(), and have been checked. */
int os_fs_lock(uv_file file, int flags);

/* The length of the part of `path` that comes before its last name. */
size_t os_fs_folder_length(const char *path);

/* A folder, and names in it. */
struct replacement {
  const char *folder;
  const char *path;
  const char *fresh; /* a closed file with the new contents, flushed */
  const char *spare; /* a free name for the old file, or NULL if there is no old file */
};

/* Renames `fresh` to `path` and flushes that change. The results are those of xuv_fs_replace().
 * After an error `fresh` may still exist. */
int os_fs_put_in_place(const struct replacement *names);

#endif
