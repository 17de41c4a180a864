/* The poller on event ports. An association ends with its first event: see IO_SPENT. */
#include <poll.h>
#include <port.h>
#include <sys/eventfd.h>

#include "poller/backend.h"
#include "poller/mask.h"
#include "unix.h"

/* Longer waits could overflow the kernel's arithmetic. */
#define LONGEST_WAIT (NS_PER_SECOND * 24 * 60 * 60)

/* While wake-ups cannot be watched for, the loop looks for its mail this often. */
#define UNWATCHED_WAIT (10 * NS_PER_MS)

/* Wake-ups come by eventfd: those of port_send() pile up, and use up the port's associations. */
int poller_open(struct poller *poller) {
  poller->wake_fd = -1;
  poller->wake_is_lost = false;
  poller->fd = descriptor_mark_new(port_create());
  int error = SMALLER(poller->fd, 0);
  if (!error) {
    poller->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    error = poller->wake_fd < 0 ? -errno : poller_watch(poller, poller->wake_fd, 0, IO_READ);
  }
  if (error)
    poller_close(poller);
  return error;
}

void poller_close(struct poller *poller) {
  if (poller->wake_fd >= 0)
    descriptor_close(poller->wake_fd);
  if (poller->fd >= 0)
    descriptor_close(poller->fd);
  poller->fd = poller->wake_fd = -1;
}

int poller_reopen(struct poller *poller) {
  poller_close(poller);
  return poller_open(poller);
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

static void renew_wake_up(struct poller *poller) {
  poller->wake_is_lost = poller_watch(poller, poller->wake_fd, 0, IO_READ) != 0;
}

static void take_wake_up(struct poller *poller) {
  uint64_t count;
  while (interrupted(read(poller->wake_fd, &count, sizeof count)))
    continue;
  renew_wake_up(poller);
}

static int to_poll(unsigned events) {
  return (events & IO_READ ? POLLIN : 0) | (events & IO_WRITE ? POLLOUT : 0) |
         (events & IO_PEER_DONE ? POLLRDHUP : 0) | (events & IO_URGENT ? POLLPRI | POLLRDBAND : 0);
}

static unsigned from_poll(int events) {
  return (events & POLLIN ? IO_READ : 0) | (events & POLLOUT ? IO_WRITE : 0) |
         (events & POLLRDHUP ? IO_PEER_DONE : 0) |
         (events & (POLLPRI | POLLRDBAND) ? IO_URGENT : 0) |
         (events & (POLLERR | POLLNVAL) ? IO_ERROR : 0) | (events & POLLHUP ? IO_HANGUP : 0);
}

int poller_watch(struct poller *poller, int fd, unsigned before, unsigned after) {
  (void)before;
  int error = status_of(
      after ? port_associate(poller->fd, PORT_SOURCE_FD, (uintptr_t)fd, to_poll(after), NULL)
            : port_dissociate(poller->fd, PORT_SOURCE_FD, (uintptr_t)fd));
  if (error == -EBADFD)
    return UV_EBADF;
  return !after && error == UV_ENOENT ? 0 : error;
}

unsigned poller_wait(struct poller *poller, uint64_t timeout, struct poller_event *events) {
  if (poller->wake_is_lost)
    renew_wake_up(poller);
  if (poller->wake_is_lost)
    timeout = SMALLER(timeout, UNWATCHED_WAIT);
  struct timespec limit = timespec_from_ns(SMALLER(timeout, LONGEST_WAIT));

  /* A failure may come with events, or leave `found` as it was. Only the list tells which. */
  port_event_t ready[POLLER_BATCH];
  uint_t found = 1;
  ready[0].portev_source = 0;
  sigset_t mask;
  mask_begin(poller, &mask);
  (void)port_getn(poller->fd, ready, POLLER_BATCH, &found,
                  timeout == POLLER_FOREVER ? NULL : &limit);
  mask_end(poller, &mask);

  unsigned count = 0;
  for (uint_t i = 0; i < found && ready[i].portev_source == PORT_SOURCE_FD; i++) {
    int fd = (int)ready[i].portev_object;
    if (fd == poller->wake_fd)
      take_wake_up(poller);
    else
      events[count++] = (struct poller_event){fd, from_poll(ready[i].portev_events) | IO_SPENT};
  }
  return count;
}
