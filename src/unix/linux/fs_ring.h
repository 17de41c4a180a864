/* File requests through io_uring, for loops that ask for it. */
#ifndef XUV_UNIX_LINUX_FS_RING_H
#define XUV_UNIX_LINUX_FS_RING_H

#include "loop/loop.h"

/* Whether the loop or XUV_IO_URING has asked for io_uring, and the latter does not forbid it. */
bool ring_is_wanted(const struct loop *loop);

/* Gives the request to its loop's ring, which is made on first use. False if the request does not
 * suit a ring, or if the ring is full, missing or forbidden. */
bool ring_submit(uv_fs_t *req);

#endif
