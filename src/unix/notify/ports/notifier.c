/* File events from an event port's PORT_SOURCE_FILE. An association is with a path, fires once,
 * and fires at once if the file's times are not those given. */
#include "notify/notifier.h"

#include <limits.h>
#include <port.h>
#include <stdlib.h>

#include "base/memory.h"
#include "unix.h"

#define WANTED_EVENTS (FILE_MODIFIED | FILE_ATTRIB)

enum {
  EVENTS_PER_TURN = 128
};

struct file_source {
  struct file_obj object;
  bool is_directory;
  char path[]; /* absolute, since it is looked up again after every event */
};

int notifier_open_queue(void) {
  return descriptor_mark_new(port_create());
}

void notifier_abandon_queue(int queue) {
  descriptor_close(queue);
}

static int associate(struct file_watch *watch) {
  struct file_source *source = watch->source;
  struct stat status;
  int error;
  SET_UNINTERRUPTED(error, stat(source->path, &status));
  if (error)
    return error;
  source->is_directory = S_ISDIR(status.st_mode);
  source->object = (struct file_obj){.fo_name = source->path,
                                     .fo_atime = status.st_atim,
                                     .fo_mtime = status.st_mtim,
                                     .fo_ctime = status.st_ctim};
  return status_of(port_associate(watch->notifier->watcher.fd, PORT_SOURCE_FILE,
                                  (uintptr_t)&source->object, WANTED_EVENTS, watch));
}

int notifier_add(struct file_watch *watch) {
  char path[PATH_MAX];
  while (!realpath(watch->path, path))
    if (errno != EINTR)
      return -errno;
  size_t size = strlen(path) + 1;
  watch->source = memory_allocate(sizeof *watch->source + size);
  if (!watch->source)
    return UV_ENOMEM;
  memcpy(watch->source->path, path, size);
  int error = associate(watch);
  if (error) {
    memory_free(watch->source);
    watch->source = NULL;
  }
  return error;
}

/* Dissociating also withdraws an event that is waiting in the port. */
void notifier_remove(struct file_watch *watch) {
  if (watch->notifier->watcher.fd >= 0)
    (void)port_dissociate(watch->notifier->watcher.fd, PORT_SOURCE_FILE,
                          (uintptr_t)&watch->source->object);
  memory_free(watch->source);
}

/* A directory is modified when an entry comes or goes. The events that come unasked all say that
 * the path no longer leads to the same file. */
static int events_of(int happened, bool is_directory) {
  int changes = is_directory ? FILE_ATTRIB : WANTED_EVENTS;
  return happened & ~changes ? UV_RENAME : UV_CHANGE;
}

/* The association is renewed before the user is told of the event, so what changes in between is
 * there to be seen. */
static void on_event(struct file_watch *watch, int happened) {
  int events = events_of(happened, watch->source->is_directory);
  int error = associate(watch);
  bool gone = error == UV_ENOENT || error == UV_ENOTDIR;
  fs_event_report(watch->owner, file_watch_name(watch), events | (gone ? UV_RENAME : 0));
  if (error && !gone)
    fs_event_report_error(watch->owner, NULL, error);
}

void notifier_read(struct notifier *notifier) {
  for (int i = 0; i < EVENTS_PER_TURN; i++) {
    struct timespec now = {0};
    port_event_t event;
    if (port_get(notifier->watcher.fd, &event, &now) < 0)
      return;
    on_event(event.portev_user, event.portev_events);
  }
}

void notifier_free_state(struct notifier *notifier) {
  (void)notifier;
}
