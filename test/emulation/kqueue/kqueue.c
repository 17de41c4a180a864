/* kqueue(2) on Linux, for tests. Where the manuals leave a choice it takes the awkward one:
 * - a queue is not inherited by fork, and closing a descriptor deletes its filters;
 * - filters are reported apart, and EV_EOF comes while data is unread;
 * - adding a filter again keeps its EV_CLEAR and EV_ONESHOT;
 * - a regular file is silent at its end, and a device without filters is refused;
 * - EVFILT_WRITE is refused for a pipe that has no reader;
 * - EVFILT_EXCEPT also fires for ordinary data;
 * - a directory's events carry no names, and say nothing of its files' contents.
 * In the manner of macOS, besides:
 * - /dev/tty is refused, and so are a zombie and a queue that is nested out of order;
 * - a FIFO that has a name reports only data and room, and never its end. */
#include <sys/event.h>

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include "manner.h"

enum {
  LONGEST_TIMEOUT = 100000000 /* seconds, as on macOS */
};

static const struct {
  unsigned note, changes;
} vnode_notes[] = {
    {NOTE_DELETE, CHANGE_REMOVED}, {NOTE_WRITE, CHANGE_CONTENT},     {NOTE_EXTEND, CHANGE_GREW},
    {NOTE_LINK, CHANGE_LINKS},     {NOTE_ATTRIB, CHANGE_ATTRIBUTES}, {NOTE_RENAME, CHANGE_MOVED},
};

int kqueue(void) {
  return kernel_create(KERNEL_LANES, false);
}

static int poll_now(int fd) {
  struct pollfd state = {.fd = fd, .events = POLLIN};
  return poll(&state, 1, 0) > 0 ? state.revents : 0;
}

static bool has_unread_bytes(const struct interest *file) {
  struct stat status;
  return fstat(file->fd, &status) == 0 && lseek(file->fd, 0, SEEK_CUR) != status.st_size;
}

/* Changes */

static int arm_descriptor(struct kernel_queue *queue, struct interest *interest, bool edged) {
  static const uint32_t events[KERNEL_LANES] = {EPOLLIN | EPOLLRDHUP, EPOLLOUT, EPOLLIN | EPOLLPRI};
  int lane = interest->kind == EVFILT_READ ? 0 : interest->kind == EVFILT_WRITE ? 1 : 2;
  if (S_ISREG(interest->status.st_mode) && interest->kind == EVFILT_READ) {
    kernel_post(queue, interest, has_unread_bytes(interest));
    return 0;
  }
  interest->is_edged = edged;
  uint32_t edge = edged || interest->flags & EV_CLEAR ? EPOLLET : 0;
  int error = kernel_poll(queue, interest, lane, interest->disabled ? 0 : events[lane] | edge);
  if (error == EPERM)
    return S_ISCHR(interest->status.st_mode) ? ENODEV : EINVAL;
  return error == ENOSPC ? ENOMEM : error;
}

static int arm_vnode(struct kernel_queue *queue, struct interest *interest) {
  unsigned changes = 0;
  for (size_t i = 0; i < sizeof vnode_notes / sizeof *vnode_notes; i++)
    changes |= interest->wanted & vnode_notes[i].note ? vnode_notes[i].changes : 0;
  kernel_post(queue, interest, 0);
  return kernel_watch(queue, interest, changes);
}

/* Evaluates the filter afresh. */
static int arm(struct kernel_queue *queue, struct interest *interest) {
  switch (interest->kind) {
  case EVFILT_USER: kernel_post(queue, interest, interest->wanted & NOTE_TRIGGER); return 0;
  case EVFILT_VNODE: return arm_vnode(queue, interest);
  case EVFILT_PROC:
    return kernel_poll(queue, interest, 0,
                       interest->wanted & NOTE_EXIT && !interest->disabled ? EPOLLIN : 0);
  default: return arm_descriptor(queue, interest, false);
  }
}

