/* What the pool has learnt about which mounts answer without blocking. Safe on any thread. */
#ifndef XUV_UNIX_LINUX_FS_MOUNTS_H
#define XUV_UNIX_LINUX_FS_MOUNTS_H

#include "linux/statx.h"

/* Each level allows what the one before does. */
enum trust {
  TRUST_UNKNOWN,
  TRUST_NONE,   /* it may ask a server or a daemon */
  TRUST_STATUS, /* the status of a cached file is in memory */
  TRUST_CLOSE,  /* it is wholly local, so closing a read-only file cannot wait */
  TRUST_OPEN    /* an open has been seen not to wait, as it would for a fanotify listener */
};

/* The trust in the mount that `file` is on. Never blocks. */
enum trust mount_trust(const struct extended_status *file);

/* Classifies the mount of `fd`, if it is unknown, and returns the trust in it. May block. */
enum trust mount_classify(int fd, bool opened_without_waiting);

#endif
