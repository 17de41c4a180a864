/* FSEvents on inotify, in the manner of macOS. Like the real one:
 * - a stream covers all that is beneath its paths, and names it by absolute path;
 * - events wait for the latency, on a thread of the stream's, and are lost if it stops first;
 * - an event keeps the flags of earlier ones for its path, so a write may also say "created";
 * - streams are scarce, and so are the paths of one; a process here gets fewer than there;
 * - using a stream out of order, or from a forked child, is fatal. */
#include "darwin/fsevents.h"

#include <dirent.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "manner.h"

enum {
  MOST_STREAMS = 32,
  MOST_PATHS = 25, /* as many as are safe with 256 descriptors */
  MOST_PENDING = 1024,
  REMEMBERED = 64,
  FSEVENT_USER_DROPPED = 0x0002,
  FSEVENT_IS_FILE = 0x10000,
  FSEVENT_IS_DIRECTORY = 0x20000
};

static void require(bool condition, const char *rule) {
  if (condition)
    return;
  (void)fprintf(stderr, "FSEvents: %s\n", rule);
  abort();
}

/* A queue is only the promise that its work is done one piece at a time. */

struct dispatch_queue {
  pthread_mutex_t running;
};

dispatch_queue_t dispatch_queue_create(const char *label, void *attributes) {
  (void)label, (void)attributes;
  dispatch_queue_t queue = malloc(sizeof *queue);
  *queue = (struct dispatch_queue){PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP};
  return queue;
}

void dispatch_sync_f(dispatch_queue_t queue, void *context, void (*work)(void *)) {
  require(pthread_mutex_lock(&queue->running) == 0, "a queue waits for itself");
  work(context);
  pthread_mutex_unlock(&queue->running);
}

void dispatch_release(dispatch_queue_t queue) {
  free(queue);
}

/* A string is its text, and an array is the texts of its strings, ended by an empty one. */

static const void *create_string(const void *allocator, const char *path) {
  (void)allocator;
  return strdup(path);
}

static const void *create_array(const void *allocator, const void **values, long count,
                                const void *callbacks) {
  (void)allocator, (void)callbacks;
  size_t size = 1;
  for (long i = 0; i < count; i++)
    size += strlen(values[i]) + 1;
  char *texts = calloc(1, size), *end = texts;
  for (long i = 0; i < count; i++)
    end = stpcpy(end, values[i]) + 1;
  return texts;
}

static void release_object(const void *object) {
  free((void *)object);
}

/* Streams. The kernel's lock guards all that their threads touch. */

struct stream {
  enum {
    STREAM_CREATED,
    STREAM_STARTED,
    STREAM_STOPPED,
    STREAM_INVALID
  } state;
  pid_t process;
  fsevents_cb callback;
  void *info;
  dispatch_queue_t queue;
  int latency_ms;
  char *roots[MOST_PATHS];
  int root_count;

  int inotify, stop;
  pthread_t thread;
  char **folders; /* by watch descriptor */
  int folder_count;

  struct batch {
    size_t count;
    char *paths[MOST_PENDING];
    uint32_t flags[MOST_PENDING];
    uint64_t ids[MOST_PENDING];
  } pending;
  struct {
    char *path;
    uint32_t flags;
  } recent[REMEMBERED];
  unsigned next_recent;
};

static int started_streams;

static uint32_t with_earlier_flags(struct stream *stream, const char *path, uint32_t flags) {
  for (int i = 0; i < REMEMBERED; i++)
    if (stream->recent[i].path && strcmp(stream->recent[i].path, path) == 0)
      return stream->recent[i].flags |= flags;
  unsigned slot = stream->next_recent++ % REMEMBERED;
  free(stream->recent[slot].path);
  stream->recent[slot].path = strdup(path);
  return stream->recent[slot].flags = flags;
}

static void add_event(struct stream *stream, const char *path, uint32_t flags) {
  static uint64_t last_id;
  struct batch *batch = &stream->pending;
  if (batch->count == MOST_PENDING)
    return;
  if (batch->count == MOST_PENDING - 1) {
    path = stream->roots[0];
    flags = FSEVENT_MUST_SCAN | FSEVENT_USER_DROPPED;
  }
  size_t i = 0;
  if (flags & FSEVENT_MUST_SCAN) {
    i = batch->count;
  } else {
    flags = with_earlier_flags(stream, path, flags);
    while (i < batch->count && strcmp(batch->paths[i], path) != 0)
      i++;
  }
  if (i == batch->count) {
    batch->paths[batch->count++] = strdup(path);
    batch->flags[i] = 0;
  }
  batch->flags[i] |= flags;
  batch->ids[i] = ++last_id;
}

static void name_folder(struct stream *stream, int watch, const char *path) {
  if (watch >= stream->folder_count) {
    stream->folders =
        (char **)reallocarray((void *)stream->folders, (size_t)watch + 1, sizeof path);
    while (stream->folder_count <= watch)
      stream->folders[stream->folder_count++] = NULL;
  }
  free(stream->folders[watch]);
  stream->folders[watch] = strdup(path);
}