static int attach_process(struct interest *interest) {
  interest->fd = kernel_open_hidden(SYS_pidfd_open, (pid_t)interest->object, 0);
  interest->owns_fd = true;
  if (interest->fd < 0)
    return errno == ESRCH || errno == EINVAL ? ESRCH : ENOMEM;
  if (!manner_is_macos() || !poll_now(interest->fd))
    return 0;
  processes_delay_zombie((pid_t)interest->object);
  return ESRCH;
}

/* To rule out cycles, macOS gives each nested queue a level, which never falls. */
static int nest(struct kernel_queue *outer, struct kernel_queue *inner) {
  if (outer == inner || (outer->level > 0 && outer->level < inner->level))
    return EINVAL;
  if (inner->level == 0)
    inner->level = 1;
  if (outer->level <= inner->level)
    outer->level = inner->level + 1;
  return 0;
}

static int attach_descriptor(struct kernel_queue *queue, struct interest *interest) {
  interest->fd = (int)interest->object;
  if (fstat(interest->fd, &interest->status) != 0)
    return EBADF;
  mode_t mode = interest->status.st_mode;
  struct kernel_queue *inner = kernel_queue_of(interest->fd);
  if (inner && interest->kind != EVFILT_READ)
    return EINVAL;
  if (manner_is_macos() && inner)
    return nest(queue, inner);
  if (manner_is_macos() && S_ISCHR(mode) && interest->status.st_rdev == makedev(5, 0))
    return EINVAL;
  if (interest->kind == EVFILT_WRITE && S_ISFIFO(mode) && poll_now(interest->fd) & POLLERR)
    return EPIPE;
  if (interest->kind == EVFILT_EXCEPT && !S_ISSOCK(mode))
    return EINVAL;
  return interest->kind == EVFILT_VNODE && S_ISSOCK(mode) ? EINVAL : 0;
}

static int attach(struct kernel_queue *queue, struct interest *interest) {
  switch (interest->kind) {
  case EVFILT_USER: return 0;
  case EVFILT_PROC: return attach_process(interest);
  case EVFILT_READ:
  case EVFILT_WRITE:
  case EVFILT_EXCEPT:
  case EVFILT_VNODE: return attach_descriptor(queue, interest);
  default: return EINVAL;
  }
}

/* Returns 0 or an errno. */
static int apply(struct kernel_queue *queue, const struct kevent *change) {
  struct interest *interest = kernel_find(queue, change->filter, change->ident);
  int error = 0;
  if (!interest) {
    if (!(change->flags & EV_ADD))
      return ENOENT;
    interest = kernel_add(queue, change->filter, change->ident);
    if (!interest)
      return ENOMEM;
    interest->flags = change->flags & (EV_CLEAR | EV_ONESHOT | EV_DISPATCH);
    error = attach(queue, interest);
  }
  if (!error && !(change->flags & EV_DELETE)) {
    interest->wanted = change->fflags;
    interest->user = change->udata;
    if (change->flags & (EV_ADD | EV_ENABLE | EV_DISABLE))
      interest->disabled = change->flags & EV_DISABLE;
    error = arm(queue, interest);
  }
  if (error || change->flags & EV_DELETE)
    kernel_remove(queue, interest);
  return error;
}

/* Events */

static void describe_exit(const struct interest *interest, struct kevent *event) {
  siginfo_t child = {0};
  syscall(SYS_waitid, P_PID, interest->object, &child, WEXITED | WNOHANG | WNOWAIT, NULL);
  event->data = child.si_code == CLD_EXITED ? child.si_status << 8 : child.si_status;
  processes_delay_zombie((pid_t)interest->object);
  event->fflags = NOTE_EXIT;
  event->flags |= EV_EOF | EV_ONESHOT;
}

/* A datagram socket's error only makes it readable. But Linux's error queue, which no read empties,
 * has to be reported somehow. */
static bool has_error_queue(int fd) {
  int on = 0;
  return getsockopt(fd, IPPROTO_IP, IP_RECVERR, &on, &(socklen_t){sizeof on}) == 0 && on;
}

