/* File calls that succeed from the kernel's caches or not at all, and so may run on a loop. */
#ifndef XUV_UNIX_LINUX_FS_CACHED_H
#define XUV_UNIX_LINUX_FS_CACHED_H

#include "seam/fs_shortcut.h"

/* In a request's hints: it might have been served, had more been known about its mount. */
enum {
  HINT_CLASSIFY = 1
};

/* False under XUV_INLINE_FS=0, when none of the calls that ask the caches may even be tried. */
bool cached_is_allowed(void);

enum shortcut cached_read(uv_fs_t *req);
enum shortcut cached_stat(uv_fs_t *req);
enum shortcut cached_open(uv_fs_t *req);

/* These are for a descriptor that is believed to be on a local mount, which they confirm. */
enum shortcut cached_fstat(uv_fs_t *req);
enum shortcut cached_close(uv_fs_t *req);

/* Classifies the mount of the path of a stat request. May block. */
void cached_classify_path(const uv_fs_t *req);

/* Has the pool classify the mount of `fd` along with its next read. Never blocks. */
void cached_ask_to_classify(int fd);

#endif
