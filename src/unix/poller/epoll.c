/* The poller on epoll. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include "poller/backend.h"
#include "unix.h"

/* Stands for the poller's own descriptors in an event. */
enum {
  OWN = -1
};

/* Edge-triggered, so that they never have to be read. */
static int watch_own(const struct poller *poller, int fd) {
  struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.fd = OWN};
  return status_of(epoll_ctl(poller->fd, EPOLL_CTL_ADD, fd, &event));
}

int poller_open(struct poller *poller) {
  poller->timer_fd = -1;
  poller->fd = epoll_create1(EPOLL_CLOEXEC);
  if (poller->fd < 0)
    return -errno;
  poller->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  int error = poller->wake_fd < 0 ? -errno : watch_own(poller, poller->wake_fd);
  if (error)
    poller_close(poller);
  return error;
}

static void close_if_open(int *fd) {
  if (*fd >= 0)
    descriptor_close(*fd);
  *fd = -1;
}

void poller_close(struct poller *poller) {
  close_if_open(&poller->timer_fd);
  close_if_open(&poller->wake_fd);
  close_if_open(&poller->fd);
}

static int replace(int fd, int replacement) {
  RETURN_UNINTERRUPTED(dup3(replacement, fd, O_CLOEXEC) < 0 ? -1 : 0);
}

/* The numbers stay the same: an embedder has one, and another thread may be using the other. */
int poller_reopen(struct poller *poller) {
  struct poller fresh = {0};
  int error = poller_open(&fresh);
  if (error)
    return error;
  error = replace(poller->wake_fd, fresh.wake_fd);
  if (!error)
    error = replace(poller->fd, fresh.fd);
  poller_close(&fresh);
  close_if_open(&poller->timer_fd);
  return error;
}

int poller_fd(const struct poller *poller) {
  return poller->fd;
}

void poller_wake(struct poller *poller) {
  const uint64_t one = 1;
  int saved = errno;
  while (interrupted(write(poller->wake_fd, &one, sizeof one)))
    continue;
  errno = saved;
}

static uint32_t to_epoll(unsigned events) {
  return (events & IO_READ ? EPOLLIN : 0) | (events & IO_WRITE ? EPOLLOUT : 0) |
         (events & IO_PEER_DONE ? EPOLLRDHUP : 0) | (events & IO_URGENT ? EPOLLPRI : 0);
}

static unsigned from_epoll(uint32_t events) {
  return (events & EPOLLIN ? IO_READ : 0) | (events & EPOLLOUT ? IO_WRITE : 0) |
         (events & EPOLLRDHUP ? IO_PEER_DONE : 0) | (events & EPOLLPRI ? IO_URGENT : 0) |
         (events & EPOLLERR ? IO_ERROR : 0) | (events & EPOLLHUP ? IO_HANGUP : 0);
}

int poller_watch(struct poller *poller, int fd, unsigned before, unsigned after) {
  struct epoll_event event = {.events = to_epoll(after), .data.fd = fd};
  int operation = !after ? EPOLL_CTL_DEL : before ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
  int error = status_of(epoll_ctl(poller->fd, operation, fd, &event));
  if (after && (error == UV_EEXIST || error == UV_ENOENT)) {
    operation = error == UV_EEXIST ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    error = status_of(epoll_ctl(poller->fd, operation, fd, &event));
  }
  return !after && error == UV_ENOENT ? 0 : error;
}

/* For waits that are not whole milliseconds. Unlike epoll_pwait2(), a timerfd is on every kernel
 * and is not delayed by the thread's timer slack. Without one the wait is just coarser. */
static void ring_after(struct poller *poller, uint64_t timeout) {
  if (poller->timer_fd < 0) {
    poller->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (poller->timer_fd < 0 || watch_own(poller, poller->timer_fd) != 0) {
      close_if_open(&poller->timer_fd);
      return;
    }
  }
  struct itimerspec setting = {.it_value = timespec_from_ns(timeout)};
  (void)timerfd_settime(poller->timer_fd, 0, &setting, NULL);
}

static int wait_ms(const struct poller *poller, int ms, struct epoll_event *ready) {
  if (!poller->blocked_signal)
    return epoll_wait(poller->fd, ready, POLLER_BATCH, ms);
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  sigaddset(&mask, poller->blocked_signal);
  return epoll_pwait(poller->fd, ready, POLLER_BATCH, ms, &mask);
}

unsigned poller_wait(struct poller *poller, uint64_t timeout, struct poller_event *events) {
  int ms = timeout == POLLER_FOREVER ? -1 : (int)SMALLER(timeout / NS_PER_MS, INT_MAX);
  if (ms >= 0 && ms < INT_MAX && timeout % NS_PER_MS > 0) {
    ring_after(poller, timeout);
    ms++;
  }
  struct epoll_event ready[POLLER_BATCH];
  int found = wait_ms(poller, ms, ready);
  unsigned count = 0;
  for (int i = 0; i < found; i++)
    if (ready[i].data.fd != OWN)
      events[count++] = (struct poller_event){ready[i].data.fd, from_epoll(ready[i].events)};
  return count;
}