static void describe_descriptor(const struct interest *interest, uint32_t polled,
                                struct kevent *event) {
  int unread = 0;
  if (interest->kind != EVFILT_WRITE && ioctl(interest->fd, FIONREAD, &unread) == 0)
    event->data = unread;
  bool is_socket = S_ISSOCK(interest->status.st_mode);
  if (polled & (EPOLLRDHUP | EPOLLHUP) ||
      (polled & EPOLLERR && (!is_socket || has_error_queue(interest->fd))))
    event->flags |= EV_EOF;
  /* Linux cannot tell a socket's error without clearing it, so this stands for any. */
  if (interest->kind == EVFILT_EXCEPT)
    event->fflags = polled & EPOLLPRI ? NOTE_OOB : 0;
  else if (is_socket && polled & EPOLLERR && event->flags & EV_EOF)
    event->fflags = ECONNRESET;
}

/* Linux's hang-up lasts, so it is polled on the edge until there is something to report. */
static bool hide_end_of_fifo(struct kernel_queue *queue, struct interest *interest,
                             uint32_t *polled) {
  bool ready = *polled & (EPOLLIN | EPOLLOUT);
  if (interest->is_edged == ready)
    arm_descriptor(queue, interest, !ready);
  *polled &= EPOLLIN | EPOLLOUT;
  return ready;
}

static bool report(struct kernel_queue *queue, struct interest *interest, uint32_t polled,
                   void *list, int index) {
  if (interest->kind == EVFILT_READ && !polled && !has_unread_bytes(interest)) {
    interest->pending = 0;
    return false;
  }
  if (polled && manner_is_macos() && S_ISFIFO(interest->status.st_mode) &&
      has_vnode(interest->fd) && !hide_end_of_fifo(queue, interest, &polled))
    return false;
  struct kevent *event = (struct kevent *)list + index;
  EV_SET(event, interest->object, (short)interest->kind, interest->flags, 0, 0, interest->user);
  if (interest->kind == EVFILT_VNODE) {
    for (size_t i = 0; i < sizeof vnode_notes / sizeof *vnode_notes; i++)
      event->fflags |= interest->pending & vnode_notes[i].changes ? vnode_notes[i].note : 0;
  } else if (interest->kind == EVFILT_PROC) {
    describe_exit(interest, event);
  } else if (interest->kind != EVFILT_USER) {
    describe_descriptor(interest, polled, event);
  }

  if (event->flags & EV_CLEAR)
    interest->pending = 0;
  if (event->flags & EV_ONESHOT) {
    kernel_remove(queue, interest);
  } else if (event->flags & EV_DISPATCH) {
    interest->disabled = true;
    kernel_poll(queue, interest, interest->lane, 0);
  }
  return true;
}

static bool is_valid(const struct timespec *timeout) {
  return !timeout || (timeout->tv_sec >= 0 && timeout->tv_sec <= LONGEST_TIMEOUT &&
                      timeout->tv_nsec >= 0 && timeout->tv_nsec < 1000000000);
}

int kevent(int kq, const struct kevent *changelist, int nchanges, struct kevent *eventlist,
           int nevents, const struct timespec *timeout) {
  struct kernel_queue *queue = kernel_enter(kq);
  if (!queue || !is_valid(timeout))
    return kernel_leave(0, queue ? EINVAL : EBADF);

  if (nchanges == 0)
    sockets_drain_output();
  int receipts = 0;
  for (int i = 0; i < nchanges; i++) {
    struct kevent change = changelist[i];
    int error = apply(queue, &change);
    if (!error && !(change.flags & EV_RECEIPT))
      continue;
    if (receipts == nevents)
      return kernel_leave(receipts, error);
    change.flags = EV_ERROR;
    change.data = error;
    eventlist[receipts++] = change;
  }
  kernel_leave(0, 0);
  if (receipts > 0 || nevents == 0)
    return receipts;

  int error;
  int count = kernel_wait(kq, report, eventlist, 1, nevents, timeout, &error);
  if (error == 0 || error == ETIME)
    return count;
  errno = error;
  return -1;
}
