/* The poller on kqueue. */
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/types.h>

#include <sys/event.h>

#include "poller/backend.h"
#include "poller/kqueue_select.h"
#include "poller/mask.h"
#include "unix.h"

/* Every kernel takes a timeout of a day. */
#define LONGEST_WAIT (NS_PER_SECOND * 24 * 60 * 60)

/* FreeBSD and NetBSD have no filter for urgent data. */
static const struct filter {
  short id;
  unsigned serves; /* the events that need it */
  unsigned plain;  /* the one of them that holds whenever it fires */
  unsigned notes;
} filters[] = {
    {EVFILT_READ, IO_READ | IO_PEER_DONE, IO_READ, 0},
    {EVFILT_WRITE, IO_WRITE, IO_WRITE, 0},
#ifdef EVFILT_EXCEPT
    {EVFILT_EXCEPT, IO_URGENT, 0, NOTE_OOB},
#endif
};

static const struct timespec at_once = {0, 0};

/* The wake-up is named by the poller's address. */
static int change_wake_up(int queue, const struct poller *poller, int flags, unsigned notes) {
  struct kevent change;
  EV_SET(&change, (uintptr_t)poller, EVFILT_USER, flags, notes, 0, 0);
  return status_of(kevent(queue, &change, 1, NULL, 0, &at_once));
}

static int create_queue(const struct poller *poller) {
  int queue = descriptor_mark_new(kqueue());
  if (queue < 0)
    return queue;
  int error = change_wake_up(queue, poller, EV_ADD | EV_CLEAR, 0);
  if (error)
    descriptor_close(queue);
  return error ? error : queue;
}

int poller_open(struct poller *poller) {
  poller->fd = create_queue(poller);
  return SMALLER(poller->fd, 0);
}

/* A forked child has no queue, and may have reused its number. Only ours knows the wake-up. */
void poller_close(struct poller *poller) {
  selector_close(poller);
  if (change_wake_up(poller->fd, poller, EV_DELETE, 0) == 0)
    descriptor_close(poller->fd);
  poller->fd = -1;
}

int poller_reopen(struct poller *poller) {
  poller_close(poller);
  return poller_open(poller);
}

int poller_fd(const struct poller *poller) {
  return poller->fd;
}

void poller_wake(struct poller *poller) {
  int saved = errno;
  (void)change_wake_up(poller->fd, poller, 0, NOTE_TRIGGER);
  errno = saved;
}

/* A filter that also fires for what nobody wants, such as data when only the peer's end is awaited,
 * would keep the loop busy. It fires on changes only, and is renewed after each true report. */
static bool is_edged(const struct filter *filter, unsigned wanted) {
  return (wanted & filter->serves) && !(wanted & filter->plain);
}

static struct kevent change_of(const struct filter *filter, int fd, unsigned wanted) {
  int flags = wanted & filter->serves ? EV_ADD : EV_DELETE;
  struct kevent change;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel only hands it back. */
  void *tag = (void *)(uintptr_t)wanted;
  EV_SET(&change, (uintptr_t)fd, filter->id,
         flags | EV_RECEIPT | (is_edged(filter, wanted) ? EV_CLEAR : 0), filter->notes, 0, tag);
  return change;
}

/* The outcome of a change, given its receipt. */
static int outcome_of(const struct kevent *change, const struct kevent *receipt) {
  int error = (int)receipt->data;
  if (change->flags & EV_DELETE)
    return 0; /* Closing a descriptor deletes its filters. */
  if (error != EINVAL && error != ENODEV && error != ENXIO && error != EOPNOTSUPP && error != EPIPE)
    return -error;
  /* These are a device without filters, or a pipe without a reader, where nothing ever blocks.
   * Only sockets have urgent data. */
  return change->fflags ? 0 : UV_EPERM;
}

static int apply(const struct poller *poller, const struct kevent *changes, int count) {
  struct kevent receipts[2 * COUNT_OF(filters)];
  int answered = kevent(poller->fd, changes, count, receipts, count, &at_once);
  int error = status_of(answered);
  for (int i = 0; i < answered && !error; i++)
    error = outcome_of(&changes[i], &receipts[i]);
  return error;
}

