/* Changes within directories, from FSEvents. They arrive on a thread of the system's, and go to
 * the loop by mail.
 *
 * The whole machine has about a thousand streams, and a stream copes with few paths. So a loop has
 * one stream, whose roots contain all its watched directories, and sorts the events itself. A
 * stream's roots are fixed: it is replaced to change them. */
#include "notify/kqueue/directory_stream.h"

#include <fcntl.h>

#include "base/memory.h"
#include "base/table.h"
#include "darwin/fsevents.h"
#include "unix.h"

#define LATENCY_SECONDS 0.05

enum {
  MOST_ROOTS = 16,
  MOST_CHANGES = 16384, /* that wait for the loop; the rest are reported as a loss */

  GONE = FSEVENT_REMOVED | FSEVENT_RENAMED | FSEVENT_UNMOUNT,
  RENAMES = GONE | FSEVENT_CREATED | FSEVENT_MOUNT,
  CHANGES =
      FSEVENT_MODIFIED | FSEVENT_METADATA | FSEVENT_FINDER_INFO | FSEVENT_OWNER | FSEVENT_XATTR
};

/* Paths here are absolute and have no closing slash, so that of "/" is empty. */
struct roots {
  int count;
  char paths[MOST_ROOTS][PATH_MAX];
};

/* A loop has one while it watches a directory. */
struct shared_stream {
  struct loop_part part;
  struct loop *loop;
  dispatch_queue_t queue;
  void *stream;
  struct roots roots;
  struct list directories;
  struct mail mail;

  uv_mutex_t lock; /* guards the rest */
  struct table by_path;
  struct list changes;
  unsigned change_count;
  bool lost;
  bool mailed;
};

/* One watched directory. */
struct directory_stream {
  struct list link;
  struct table_entry entry;
  struct shared_stream *shared;
  struct file_watch *watch;
  size_t length;
  char path[];
};

struct change {
  struct list link;
  struct file_watch *watch;
  int events;
  char name[];
};

static size_t hash_of(const char *path, size_t length) {
  size_t hash = 0;
  for (size_t i = 0; i < length; i++)
    hash = hash * 31 + (unsigned char)path[i];
  return hash;
}

/* Events */

static void free_change(struct shared_stream *shared, struct change *change) {
  list_remove(&change->link);
  shared->change_count--;
  memory_free(change);
}

static void deliver(struct loop *loop, struct mail *mail) {
  (void)loop;
  struct shared_stream *shared = CONTAINER_OF(mail, struct shared_stream, mail);
  uv_mutex_lock(&shared->lock);
  while (!list_is_empty(&shared->changes)) {
    struct change *change = CONTAINER_OF(shared->changes.next, struct change, link);
    fs_event_report(change->watch->owner, change->name, change->events);
    free_change(shared, change);
  }
  if (shared->lost)
    LIST_EACH(link, &shared->directories)
      fs_event_report_loss(CONTAINER_OF(link, struct directory_stream, link)->watch->owner);
  shared->lost = shared->mailed = false;
  uv_mutex_unlock(&shared->lock);
}

static void add_change(const struct directory_stream *directory, const char *name, int events) {
  struct shared_stream *shared = directory->shared;
  size_t size = strlen(name) + 1;
  struct change *change =
      shared->change_count < MOST_CHANGES ? memory_allocate(sizeof *change + size) : NULL;
  if (!change) {
    shared->lost = true;
    return;
  }
  change->watch = directory->watch;
  change->events = events;
  memcpy(change->name, name, size);
  list_append(&shared->changes, &change->link);
  shared->change_count++;
}

/* `rest` is what follows the directory's path in the event's. Of the directory's own events only
 * its going counts: the others can date from before the watch. */
static void record_for(const struct directory_stream *directory, const char *rest, uint32_t flags) {
  int events = (flags & RENAMES ? UV_RENAME : 0) | (flags & CHANGES ? UV_CHANGE : 0);
  if (!rest[0] || !rest[1]) {
    if (flags & GONE)
      add_change(directory, file_watch_name(directory->watch), UV_RENAME);
  } else if (events && (directory->watch->recursive || !strchr(rest + 1, '/'))) {
    add_change(directory, rest + 1, events);
  }
}

/* Offers the event to the watches of the directory that the first `length` bytes name. */
static void record_beneath(struct shared_stream *shared, const char *path, size_t length,
                           uint32_t flags) {
  LIST_EACH(link, table_bucket(&shared->by_path, hash_of(path, length))) {
    struct directory_stream *directory = CONTAINER_OF(link, struct directory_stream, entry.link);
    if (directory->length == length && memcmp(directory->path, path, length) == 0)
      record_for(directory, path + length, flags);
  }
}

