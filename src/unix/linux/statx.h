/* statx(), declared here because not every C library has it. */
#ifndef XUV_UNIX_LINUX_STATX_H
#define XUV_UNIX_LINUX_STATX_H

#include "fs/file.h"

struct extended_time {
  int64_t seconds;
  uint32_t nanoseconds;
  uint32_t padding;
};

/* The kernel's `struct statx`. */
struct extended_status {
  uint32_t mask;
  uint32_t block_size;
  uint64_t attributes;
  uint32_t links;
  uint32_t user;
  uint32_t group;
  uint16_t mode;
  uint16_t padding;
  uint64_t inode;
  uint64_t size;
  uint64_t blocks;
  uint64_t attributes_mask;
  struct extended_time accessed, born, changed, modified;
  uint32_t special_major, special_minor;
  uint32_t device_major, device_minor;
  uint64_t mount;
  uint64_t spare[13];
};
_Static_assert(sizeof(struct extended_status) == 256, "struct statx has 256 bytes");

enum {
  /* For the mask: STATX_BASIC_STATS with STATX_BTIME, STATX_MNT_ID, STATX_MNT_ID_UNIQUE. */
  STATUS_STANDARD = 0xfff,
  STATUS_MOUNT = 0x1000,
  STATUS_UNIQUE_MOUNT = 0x4000,
  /* A flag: AT_STATX_DONT_SYNC. */
  STATUS_FROM_CACHE = 0x4000,
  /* Attributes: STATX_ATTR_ENCRYPTED, STATX_ATTR_VERITY. */
  STATUS_IS_ENCRYPTED = 0x800,
  STATUS_IS_VERIFIED = 0x100000
};

/* One statx() for the standard fields and the mount. `path` is NULL to ask about `fd` itself. */
int statx_query(int fd, const char *path, int flags, struct extended_status *found);

/* Whether `fd` is a regular file or a block device. Never blocks. */
bool statx_is_storage(int fd);

void statx_convert(const struct extended_status *found, uv_stat_t *status);

#endif
