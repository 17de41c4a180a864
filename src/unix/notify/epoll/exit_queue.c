/* Exits by pidfd, gathered in an epoll instance. Linux has them from 5.3. */
#include "proc/exit_queue.h"
#include "unix.h"

#include <sys/epoll.h>
#include <sys/syscall.h>

#ifndef SYS_pidfd_open
#  define SYS_pidfd_open 434
#endif

bool exit_queue_may_use_sigchld(void) {
  return true;
}

int exit_queue_open(void) {
  return (int)count_of(epoll_create1(EPOLL_CLOEXEC));
}

int exit_queue_add(int queue, struct exit_entry *entry) {
  struct epoll_event event = {.events = EPOLLIN, .data.ptr = entry};
  entry->fd = (int)syscall(SYS_pidfd_open, entry->pid, 0);
  return entry->fd < 0 ? -errno : status_of(epoll_ctl(queue, EPOLL_CTL_ADD, entry->fd, &event));
}

void exit_queue_remove(int queue, struct exit_entry *entry) {
  (void)epoll_ctl(queue, EPOLL_CTL_DEL, entry->fd, NULL);
}

struct exit_entry *exit_queue_next(int queue) {
  struct epoll_event event;
  int count;
  SET_UNINTERRUPTED(count, epoll_wait(queue, &event, 1, 0));
  return count == 1 ? event.data.ptr : NULL;
}

void exit_queue_disown(int fd) {
  descriptor_close(fd);
}
