/* A kqueue says that a directory has changed, but not where. macOS has a service that does. */
#ifndef XUV_UNIX_NOTIFY_DIRECTORY_STREAM_H
#define XUV_UNIX_NOTIFY_DIRECTORY_STREAM_H

#include "notify/notifier.h"

struct directory_stream;

/* Reports the changes within the open directory `fd` to `watch`. UV_ENOSYS except on macOS. */
int directory_stream_open(struct file_watch *watch, int fd, struct directory_stream **result);
void directory_stream_close(struct directory_stream *directory);

#endif