/* What is found in a folder that `is_new` was made before inotify could see it. */
/* NOLINTNEXTLINE(misc-no-recursion): PATH_MAX bounds it. */
static void watch_tree(struct stream *stream, const char *path, bool is_new) {
  int watch = inotify_add_watch(stream->inotify, path,
                                IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB |
                                    IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR | IN_DONT_FOLLOW);
  if (watch < 0)
    return;
  name_folder(stream, watch, path);
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, NULL, NULL);
  for (int i = 0; i < count; free(entries[i++])) {
    const char *name = entries[i]->d_name;
    char *inner;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
        asprintf(&inner, "%s/%s", path, name) < 0)
      continue;
    bool is_folder = entries[i]->d_type == DT_DIR;
    if (is_new)
      add_event(stream, inner,
                FSEVENT_CREATED | (is_folder ? FSEVENT_IS_DIRECTORY : FSEVENT_IS_FILE));
    if (is_folder)
      watch_tree(stream, inner, is_new);
    free(inner);
  }
  free((void *)entries);
}

/* A stream follows paths, and not the folders that once had them. */
static void forget_tree(struct stream *stream, const char *path) {
  size_t length = strlen(path);
  for (int watch = 0; watch < stream->folder_count; watch++) {
    char *folder = stream->folders[watch];
    if (folder && strncmp(folder, path, length) == 0 &&
        (!folder[length] || folder[length] == '/')) {
      free(folder);
      stream->folders[watch] = NULL;
    }
  }
}

static uint32_t flags_of(uint32_t mask) {
  return (mask & IN_CREATE ? FSEVENT_CREATED : 0) |
         (mask & (IN_DELETE | IN_DELETE_SELF) ? FSEVENT_REMOVED : 0) |
         (mask & (IN_MOVE | IN_MOVE_SELF) ? FSEVENT_RENAMED : 0) |
         (mask & IN_MODIFY ? FSEVENT_MODIFIED : 0) | (mask & IN_ATTRIB ? FSEVENT_METADATA : 0);
}

static bool is_root(const struct stream *stream, const char *path) {
  for (int i = 0; i < stream->root_count; i++)
    if (strcmp(stream->roots[i], path) == 0)
      return true;
  return false;
}

static void translate(struct stream *stream, const struct inotify_event *event) {
  if (event->mask & IN_Q_OVERFLOW)
    add_event(stream, stream->roots[0], FSEVENT_MUST_SCAN | FSEVENT_USER_DROPPED);
  const char *folder =
      event->wd >= 0 && event->wd < stream->folder_count ? stream->folders[event->wd] : NULL;
  char *path;
  /* Of any folder but a root, its parent tells. */
  if (!folder || !flags_of(event->mask) || (!event->len && !is_root(stream, folder)) ||
      asprintf(&path, event->len ? "%s/%s" : "%s", folder, event->name) < 0)
    return;
  bool is_folder = !event->len || event->mask & IN_ISDIR;
  add_event(stream, path,
            flags_of(event->mask) | (is_folder ? FSEVENT_IS_DIRECTORY : FSEVENT_IS_FILE));
  if (is_folder && event->mask & (IN_MOVED_FROM | IN_MOVE_SELF))
    forget_tree(stream, path);
  if (is_folder && event->mask & (IN_CREATE | IN_MOVED_TO))
    watch_tree(stream, path, event->mask & IN_CREATE);
  free(path);
}

static void read_changes(struct stream *stream) {
  _Alignas(struct inotify_event) char events[4096];
  for (ssize_t size; (size = read(stream->inotify, events, sizeof events)) > 0;) {
    for (const char *next = events; next < events + size;) {
      const struct inotify_event *event = (const void *)next;
      translate(stream, event);
      next += sizeof *event + event->len;
    }
  }
}

static void free_paths(struct batch *batch) {
  while (batch->count > 0)
    free(batch->paths[--batch->count]);
}

/* On the stream's queue, which also guards `pending`. */
static void deliver(void *context) {
  struct stream *stream = context;
  kernel_lock();
  read_changes(stream);
  kernel_unlock();
  struct batch *batch = &stream->pending;
  if (batch->count > 0)
    stream->callback(stream, stream->info, batch->count, (void *)batch->paths, batch->flags,
                     batch->ids);
  free_paths(batch);
}

static bool is_stopped_within(const struct stream *stream, int ms) {
  struct timespec time = {ms / 1000, ms % 1000 * KERNEL_MS};
  return ppoll(&(struct pollfd){stream->stop, POLLIN, 0}, 1, &time, NULL) > 0;
}

