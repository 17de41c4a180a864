/* Event ports, like POSIX itself, have no source for the exit of a process. With no queue to open,
 * every child is left to SIGCHLD. */
#include "proc/exit_queue.h"

bool exit_queue_may_use_sigchld(void) {
  return true;
}

int exit_queue_open(void) {
  return UV_ENOSYS;
}

int exit_queue_add(int queue, struct exit_entry *entry) {
  (void)queue, (void)entry;
  return UV_ENOSYS;
}

void exit_queue_remove(int queue, struct exit_entry *entry) {
  (void)queue, (void)entry;
}

struct exit_entry *exit_queue_next(int queue) {
  (void)queue;
  return NULL;
}

void exit_queue_disown(int fd) {
  (void)fd;
}