static void record(struct shared_stream *shared, const char *path, uint32_t flags) {
  shared->lost |= (flags & FSEVENT_MUST_SCAN) != 0;
  for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
    record_beneath(shared, path, (size_t)(slash - path), flags);
  record_beneath(shared, path, strlen(path), flags);
}

static void on_events(const void *source, void *info, size_t count, void *paths,
                      const uint32_t *flags, const uint64_t *ids) {
  (void)source;
  (void)ids;
  struct shared_stream *shared = info;
  uv_mutex_lock(&shared->lock);
  for (size_t i = 0; i < count; i++)
    record(shared, ((char **)paths)[i], flags[i]);
  if (!shared->mailed && (shared->lost || shared->change_count > 0)) {
    shared->mailed = true;
    mail_send(shared->loop, &shared->mail);
  }
  uv_mutex_unlock(&shared->lock);
}

/* The stream */

static const void *create_array(const struct fsevents *api, const struct roots *roots) {
  const void *strings[MOST_ROOTS];
  int count = 0;
  for (; count < roots->count; count++) {
    const char *path = roots->paths[count];
    strings[count] = api->CFStringCreateWithFileSystemRepresentation(NULL, *path ? path : "/");
    if (!strings[count])
      break;
  }
  const void *array = count == roots->count
                          ? api->CFArrayCreate(NULL, strings, count, api->kCFTypeArrayCallBacks)
                          : NULL;
  while (count > 0)
    api->CFRelease(strings[--count]);
  return array;
}

/* kFSEventStreamCreateFlagWatchRoot is left out: it holds a descriptor for every ancestor. */
static void *create_stream(const struct fsevents *api, struct shared_stream *shared,
                           const struct roots *roots) {
  const void *paths = create_array(api, roots);
  if (!paths)
    return NULL;
  struct fsevents_context context = {.info = shared};
  void *stream =
      api->FSEventStreamCreate(NULL, on_events, &context, paths, FSEVENTS_SINCE_NOW,
                               LATENCY_SECONDS, FSEVENTS_NO_DEFER | FSEVENTS_FILE_EVENTS);
  api->CFRelease(paths);
  return stream;
}

/* Runs on the stream's queue, so that no callback is under way or follows. */
static void stop_stream(void *stream) {
  const struct fsevents *api = fsevents_load();
  api->FSEventStreamStop(stream);
  api->FSEventStreamInvalidate(stream);
  api->FSEventStreamRelease(stream);
}

/* The new stream starts before the old one gives up what it holds, so nothing falls between them.
 * A change made meanwhile may be reported twice. On failure the old one goes on. */
static int replace_stream(struct shared_stream *shared, const struct roots *roots) {
  const struct fsevents *api = fsevents_load();
  void *stream = create_stream(api, shared, roots);
  if (!stream)
    return UV_ENOMEM;
  api->FSEventStreamSetDispatchQueue(stream, shared->queue);
  if (!api->FSEventStreamStart(stream)) {
    api->FSEventStreamInvalidate(stream);
    api->FSEventStreamRelease(stream);
    return UV_EMFILE;
  }
  if (shared->stream) {
    api->FSEventStreamFlushSync(shared->stream);
    dispatch_sync_f(shared->queue, shared->stream, stop_stream);
  }
  shared->stream = stream;
  shared->roots = *roots;
  return 0;
}

/* Roots */

/* The length of the path of the deepest directory that is, or contains, both. */
static size_t common_length(const char *a, const char *b) {
  size_t common = 0;
  for (size_t i = 0;; i++) {
    if ((!a[i] || a[i] == '/') && (!b[i] || b[i] == '/'))
      common = i;
    if (!a[i] || a[i] != b[i])
      return common;
  }
}

static bool contains(const char *root, const char *path) {
  return !root[common_length(root, path)];
}

static void add_root(struct roots *roots, const char *path) {
  memcpy(roots->paths[roots->count++], path, strlen(path) + 1);
}

/* When there is no room for another root, the nearest one is widened to take the path in. */
static int cover(struct shared_stream *shared, const char *path) {
  const struct roots *old = &shared->roots;
  size_t nearest = 0;
  for (int i = 0; i < old->count; i++) {
    if (contains(old->paths[i], path))
      return 0;
    nearest = LARGER(nearest, common_length(old->paths[i], path));
  }
  struct roots roots = {0};
  add_root(&roots, path);
  if (old->count == MOST_ROOTS)
    roots.paths[0][nearest] = '\0';
  for (int i = 0; i < old->count; i++)
    if (!contains(roots.paths[0], old->paths[i]))
      add_root(&roots, old->paths[i]);
  return replace_stream(shared, &roots);
}

