/* File events from kqueue(2)'s EVFILT_VNODE, which takes an open descriptor for each watch. */
#include "notify/notifier.h"

#include <sys/event.h>

#include "base/memory.h"
#include "notify/kqueue/directory_stream.h"
#include "unix.h"

/* Where it exists, this flag keeps a watch from blocking an unmount. */
#ifndef O_EVTONLY
#  define O_EVTONLY O_RDONLY
#endif

#define NOTES_GONE (NOTE_DELETE | NOTE_RENAME | NOTE_REVOKE)
#define NOTES_WRITTEN (NOTE_WRITE | NOTE_EXTEND)

enum {
  EVENTS_PER_TURN = 128
};

struct file_source {
  int fd; /* -1 if there is a stream */
  bool is_directory;
  struct directory_stream *stream;
};

int notifier_open_queue(void) {
  return descriptor_mark_new(kqueue());
}

/* A kqueue is not inherited, and its number may be another file's by now. */
void notifier_abandon_queue(int queue) {
  (void)queue;
}

static int change_filter(struct file_watch *watch, unsigned short action) {
  struct kevent change;
  EV_SET(&change, (uintptr_t)watch->source->fd, EVFILT_VNODE, action,
         NOTES_GONE | NOTES_WRITTEN | NOTE_ATTRIB, 0, watch);
  return status_of(kevent(watch->notifier->watcher.fd, &change, 1, NULL, 0, NULL));
}

static int open_source(struct file_watch *watch, struct file_source *source) {
  SET_UNINTERRUPTED(source->fd, open(watch->path, O_EVTONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (source->fd < 0)
    return source->fd;
  struct stat status;
  int error;
  SET_UNINTERRUPTED(error, fstat(source->fd, &status));
  if (error)
    return error;

  source->is_directory = S_ISDIR(status.st_mode);
  error =
      source->is_directory ? directory_stream_open(watch, source->fd, &source->stream) : UV_ENOSYS;
  if (error == UV_ENOSYS)
    return change_filter(watch, EV_ADD | EV_CLEAR);
  descriptor_close(source->fd);
  source->fd = -1;
  return error;
}

int notifier_add(struct file_watch *watch) {
  watch->source = memory_allocate_zeroed(1, sizeof *watch->source);
  if (!watch->source)
    return UV_ENOMEM;
  int error = open_source(watch, watch->source);
  if (error) {
    notifier_remove(watch);
    watch->source = NULL;
  }
  return error;
}

void notifier_remove(struct file_watch *watch) {
  struct file_source *source = watch->source;
  if (source->stream)
    directory_stream_close(source->stream);
  if (source->fd >= 0) {
    if (watch->notifier->watcher.fd >= 0)
      (void)change_filter(watch, EV_DELETE);
    descriptor_close(source->fd);
  }
  memory_free(source);
}

/* A directory is written when an entry comes or goes. */
static int events_of(unsigned notes, bool is_directory) {
  unsigned renames = NOTES_GONE | (is_directory ? NOTES_WRITTEN : 0);
  return (notes & renames ? UV_RENAME : 0) | (notes & ~renames ? UV_CHANGE : 0);
}

void notifier_read(struct notifier *notifier) {
  static const struct timespec now;
  struct kevent events[EVENTS_PER_TURN];
  int count = kevent(notifier->watcher.fd, NULL, 0, events, EVENTS_PER_TURN, &now);
  for (int i = 0; i < count; i++) {
    struct file_watch *watch = (struct file_watch *)events[i].udata;
    fs_event_report(watch->owner, file_watch_name(watch),
                    events_of(events[i].fflags, watch->source->is_directory));
  }
}

void notifier_free_state(struct notifier *notifier) {
  (void)notifier;
}
