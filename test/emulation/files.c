/* Changes to watched files. inotify says more than these kernels would, so names are dropped. */
#include "kernel.h"

#include <errno.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ENTRY_EVENTS (IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO)
#define ALL_EVENTS (ENTRY_EVENTS | IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF)

static int add_watch(const struct kernel_queue *queue, int fd, const char *suffix) {
  char path[64];
  (void)snprintf(path, sizeof path, "/proc/self/fd/%d%s", fd, suffix);
  return inotify_add_watch(queue->files, path, ALL_EVENTS);
}

int kernel_watch(struct kernel_queue *queue, struct interest *interest, unsigned changes) {
  if (queue->files < 0) {
    queue->files = kernel_open_hidden(SYS_inotify_init1, IN_CLOEXEC | IN_NONBLOCK, 0);
    if (kernel_poll_own(queue, queue->files) != 0)
      return ENOMEM;
  }
  kernel_read_changes(queue); /* They are older than this interest. */
  interest->changes_wanted = changes;
  interest->watch = add_watch(queue, interest->fd, "");
  if (interest->watch < 0 || fstat(interest->fd, &interest->status) != 0)
    return errno == ENOSPC ? ENOMEM : errno;
  /* While a directory is open, only its parent hears that it was removed. */
  if (S_ISDIR(interest->status.st_mode))
    interest->parent_watch = add_watch(queue, interest->fd, "/..");
  return 0;
}

static void remove_if_unused(struct kernel_queue *queue, int watch) {
  if (watch < 0)
    return;
  for (struct interest *other = NULL; (other = kernel_next(queue, other));)
    if (other->watch == watch || other->parent_watch == watch)
      return;
  inotify_rm_watch(queue->files, watch);
}

void kernel_unwatch(struct kernel_queue *queue, struct interest *interest) {
  remove_if_unused(queue, interest->watch);
  remove_if_unused(queue, interest->parent_watch);
}

/* What the file's new status shows. */
static unsigned compare_status(struct interest *interest) {
  struct stat before = interest->status, *after = &interest->status;
  if (fstat(interest->fd, after) != 0)
    return 0;
  if (after->st_nlink < before.st_nlink && (after->st_nlink == 0 || !S_ISDIR(after->st_mode)))
    return CHANGE_REMOVED;
  unsigned changes = after->st_nlink != before.st_nlink ? CHANGE_LINKS : 0;
  if (S_ISREG(after->st_mode) && after->st_size != before.st_size)
    changes |= after->st_size > before.st_size ? CHANGE_GREW : CHANGE_SHRANK;
  return changes;
}

static unsigned changes_of(struct interest *interest, const struct inotify_event *event) {
  if (event->mask & IN_Q_OVERFLOW)
    return compare_status(interest) | CHANGE_CONTENT;
  if (event->wd != interest->watch)
    return event->wd == interest->parent_watch ? compare_status(interest) : 0;

  unsigned changes = compare_status(interest);
  if (event->len > 0)
    return changes | (event->mask & ENTRY_EVENTS ? CHANGE_CONTENT : 0);
  if (event->mask & IN_ATTRIB && !(changes & (CHANGE_LINKS | CHANGE_REMOVED)))
    changes |= CHANGE_ATTRIBUTES;
  return changes | (event->mask & IN_MODIFY ? CHANGE_CONTENT : 0) |
         (event->mask & IN_MOVE_SELF ? CHANGE_MOVED : 0);
}

void kernel_read_changes(struct kernel_queue *queue) {
  _Alignas(struct inotify_event) char events[4096];
  ssize_t size;
  while (queue->files >= 0 && (size = read(queue->files, events, sizeof events)) > 0) {
    for (struct interest *interest = NULL; (interest = kernel_next(queue, interest));) {
      unsigned changes = 0;
      for (const char *next = events; interest->watch >= 0 && next < events + size;) {
        const struct inotify_event *event = (const void *)next;
        changes |= changes_of(interest, event);
        next += sizeof *event + event->len;
      }
      if (changes & interest->changes_wanted)
        kernel_post(queue, interest, changes & interest->changes_wanted);
    }
  }
}
