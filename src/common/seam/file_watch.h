/* The OS's notifications of changes to files. A watch only reports, on the loop's thread. Reports
 * are queued, so no user code runs, and no watch opens or closes, while the OS side is at work. */
#ifndef XUV_SEAM_FILE_WATCH_H
#define XUV_SEAM_FILE_WATCH_H

#include "base/base.h"

struct file_watch;

/* Watches `path`, which lasts until the watch is closed. Every change made after this returns is
 * reported, or its loss is. An OS that cannot watch subdirectories ignores `recursive`. */
int file_watch_open(uv_fs_event_t *owner, const char *path, bool recursive,
                    struct file_watch **result);

/* Nothing is reported afterwards. */
void file_watch_close(struct file_watch *watch);

/* Whether both are known to watch one file in one way, so that they report the same. */
bool file_watch_is_same(const struct file_watch *watch, const struct file_watch *other);

/* What a watch calls. Each `name` is copied, and none of them can fail. */

/* `events` is a set of uv_fs_event. */
void fs_event_report(uv_fs_event_t *owner, const char *name, int events);

/* Something has changed, but what is not known. */
void fs_event_report_loss(uv_fs_event_t *owner);

/* `name`, or everything if that is NULL, cannot be watched. */
void fs_event_report_error(uv_fs_event_t *owner, const char *name, int error);

/* The owner's close callback waits while it is pinned, for a closed watch that the OS has yet to
 * let go of. Pins are counted. */
void fs_event_pin(uv_fs_event_t *owner);
void fs_event_unpin(uv_fs_event_t *owner);

#endif
