/* Reading one directory for a recursive watch. It touches no node, so any thread may do it. */
#ifndef XUV_UNIX_NOTIFY_INOTIFY_LISTING_H
#define XUV_UNIX_NOTIFY_INOTIFY_LISTING_H

#include <sys/stat.h>

#include "base/list.h"

/* Which of a directory's entries must be reported, since no event will tell of them. */
enum scan_kind {
  SCAN_SILENT,  /* none: it was watched before the start returned */
  SCAN_CHANGED, /* those whose status has changed since the start */
  SCAN_ALL      /* it is new to the tree */
};

/* Results besides 0 and errors. */
enum {
  SCAN_UNFINISHED = 1,
  SCAN_PATH_IS_STALE /* the path does not lead to the directory any more */
};

/* The bits of an entry's first byte, besides the uv_fs_event to report. */
enum {
  ENTRY_MAY_BE_DIRECTORY = 0x10
};

struct file_id {
  dev_t device;
  ino_t inode;
};

static inline struct file_id file_id_of(const struct stat *status) {
  return (struct file_id){status->st_dev, status->st_ino};
}

static inline bool file_id_matches(struct file_id file, const struct stat *status) {
  return file.device == status->st_dev && file.inode == status->st_ino;
}

struct listing {
  struct list node; /* the loop's: holds the directory's node, unless that has been freed */
  unsigned moves;   /* the loop's: the tree's count when `path` was built */

  struct file_id file;
  enum scan_kind kind;
  struct timespec since;
  int status;
  int events; /* to report for an entry */
  void *stream;
  char *entries; /* each is a byte of flags, a name and a terminator */
  size_t size, capacity;
  char path[];
};

/* Goes on reading, for at most `*budget` entries, which it takes from that. With `load_inodes` it
 * brings each subdirectory into the kernel's caches, so that watching it waits for no disk. */
void inotify_listing_read(struct listing *listing, unsigned *budget, bool load_inodes);
void inotify_listing_free(struct listing *listing);

/* Whether the file's status may have changed at `since` or later. */
bool inotify_changed_since(const struct stat *status, struct timespec since);

/* The result for a path that could not be opened. */
static inline int inotify_open_failure(int error) {
  return error == UV_ENOENT || error == UV_ENOTDIR || error == UV_ELOOP ? SCAN_PATH_IS_STALE
                                                                        : error;
}

#endif
