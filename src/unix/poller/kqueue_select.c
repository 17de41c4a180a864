/* The thread that waits for the descriptors that a kqueue cannot. */
#include "poller/kqueue_select.h"

#include <fcntl.h>
#include <sys/select.h>
#include <sys/types.h>

#include <sys/event.h>

#include "base/memory.h"
#include "thread_unix.h"

enum {
  DESCRIPTOR_LIMIT = 1 << 16,
  PAUSE_MS = 20
};

/* select() reads as far into a set as it is told to, so several in a row make a larger one. */
struct large_set {
  fd_set parts[DESCRIPTOR_LIMIT / FD_SETSIZE];
};

#define SET_ADD(set, fd) FD_SET((fd) % FD_SETSIZE, &(set).parts[(fd) / FD_SETSIZE])
#define SET_REMOVE(set, fd) FD_CLR((fd) % FD_SETSIZE, &(set).parts[(fd) / FD_SETSIZE])
#define SET_HAS(set, fd) FD_ISSET((fd) % FD_SETSIZE, &(set).parts[(fd) / FD_SETSIZE])

struct interests {
  struct large_set reading, writing;
  int end; /* above every descriptor in them */
};

struct selector {
  pid_t process;
  uv_thread_t thread;
  int queue;
  int wake[2]; /* a pipe that ends the thread's wait */

  uv_mutex_t lock; /* guards the rest */
  struct interests wanted;
  struct large_set reported;
  bool closing;
};

static unsigned interest_in(const struct interests *interests, int fd) {
  return (SET_HAS(interests->reading, fd) ? IO_READ : 0) |
         (SET_HAS(interests->writing, fd) ? IO_WRITE : 0);
}

static void add_interest(struct interests *interests, int fd, unsigned events) {
  if (events & IO_READ)
    SET_ADD(interests->reading, fd);
  if (events & IO_WRITE)
    SET_ADD(interests->writing, fd);
  interests->end = LARGER(interests->end, fd + 1);
}

static void remove_interest(struct interests *interests, int fd) {
  SET_REMOVE(interests->reading, fd);
  SET_REMOVE(interests->writing, fd);
}

static bool change_event(const struct selector *selector, int fd, int flags, unsigned notes,
                         unsigned events) {
  struct kevent change;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel only hands it back. */
  EV_SET(&change, (uintptr_t)fd, EVFILT_USER, flags, notes, 0, (void *)(uintptr_t)events);
  return kevent(selector->queue, &change, 1, NULL, 0, NULL) == 0;
}

/* The thread's side */

static bool report(struct selector *selector, int fd, unsigned events) {
  SET_ADD(selector->reported, fd);
  if (!change_event(selector, fd, EV_ADD | EV_ONESHOT, 0, events) ||
      !change_event(selector, fd, 0, NOTE_TRIGGER, events))
    return false;
  remove_interest(&selector->wanted, fd);
  return true;
}

/* `ready` is NULL if select() failed, as it does for a descriptor that has been closed. Returns
 * false if trying again at once could only fail again. */
static bool report_all(struct selector *selector, const struct interests *ready) {
  bool succeeded = ready != NULL;
  for (int fd = 0; fd < selector->wanted.end; fd++) {
    unsigned events = interest_in(&selector->wanted, fd);
    if (events && !ready)
      events = fcntl(fd, F_GETFD) < 0 ? IO_ERROR : 0;
    else if (events)
      events &= interest_in(ready, fd);
    if (events)
      succeeded &= report(selector, fd, events);
  }
  return succeeded;
}

static void run(void *argument) {
  struct selector *selector = argument;
  uv_mutex_lock(&selector->lock);
  for (bool succeeded = true; !selector->closing;) {
    struct interests ready = selector->wanted;
    uv_mutex_unlock(&selector->lock);
    if (!succeeded)
      uv_sleep(PAUSE_MS);
    add_interest(&ready, selector->wake[0], IO_READ);
    int count = select(ready.end, ready.reading.parts, ready.writing.parts, NULL, NULL);
    char bytes[64];
    while (read(selector->wake[0], bytes, sizeof bytes) > 0)
      continue;
    uv_mutex_lock(&selector->lock);
    succeeded = report_all(selector, count < 0 ? NULL : &ready);
  }
  uv_mutex_unlock(&selector->lock);
}

/* The loop's side */

/* If the pipe is full, the thread is about to wake anyway. */
static void unlock_and_wake(struct selector *selector) {
  uv_mutex_unlock(&selector->lock);
  while (interrupted(write(selector->wake[1], "", 1)))
    continue;
}

static int start_thread(struct selector *selector) {
  int error = uv_mutex_init(&selector->lock);
  if (error)
    return error;
  error = thread_start_masked(&selector->thread, HELPER_STACK_SIZE, run, selector);
  if (error)
    uv_mutex_destroy(&selector->lock);
  return error;
}

static void release(struct selector *selector) {
  for (int end = 0; end < 2; end++)
    if (selector->wake[end] >= 0)
      descriptor_close(selector->wake[end]);
  memory_free(selector);
}

static int open_selector(struct poller *poller) {
  struct selector *selector = memory_allocate_zeroed(1, sizeof *selector);
  if (!selector)
    return UV_ENOMEM;
  selector->process = getpid();
  selector->queue = poller->fd;
  selector->wake[0] = selector->wake[1] = -1;
  int error = descriptor_pipe(selector->wake);
  for (int end = 0; end < 2 && !error; end++)
    error = descriptor_set_nonblocking(selector->wake[end], true);
  if (!error)
    error = selector->wake[0] < DESCRIPTOR_LIMIT ? start_thread(selector) : UV_EMFILE;
  if (error)
    release(selector);
  else
    poller->selector = selector;
  return error;
}

/* A forked child has no thread, and may have copied the lock while that was held. */
static bool is_inherited(const struct selector *selector) {
  return selector->process != getpid();
}

int selector_watch(struct poller *poller, int fd, unsigned events) {
  if (fd >= DESCRIPTOR_LIMIT)
    return UV_EMFILE;
  int error = poller->selector ? 0 : open_selector(poller);
  if (error)
    return error;
  struct selector *selector = poller->selector;
  if (is_inherited(selector))
    return UV_EBADF;
  uv_mutex_lock(&selector->lock);
  add_interest(&selector->wanted, fd, events);
  unlock_and_wake(selector);
  return 0;
}

bool selector_forget(struct poller *poller, int fd) {
  struct selector *selector = poller->selector;
  if (!selector || (unsigned)fd >= DESCRIPTOR_LIMIT || is_inherited(selector))
    return false;
  uv_mutex_lock(&selector->lock);
  bool reported = SET_HAS(selector->reported, fd);
  if (reported)
    (void)change_event(selector, fd, EV_DELETE, 0, 0); /* It may have been read. */
  SET_REMOVE(selector->reported, fd);
  bool awaited = interest_in(&selector->wanted, fd);
  remove_interest(&selector->wanted, fd);
  if (awaited)
    unlock_and_wake(selector);
  else
    uv_mutex_unlock(&selector->lock);
  return awaited || reported;
}

void selector_close(struct poller *poller) {
  struct selector *selector = poller->selector;
  if (!selector)
    return;
  if (!is_inherited(selector)) {
    uv_mutex_lock(&selector->lock);
    selector->closing = true;
    unlock_and_wake(selector);
    uv_thread_join(&selector->thread);
    uv_mutex_destroy(&selector->lock);
  }
  release(selector);
  poller->selector = NULL;
}
