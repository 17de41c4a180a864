/* The parts of FSEvents and CoreFoundation that watching needs. They are loaded on first use,
 * because linking the frameworks slows the start of every program and makes it unsafe to fork. */
#ifndef XUV_UNIX_DARWIN_FSEVENTS_H
#define XUV_UNIX_DARWIN_FSEVENTS_H

#include <dispatch/dispatch.h>

#include "base/base.h"

#define FSEVENTS_SINCE_NOW UINT64_MAX

/* kFSEventStreamCreateFlag* */
enum {
  FSEVENTS_NO_DEFER = 0x02,
  FSEVENTS_FILE_EVENTS = 0x10
};

/* kFSEventStreamEventFlag* */
enum {
  FSEVENT_MUST_SCAN = 0x0001,
  FSEVENT_MOUNT = 0x0040,
  FSEVENT_UNMOUNT = 0x0080,
  FSEVENT_CREATED = 0x0100,
  FSEVENT_REMOVED = 0x0200,
  FSEVENT_METADATA = 0x0400,
  FSEVENT_RENAMED = 0x0800,
  FSEVENT_MODIFIED = 0x1000,
  FSEVENT_FINDER_INFO = 0x2000,
  FSEVENT_OWNER = 0x4000,
  FSEVENT_XATTR = 0x8000
};

/* FSEventStreamContext */
struct fsevents_context {
  long version;
  void *info;
  void *retain;
  void *release;
  void *describe;
};

typedef void (*fsevents_cb)(const void *stream, void *info, size_t count, void *paths,
                            const uint32_t *flags, const uint64_t *ids);

struct fsevents {
  const void *(*CFStringCreateWithFileSystemRepresentation)(const void *allocator,
                                                            const char *path);
  const void *(*CFArrayCreate)(const void *allocator, const void **values, long count,
                               const void *callbacks);
  void (*CFRelease)(const void *object);
  const void *kCFTypeArrayCallBacks;
  void *(*FSEventStreamCreate)(const void *allocator, fsevents_cb callback,
                               struct fsevents_context *context, const void *paths, uint64_t since,
                               double latency, uint32_t flags);
  void (*FSEventStreamSetDispatchQueue)(void *stream, dispatch_queue_t queue);
  unsigned char (*FSEventStreamStart)(void *stream);
  void (*FSEventStreamFlushSync)(void *stream);
  void (*FSEventStreamStop)(void *stream);
  void (*FSEventStreamInvalidate)(void *stream);
  void (*FSEventStreamRelease)(void *stream);
};

/* Applies EACH to the name of every member. */
#define FSEVENTS_SYMBOLS(EACH)                                                                     \
  EACH(CFStringCreateWithFileSystemRepresentation)                                                 \
  EACH(CFArrayCreate)                                                                              \
  EACH(CFRelease)                                                                                  \
  EACH(kCFTypeArrayCallBacks)                                                                      \
  EACH(FSEventStreamCreate)                                                                        \
  EACH(FSEventStreamSetDispatchQueue)                                                              \
  EACH(FSEventStreamStart)                                                                         \
  EACH(FSEventStreamFlushSync)                                                                     \
  EACH(FSEventStreamStop)                                                                          \
  EACH(FSEventStreamInvalidate)                                                                    \
  EACH(FSEventStreamRelease)

/* NULL if they cannot be loaded, and in a child forked since they were: there they do not work. */
const struct fsevents *fsevents_load(void);

#endif
