/* A host's changes to a file since it was last synced, kept so that a crash can undo them. */
#ifndef XUV_SIM_UNSYNCED_H
#define XUV_SIM_UNSYNCED_H

#include "sim/world.h"

/* A regular file that the host has open for writing, or has changed and not synced. */
struct written_file {
  struct list link;
  uint64_t device, inode;
  uv_file own; /* for reading and writing, whatever the host's own descriptors allow */
  unsigned users;
  struct list changes;
  uint64_t bytes_kept;
};

struct change;

/* NULL if the host has no record of the file with this status. */
struct written_file *unsynced_find(const xuv_host_t *host, const uv_stat_t *status);

/* Adds a user to the record of the file at `path`, making one if need be. */
int unsynced_open(xuv_host_t *host, const char *path, const uv_stat_t *status,
                  struct written_file **file);
void unsynced_close(xuv_host_t *host, struct written_file *file);

/* Comes before a write of `size` bytes at `offset`, or before the file is cut or extended to
 * `offset` if `size` is 0. A negative `offset` is the end. */
int unsynced_begin(struct written_file *file, int64_t offset, size_t size, struct change **change);

/* Follows it, with its result. Gives the offset after the bytes written. */
int64_t unsynced_end(xuv_host_t *host, struct written_file *file, struct change *change,
                     ssize_t result);

/* Records that a file which was empty has just been filled by other means. */
int unsynced_add_whole(xuv_host_t *host, struct written_file *file);

/* The changes are safe. The record goes with them, if it has no user. */
void unsynced_forget(struct written_file *file);

/* Leaves in the file what the seed says has reached the disk. */
int unsynced_tear(xuv_host_t *host, struct written_file *file);

#endif