/* On macOS a FIFO that has a path, unlike a pipe, is silent when its other end is closed. */
static bool is_silent_fifo(int fd) {
#ifdef F_GETPATH
  char path[PATH_MAX];
  return fcntl(fd, F_GETPATH, path) == 0 || errno != EBADF;
#else
  (void)fd;
  return false;
#endif
}

enum waiter {
  WAITER_KQUEUE,
  WAITER_SELECT
};

/* Returns what should wait for `fd`, or an error. kqueue accepts a regular file, but is silent at
 * its end. */
static int choose_waiter(int fd) {
  struct stat status;
  int error;
  SET_UNINTERRUPTED(error, fstat(fd, &status));
  if (error)
    return error;
  if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
    return UV_EPERM;
  return S_ISFIFO(status.st_mode) && is_silent_fifo(fd) ? WAITER_SELECT : WAITER_KQUEUE;
}

/* macOS refuses /dev/tty, and a kqueue if the order of nesting could hide a cycle. */
static bool is_refused_wrongly(const struct poller *poller, int fd, unsigned events) {
  return isatty(fd) ||
         (events & IO_READ && fd != poller->fd && kevent(fd, NULL, 0, NULL, 0, &at_once) == 0);
}

static int replace_filters(const struct poller *poller, int fd, unsigned before, unsigned after) {
  struct kevent changes[2 * COUNT_OF(filters)];
  int count = 0;
  for (const struct filter *filter = filters; filter < filters + COUNT_OF(filters); filter++) {
    /* Adding a filter again does not change whether it is edged. */
    bool stays = (after & filter->serves) && is_edged(filter, before) == is_edged(filter, after);
    if ((before & filter->serves) && !stays)
      changes[count++] = change_of(filter, fd, 0);
    if (after & filter->serves)
      changes[count++] = change_of(filter, fd, after);
  }
  return count > 0 ? apply(poller, changes, count) : 0;
}

int poller_watch(struct poller *poller, int fd, unsigned before, unsigned after) {
  if (selector_forget(poller, fd))
    before = 0;
  int waiter = before || !after ? WAITER_KQUEUE : choose_waiter(fd);
  if (waiter != WAITER_KQUEUE)
    return waiter == WAITER_SELECT ? selector_watch(poller, fd, after) : waiter;
  int error = replace_filters(poller, fd, before, after);
  if (error)
    (void)replace_filters(poller, fd, after, 0); /* One filter may have been accepted. */
  if (error == UV_EPERM && is_refused_wrongly(poller, fd, after))
    return selector_watch(poller, fd, after);
  return error;
}

static unsigned events_of(const struct filter *filter, const struct kevent *event) {
  if (filter->notes)
    return event->fflags & filter->notes ? filter->serves : 0;
  if (!(event->flags & EV_EOF))
    return filter->plain;
  return filter->serves | (event->fflags ? IO_ERROR : 0);
}

static unsigned accept_event(const struct poller *poller, const struct kevent *event) {
  if (event->filter == EVFILT_USER)
    return event->ident == (uintptr_t)poller ? 0 : (unsigned)(uintptr_t)event->udata | IO_SPENT;
  for (const struct filter *filter = filters; filter < filters + COUNT_OF(filters); filter++) {
    if (filter->id != (short)event->filter)
      continue;
    unsigned wanted = (unsigned)(uintptr_t)event->udata;
    unsigned events = events_of(filter, event) & (wanted | IO_ERROR);
    if (events && is_edged(filter, wanted)) {
      struct kevent renewal = change_of(filter, (int)event->ident, wanted);
      (void)apply(poller, &renewal, 1);
    }
    return events;
  }
  return 0;
}

unsigned poller_wait(struct poller *poller, uint64_t timeout, struct poller_event *events) {
  struct timespec limit = timespec_from_ns(SMALLER(timeout, LONGEST_WAIT));
  struct kevent ready[POLLER_BATCH];
  sigset_t mask;
  mask_begin(poller, &mask);
  int found =
      kevent(poller->fd, NULL, 0, ready, POLLER_BATCH, timeout == POLLER_FOREVER ? NULL : &limit);
  mask_end(poller, &mask);

  unsigned count = 0;
  for (int i = 0; i < found; i++) {
    struct poller_event event = {(int)ready[i].ident, accept_event(poller, &ready[i])};
    if (event.events && count > 0 && events[count - 1].fd == event.fd)
      events[count - 1].events |= event.events;
    else if (event.events)
      events[count++] = event;
  }
  return count;
}
