/* The reactor as bare system calls: the kernel's limit. It has no timers. */
#include "reactor.h"

#include <sys/epoll.h>

enum {
  MOST_DESCRIPTORS = 1024
};

static int poller;
static void (*callbacks[MOST_DESCRIPTORS])(int fd);

void reactor_open(void) {
  poller = epoll_create1(0);
}

void reactor_watch(int fd, void (*on_readable)(int fd)) {
  struct epoll_event event = {.events = EPOLLIN, .data.fd = fd};
  REQUIRE(fd < MOST_DESCRIPTORS && epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) == 0);
  callbacks[fd] = on_readable;
}

void reactor_run_once(bool block) {
  struct epoll_event ready[MOST_DESCRIPTORS];
  int count = epoll_wait(poller, ready, MOST_DESCRIPTORS, block ? -1 : 0);
  for (int i = 0; i < count; i++)
    callbacks[ready[i].data.fd](ready[i].data.fd);
}
