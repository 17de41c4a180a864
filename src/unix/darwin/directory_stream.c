/* Changes within a directory, from FSEvents. They arrive on a thread of the system's, and go to
 * the loop by mail. */
#include "notify/kqueue/directory_stream.h"

#include "base/memory.h"
#include "darwin/fsevents.h"
#include "unix.h"

#define LATENCY_SECONDS 0.05

enum {
  RENAMES = FSEVENT_CREATED | FSEVENT_REMOVED | FSEVENT_RENAMED | FSEVENT_ROOT_CHANGED |
            FSEVENT_MOUNT | FSEVENT_UNMOUNT,
  CHANGES =
      FSEVENT_MODIFIED | FSEVENT_METADATA | FSEVENT_FINDER_INFO | FSEVENT_OWNER | FSEVENT_XATTR
};

struct change {
  struct list link;
  int events;
  char name[];
};

struct directory_stream {
  struct file_watch *watch;
  void *stream;
  dispatch_queue_t queue;
  struct mail mail;

  uv_mutex_t lock; /* guards the next three */
  struct list changes;
  bool lost;
  bool mailed;

  size_t root_length; /* without a closing slash */
  char root[PATH_MAX];
};

static void deliver(struct loop *loop, struct mail *mail) {
  (void)loop;
  struct directory_stream *stream = CONTAINER_OF(mail, struct directory_stream, mail);
  uv_mutex_lock(&stream->lock);
  for (struct list *link; (link = list_take(&stream->changes));) {
    struct change *change = CONTAINER_OF(link, struct change, link);
    fs_event_report(stream->watch->owner, change->name, change->events);
    memory_free(change);
  }
  if (stream->lost)
    fs_event_report_loss(stream->watch->owner);
  stream->lost = stream->mailed = false;
  uv_mutex_unlock(&stream->lock);
}

/* The name to report for `path`, or NULL if the watch does not cover it. */
static const char *name_of(const struct directory_stream *stream, const char *path,
                           uint32_t flags) {
  if (flags & FSEVENT_ROOT_CHANGED)
    return file_watch_name(stream->watch);
  /* The directory's own events are left out: they can date from before the watch. */
  if (strncmp(path, stream->root, stream->root_length) != 0 || path[stream->root_length] != '/')
    return NULL;
  const char *name = path + stream->root_length + 1;
  return *name && (stream->watch->recursive || !strchr(name, '/')) ? name : NULL;
}

static void record(struct directory_stream *stream, const char *path, uint32_t flags) {
  stream->lost |= (flags & FSEVENT_MUST_SCAN) != 0;
  const char *name = name_of(stream, path, flags);
  int events = (flags & RENAMES ? UV_RENAME : 0) | (flags & CHANGES ? UV_CHANGE : 0);
  if (!name || !events)
    return;
  size_t size = strlen(name) + 1;
  struct change *change = memory_allocate(sizeof *change + size);
  if (!change) {
    stream->lost = true;
    return;
  }
  change->events = events;
  memcpy(change->name, name, size);
  list_append(&stream->changes, &change->link);
}

static void on_events(const void *source, void *info, size_t count, void *paths,
                      const uint32_t *flags, const uint64_t *ids) {
  (void)source;
  (void)ids;
  struct directory_stream *stream = info;
  uv_mutex_lock(&stream->lock);
  for (size_t i = 0; i < count; i++)
    record(stream, ((char **)paths)[i], flags[i]);
  if (!stream->mailed && (stream->lost || !list_is_empty(&stream->changes))) {
    stream->mailed = true;
    mail_send(loop_of(stream->watch->owner->loop), &stream->mail);
  }
  uv_mutex_unlock(&stream->lock);
}

static void *create_stream(const struct fsevents *api, struct directory_stream *stream) {
  const void *path = api->CFStringCreateWithFileSystemRepresentation(NULL, stream->root);
  if (!path)
    return NULL;
  const void *paths = api->CFArrayCreate(NULL, &path, 1, api->kCFTypeArrayCallBacks);
  api->CFRelease(path);
  if (!paths)
    return NULL;
  struct fsevents_context context = {.info = stream};
  void *created = api->FSEventStreamCreate(
      NULL, on_events, &context, paths, FSEVENTS_SINCE_NOW, LATENCY_SECONDS,
      FSEVENTS_NO_DEFER | FSEVENTS_WATCH_ROOT | FSEVENTS_FILE_EVENTS);
  api->CFRelease(paths);
  return created;
}

static int start(const struct fsevents *api, struct directory_stream *stream, int directory) {
  /* Events carry the path as the file system spells it, with links resolved. */
  if (fcntl(directory, F_GETPATH, stream->root) < 0)
    return -errno;
  stream->root_length = strcmp(stream->root, "/") == 0 ? 0 : strlen(stream->root);
  stream->queue = dispatch_queue_create("xuv.fsevents", DISPATCH_QUEUE_SERIAL);
  void *created = stream->queue ? create_stream(api, stream) : NULL;
  if (!created)
    return UV_ENOMEM;
  api->FSEventStreamSetDispatchQueue(created, stream->queue);
  if (!api->FSEventStreamStart(created)) {
    api->FSEventStreamInvalidate(created);
    api->FSEventStreamRelease(created);
    return UV_EMFILE;
  }
  stream->stream = created;
  return 0;
}

int directory_stream_open(struct file_watch *watch, int directory,
                          struct directory_stream **result) {
  const struct fsevents *api = fsevents_load();
  if (!api)
    return UV_ENOSYS;
  struct directory_stream *stream = memory_allocate_zeroed(1, sizeof *stream);
  int error = stream ? uv_mutex_init(&stream->lock) : UV_ENOMEM;
  if (error) {
    memory_free(stream);
    return error;
  }
  stream->watch = watch;
  stream->mail.deliver = deliver;
  list_init(&stream->changes);
  error = start(api, stream, directory);
  if (error)
    directory_stream_close(stream);
  else
    *result = stream;
  return error;
}

/* Runs on the stream's queue, so that no callback is under way or follows. */
static void stop(void *created) {
  const struct fsevents *api = fsevents_load();
  api->FSEventStreamStop(created);
  api->FSEventStreamInvalidate(created);
  api->FSEventStreamRelease(created);
}

void directory_stream_close(struct directory_stream *stream) {
  /* A forked child can use neither the frameworks nor what the lock guards, which it may have
   * copied in the middle of a change. */
  if (fsevents_load()) {
    if (stream->stream)
      dispatch_sync_f(stream->queue, stream->stream, stop);
    if (stream->queue)
      dispatch_release(stream->queue);
    for (struct list *link; (link = list_take(&stream->changes));)
      memory_free(CONTAINER_OF(link, struct change, link));
    uv_mutex_destroy(&stream->lock);
  }
  if (stream->mailed)
    mail_withdraw(loop_of(stream->watch->owner->loop), &stream->mail);
  memory_free(stream);
}
