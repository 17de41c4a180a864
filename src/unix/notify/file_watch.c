/* A loop's file watches, and the kernel queue that they share. */
#include "base/memory.h"
#include "notify/notifier.h"

static void on_readable(struct loop *loop, struct watcher *watcher, unsigned events) {
  (void)loop;
  (void)events;
  notifier_read(CONTAINER_OF(watcher, struct notifier, watcher));
}

static int open_queue(struct loop *loop, struct notifier *notifier) {
  if (notifier->watcher.fd >= 0)
    return 0;
  int queue = notifier_open_queue();
  if (queue < 0)
    return queue;
  notifier->watcher.fd = queue;
  watcher_start(loop, &notifier->watcher, IO_READ);
  return 0;
}

static void release_source(struct file_watch *watch) {
  if (watch->source)
    notifier_remove(watch);
  watch->source = NULL;
}

static void on_loop_close(struct loop *loop, struct loop_part *part) {
  struct notifier *notifier = CONTAINER_OF(part, struct notifier, part);
  watcher_close(loop, &notifier->watcher);
  notifier_free_state(notifier);
  memory_free(notifier);
}

/* The child watches the same paths through a queue of its own. */
static int on_loop_fork(struct loop *loop, struct loop_part *part) {
  struct notifier *notifier = CONTAINER_OF(part, struct notifier, part);
  if (notifier->watcher.fd >= 0) {
    watcher_drop(loop, &notifier->watcher);
    notifier_abandon_queue(notifier->watcher.fd);
    notifier->watcher.fd = -1;
  }
  LIST_EACH(link, &notifier->watches)
    release_source(CONTAINER_OF(link, struct file_watch, link));
  notifier_free_state(notifier);

  LIST_EACH(link, &notifier->watches) {
    struct file_watch *watch = CONTAINER_OF(link, struct file_watch, link);
    int error = open_queue(loop, notifier);
    if (error)
      return error;
    error = notifier_add(watch);
    if (error)
      fs_event_report_error(watch->owner, NULL, error);
  }
  return 0;
}

static struct notifier *notifier_for(struct loop *loop) {
  if (loop->parts[PART_FS_EVENTS])
    return CONTAINER_OF(loop->parts[PART_FS_EVENTS], struct notifier, part);
  struct notifier *notifier = memory_allocate(sizeof *notifier);
  if (!notifier)
    return NULL;
  notifier->part = (struct loop_part){.close = on_loop_close, .fork = on_loop_fork};
  watcher_init(&notifier->watcher, -1, on_readable);
  list_init(&notifier->watches);
  notifier->state = NULL;
  loop->parts[PART_FS_EVENTS] = &notifier->part;
  return notifier;
}

int file_watch_open(uv_fs_event_t *owner, const char *path, bool recursive,
                    struct file_watch **result) {
  struct loop *loop = loop_of(owner->loop);
  struct notifier *notifier = notifier_for(loop);
  int error = notifier ? open_queue(loop, notifier) : UV_ENOMEM;
  if (error)
    return error;

  struct file_watch *watch = memory_allocate(sizeof *watch);
  if (!watch)
    return UV_ENOMEM;
  *watch = (struct file_watch){
      .notifier = notifier, .owner = owner, .path = path, .recursive = recursive};
  error = notifier_add(watch);
  if (error) {
    memory_free(watch);
    return error;
  }
  list_append(&notifier->watches, &watch->link);
  *result = watch;
  return 0;
}

void file_watch_close(struct file_watch *watch) {
  release_source(watch);
  list_remove(&watch->link);
  memory_free(watch);
}

bool file_watch_is_same(const struct file_watch *watch, const struct file_watch *other) {
  return watch->file_id != 0 && watch->file_id == other->file_id &&
         watch->recursive == other->recursive;
}
