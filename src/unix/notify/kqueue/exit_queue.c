/* Exits by EVFILT_PROC. */
#include "proc/exit_queue.h"
#include "unix.h"

#include <sys/event.h>
#include <time.h>

static int change(int queue, int ident, short filter, unsigned short flags, void *entry) {
  struct kevent event;
  EV_SET(&event, (uintptr_t)ident, filter, flags, filter == EVFILT_PROC ? NOTE_EXIT : 0, 0, entry);
  return status_of(kevent(queue, &event, 1, NULL, 0, NULL));
}

bool exit_queue_may_use_sigchld(void) {
  return false;
}

/* A fork does not inherit it, but a plain exec would. */
int exit_queue_open(void) {
  return descriptor_mark_new(kqueue());
}

int exit_queue_add(int queue, struct exit_entry *entry) {
  if (!entry->shared)
    return change(queue, entry->pid, EVFILT_PROC, EV_ADD, entry);

  /* A kqueue holds one event for each process, so this one gets a kqueue to itself. */
  int own = exit_queue_open();
  if (own < 0)
    return own;
  entry->fd = own;
  int error = change(own, entry->pid, EVFILT_PROC, EV_ADD, entry);
  return error ? error : change(queue, own, EVFILT_READ, EV_ADD, entry);
}

void exit_queue_remove(int queue, struct exit_entry *entry) {
  if (entry->shared)
    (void)change(queue, entry->fd, EVFILT_READ, EV_DELETE, NULL);
  else
    (void)change(queue, entry->pid, EVFILT_PROC, EV_DELETE, NULL);
}

struct exit_entry *exit_queue_next(int queue) {
  static const struct timespec no_wait;
  struct kevent event;
  return kevent(queue, NULL, 0, &event, 1, &no_wait) == 1 ? (void *)event.udata : NULL;
}

/* The fork has closed it already, and the number may be in use again. */
void exit_queue_disown(int fd) {
  (void)fd;
}