/* It must not wait for the queue, on which the stream may be being stopped. */
static void *run(void *context) {
  struct stream *stream = context;
  struct pollfd sources[] = {{stream->stop, POLLIN, 0}, {stream->inotify, POLLIN, 0}};
  while (ppoll(sources, 2, NULL, NULL) >= 0 && !is_stopped_within(stream, stream->latency_ms)) {
    if (pthread_mutex_trylock(&stream->queue->running) != 0)
      continue;
    deliver(stream);
    pthread_mutex_unlock(&stream->queue->running);
  }
  return NULL;
}

static void *create_stream(const void *allocator, fsevents_cb callback,
                           struct fsevents_context *context, const void *paths, uint64_t since,
                           double latency, uint32_t flags) {
  (void)allocator;
  require(since == FSEVENTS_SINCE_NOW && flags & FSEVENTS_FILE_EVENTS, "that is not emulated");
  struct stream *stream = calloc(1, sizeof *stream);
  stream->process = getpid();
  stream->callback = callback;
  stream->info = context->info;
  stream->latency_ms = (int)(latency * 1000) / (flags & FSEVENTS_NO_DEFER ? 5 : 1);
  for (const char *path = paths; *path; path += strlen(path) + 1) {
    require(stream->root_count < MOST_PATHS, "a stream has too many paths");
    stream->roots[stream->root_count++] = strdup(path);
  }
  require(stream->root_count > 0, "a stream has no path");
  return stream;
}

static struct stream *usable(void *object, bool in_order) {
  require(((struct stream *)object)->process == getpid(), "a forked child uses a stream");
  require(in_order, "a stream is used out of order");
  return object;
}

#define IN_STATE(object, wanted) usable(object, ((struct stream *)(object))->state == (wanted))

static void set_queue(void *object, dispatch_queue_t queue) {
  IN_STATE(object, STREAM_CREATED)->queue = queue;
}

static unsigned char start_stream(void *object) {
  struct stream *stream = IN_STATE(object, STREAM_CREATED);
  require(stream->queue, "a stream starts without a queue");
  kernel_lock();
  stream->inotify = kernel_open_hidden(SYS_inotify_init1, IN_CLOEXEC | IN_NONBLOCK, 0);
  stream->stop = kernel_open_hidden(SYS_eventfd2, 0, EFD_CLOEXEC);
  for (int i = 0; i < stream->root_count; i++)
    watch_tree(stream, stream->roots[i], false);
  bool started = started_streams < MOST_STREAMS && stream->inotify >= 0 && stream->stop >= 0 &&
                 kernel_start_thread(&stream->thread, run, stream);
  if (started) {
    started_streams++;
    stream->state = STREAM_STARTED;
  } else {
    kernel_close_hidden(stream->inotify);
    kernel_close_hidden(stream->stop);
  }
  kernel_unlock();
  return started;
}

static void flush_stream(void *object) {
  struct stream *stream = IN_STATE(object, STREAM_STARTED);
  dispatch_sync_f(stream->queue, stream, deliver);
}

static void stop_stream(void *object) {
  struct stream *stream = IN_STATE(object, STREAM_STARTED);
  eventfd_write(stream->stop, 1);
  pthread_join(stream->thread, NULL);
  kernel_lock();
  kernel_close_hidden(stream->inotify);
  kernel_close_hidden(stream->stop);
  started_streams--;
  kernel_unlock();
  stream->state = STREAM_STOPPED;
}

static void invalidate_stream(void *object) {
  struct stream *stream = object;
  usable(stream, stream->state == STREAM_CREATED || stream->state == STREAM_STOPPED);
  stream->state = STREAM_INVALID;
}

static void release_stream(void *object) {
  struct stream *stream = IN_STATE(object, STREAM_INVALID);
  for (int i = 0; i < stream->root_count; i++)
    free(stream->roots[i]);
  for (int i = 0; i < stream->folder_count; i++)
    free(stream->folders[i]);
  for (int i = 0; i < REMEMBERED; i++)
    free(stream->recent[i].path);
  free((void *)stream->folders);
  free(stream);
}

/* Loading */

static const struct fsevents framework = {
    .CFStringCreateWithFileSystemRepresentation = create_string,
    .CFArrayCreate = create_array,
    .CFRelease = release_object,
    .kCFTypeArrayCallBacks = &framework,
    .FSEventStreamCreate = create_stream,
    .FSEventStreamSetDispatchQueue = set_queue,
    .FSEventStreamStart = start_stream,
    .FSEventStreamFlushSync = flush_stream,
    .FSEventStreamStop = stop_stream,
    .FSEventStreamInvalidate = invalidate_stream,
    .FSEventStreamRelease = release_stream,
};

void *framework_open(const char *path, int mode) {
  (void)mode;
  return manner_is_macos() && strstr(path, "/CoreServices.framework/") ? (void *)&framework : NULL;
}

void *framework_symbol(void *library, const char *name) {
  void *symbol = NULL;
#define OFFER(member)                                                                              \
  if (strcmp(name, #member) == 0)                                                                  \
    memcpy((void *)&symbol, (const void *)&((struct fsevents *)library)->member, sizeof symbol);
  FSEVENTS_SYMBOLS(OFFER)
  return symbol;
}
