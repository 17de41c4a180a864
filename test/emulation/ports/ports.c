/* Event ports on Linux, for tests. Where the manual leaves a choice it takes the awkward one:
 * - an association ends with its first event, and when its descriptor is closed;
 * - a forked child shares the port, but may not dissociate what its parent associated;
 * - port_getn() now and then returns its events along with ETIME or EINTR, and a signal that brings
 *   no event leaves the count as it was;
 * - a directory's events carry no names, and say nothing of its files' contents. */
#include <port.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "../kernel.h"

int port_create(void) {
  return kernel_create(1, true);
}

/* poll(2) and epoll have the same bits. */
static int associate_descriptor(struct kernel_queue *queue, struct interest *interest) {
  interest->fd = (int)interest->object;
  int error = kernel_poll(queue, interest, 0, interest->wanted | EPOLLERR | EPOLLHUP);
  if (error == EPERM) /* A regular file is always ready. */
    kernel_post(queue, interest, interest->wanted & (POLLIN | POLLOUT));
  return error == EPERM ? 0 : error == ENOSPC ? EAGAIN : error;
}

static bool is_same_time(struct timespec a, struct timespec b) {
  return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static int associate_file(struct kernel_queue *queue, struct interest *interest) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is the interface. */
  const file_obj_t *file = (const file_obj_t *)interest->object;
  int follow = interest->wanted & FILE_NOFOLLOW ? O_NOFOLLOW : 0;
  interest->fd = open(file->fo_name, O_PATH | O_CLOEXEC | follow);
  interest->owns_fd = true;
  if (interest->fd < 0)
    return errno == EMFILE ? EAGAIN : errno;

  /* A write changes both time stamps. */
  unsigned changes = CHANGE_MOVED | CHANGE_REMOVED;
  changes |= interest->wanted & (FILE_MODIFIED | FILE_ATTRIB) ? CHANGE_CONTENT : 0;
  changes |= interest->wanted & FILE_ATTRIB ? CHANGE_ATTRIBUTES | CHANGE_LINKS : 0;
  changes |= interest->wanted & FILE_TRUNC ? CHANGE_SHRANK : 0;
  int error = kernel_watch(queue, interest, changes);
  if (!error && !is_same_time(file->fo_mtime, interest->status.st_mtim))
    kernel_post(queue, interest, changes & CHANGE_CONTENT);
  if (!error && !is_same_time(file->fo_ctime, interest->status.st_ctim))
    kernel_post(queue, interest, changes & CHANGE_ATTRIBUTES);
  return error;
}

static int check(const struct kernel_queue *queue, int source, uintptr_t object) {
  if (!queue)
    return EBADF;
  if (source == PORT_SOURCE_FD)
    return fcntl((int)object, F_GETFD) < 0 ? EBADFD : 0;
  return source == PORT_SOURCE_FILE ? 0 : EINVAL;
}

int port_associate(int port, int source, uintptr_t object, int events, void *user) {
  struct kernel_queue *queue = kernel_enter(port);
  int error = check(queue, source, object);
  if (error)
    return kernel_leave(0, error);

  struct interest *interest = kernel_find(queue, source, object);
  if (interest)
    kernel_remove(queue, interest);
  interest = kernel_add(queue, source, object);
  if (!interest)
    return kernel_leave(0, ENOMEM);
  interest->wanted = (unsigned)events;
  interest->user = user;
  error = source == PORT_SOURCE_FD ? associate_descriptor(queue, interest)
                                   : associate_file(queue, interest);
  if (error)
    kernel_remove(queue, interest);
  return kernel_leave(0, error);
}

int port_dissociate(int port, int source, uintptr_t object) {
  struct kernel_queue *queue = kernel_enter(port);
  int error = check(queue, source, object);
  if (error)
    return kernel_leave(0, error);
  struct interest *interest = kernel_find(queue, source, object);
  if (!interest || interest->owner != getpid())
    return kernel_leave(0, interest ? EACCES : ENOENT);
  kernel_remove(queue, interest);
  return kernel_leave(0, 0);
}

static unsigned file_events(const struct interest *interest) {
  unsigned changes = interest->pending;
  if (changes & (CHANGE_REMOVED | CHANGE_MOVED))
    return changes & CHANGE_REMOVED ? FILE_DELETE : FILE_RENAME_FROM;
  return interest->wanted & (FILE_ATTRIB | (changes & CHANGE_CONTENT ? FILE_MODIFIED : 0) |
                             (changes & CHANGE_SHRANK ? FILE_TRUNC : 0));
}

static bool report(struct kernel_queue *queue, struct interest *interest, uint32_t polled,
                   void *list, int index) {
  unsigned events =
      interest->kind == PORT_SOURCE_FILE ? file_events(interest) : polled | interest->pending;
  ((port_event_t *)list)[index] =
      (port_event_t){(int)events, (ushort_t)interest->kind, interest->object, interest->user};
  kernel_remove(queue, interest);
  return true;
}

static int retrieve(int port, port_event_t *list, uint_t least, uint_t max,
                    const timespec_t *timeout, int *error) {
  *error = EINVAL;
  if (timeout && (timeout->tv_sec < 0 || timeout->tv_nsec < 0 || timeout->tv_nsec > 1000000000))
    return 0;
  return kernel_wait(port, report, list, (int)least, (int)max, timeout, error);
}

static int fail_if(int error) {
  if (error)
    errno = error;
  return error ? -1 : 0;
}

int port_get(int port, port_event_t *event, const timespec_t *timeout) {
  int error;
  retrieve(port, event, 1, 1, timeout, &error);
  return fail_if(error);
}

/* Counting the events without taking them, which a `max` of 0 asks for, is not emulated. */
int port_getn(int port, port_event_t list[], uint_t max, uint_t *nget, const timespec_t *timeout) {
  static atomic_uint successes;
  if (!list || !nget || max == 0 || *nget > max)
    return fail_if(EINVAL);
  int error;
  int count = retrieve(port, list, *nget, max, timeout, &error);
  if (count > 0 || error == 0 || error == ETIME)
    *nget = (uint_t)count;
  if (error)
    return fail_if(error);
  unsigned turn = successes++ % 3;
  return fail_if(turn == 1 ? EINTR : turn == 2 && timeout ? ETIME : 0);
}