static bool is_needed(struct shared_stream *shared, const char *root) {
  LIST_EACH(link, &shared->directories)
    if (contains(root, CONTAINER_OF(link, struct directory_stream, link)->path))
      return true;
  return false;
}

/* Drops the root of `path` if no watch is left beneath it. Keeping it would only cost time. */
static void uncover(struct shared_stream *shared, const char *path) {
  const struct roots *old = &shared->roots;
  struct roots roots = {0};
  for (int i = 0; i < old->count; i++)
    if (!contains(old->paths[i], path) || is_needed(shared, old->paths[i]))
      add_root(&roots, old->paths[i]);
  if (roots.count < old->count)
    (void)replace_stream(shared, &roots);
}

/* Watches */

static int attach_shared_stream(struct loop *loop) {
  if (loop->parts[PART_FSEVENTS])
    return 0;
  struct shared_stream *shared = memory_allocate_zeroed(1, sizeof *shared);
  int error = shared ? uv_mutex_init(&shared->lock) : UV_ENOMEM;
  if (error) {
    memory_free(shared);
    return error;
  }
  shared->loop = loop;
  shared->queue = dispatch_queue_create("xuv.fsevents", DISPATCH_QUEUE_SERIAL);
  shared->mail.deliver = deliver;
  list_init(&shared->directories);
  list_init(&shared->changes);
  table_init(&shared->by_path);
  loop->parts[PART_FSEVENTS] = &shared->part;
  return 0;
}

static void shared_stream_free(struct shared_stream *shared, bool is_inherited) {
  if (!is_inherited) {
    if (shared->stream)
      dispatch_sync_f(shared->queue, shared->stream, stop_stream);
    dispatch_release(shared->queue);
    uv_mutex_destroy(&shared->lock);
  }
  if (shared->mailed)
    mail_withdraw(shared->loop, &shared->mail);
  shared->loop->parts[PART_FSEVENTS] = NULL;
  table_free(&shared->by_path);
  memory_free(shared);
}

int directory_stream_open(struct file_watch *watch, int fd, struct directory_stream **result) {
  if (!fsevents_load())
    return UV_ENOSYS;
  /* Events carry the path as the file system spells it, with links resolved. */
  char path[PATH_MAX];
  if (fcntl(fd, F_GETPATH, path) < 0)
    return -errno;
  size_t length = strcmp(path, "/") == 0 ? 0 : strlen(path);
  struct directory_stream *directory = memory_allocate_zeroed(1, sizeof *directory + length + 1);
  struct loop *loop = loop_of(watch->owner->loop);
  int error = directory ? attach_shared_stream(loop) : UV_ENOMEM;
  if (error) {
    memory_free(directory);
    return error;
  }
  struct shared_stream *shared =
      CONTAINER_OF(loop->parts[PART_FSEVENTS], struct shared_stream, part);
  directory->shared = shared;
  directory->watch = watch;
  directory->length = length;
  memcpy(directory->path, path, length);
  list_append(&shared->directories, &directory->link);
  uv_mutex_lock(&shared->lock);
  table_insert(&shared->by_path, &directory->entry, hash_of(path, length));
  uv_mutex_unlock(&shared->lock);

  error = cover(shared, directory->path);
  if (error)
    directory_stream_close(directory);
  else
    *result = directory;
  return error;
}

static void stop_recording(struct directory_stream *directory) {
  struct shared_stream *shared = directory->shared;
  uv_mutex_lock(&shared->lock);
  table_remove(&shared->by_path, &directory->entry);
  for (struct list *link = shared->changes.next, *next; link != &shared->changes; link = next) {
    next = link->next;
    if (CONTAINER_OF(link, struct change, link)->watch == directory->watch)
      free_change(shared, CONTAINER_OF(link, struct change, link));
  }
  uv_mutex_unlock(&shared->lock);
}

/* A forked child can use neither the frameworks nor what the lock guards, which it may have copied
 * in the middle of a change. */
void directory_stream_close(struct directory_stream *directory) {
  struct shared_stream *shared = directory->shared;
  bool is_inherited = !fsevents_load();
  list_remove(&directory->link);
  if (!is_inherited)
    stop_recording(directory);
  if (list_is_empty(&shared->directories))
    shared_stream_free(shared, is_inherited);
  else if (!is_inherited)
    uncover(shared, directory->path);
  memory_free(directory);
}
