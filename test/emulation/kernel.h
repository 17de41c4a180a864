/* What the emulations of kqueue and of event ports share: a queue of interests, on Linux.
 *
 * A queue's descriptor is an epoll, and so is itself pollable. This module also replaces close(),
 * since closing a descriptor must end the interests in it, and closing a queue must free it. */
#ifndef EMULATION_KERNEL_H
#define EMULATION_KERNEL_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

enum {
  /* One descriptor can have this many interests polled apart from each other. */
  KERNEL_LANES = 3,
  KERNEL_BUCKETS = 1024,
  KERNEL_FIRST_HIDDEN = 1024
};

/* What has happened to a watched file. */
enum {
  CHANGE_CONTENT = 0x01, /* for a directory, its entries and not their contents */
  CHANGE_ATTRIBUTES = 0x02,
  CHANGE_GREW = 0x04,
  CHANGE_SHRANK = 0x08,
  CHANGE_LINKS = 0x10,
  CHANGE_MOVED = 0x20,
  CHANGE_REMOVED = 0x40
};

struct interest {
  struct interest *next;
  int kind; /* a filter or a source, and never 0 */
  uintptr_t object;
  pid_t owner;

  /* The emulation's own. */
  unsigned flags, wanted;
  bool is_edged;
  void *user;

  int fd;       /* the descriptor that it follows, or -1 */
  bool owns_fd; /* otherwise `object` is `fd`, and closing that ends the interest */
  int lane;     /* where `fd` is polled, or -1 */

  int watch, parent_watch; /* of inotify, or -1 */
  unsigned changes_wanted;
  struct stat status;

  bool disabled;
  unsigned pending; /* events that polling would not find again */
};

struct kernel_queue {
  struct kernel_queue *next;
  bool inherited;          /* by a forked child */
  int lanes[KERNEL_LANES]; /* the first is the queue's descriptor, and polls the rest */
  int first_lane;
  int level; /* of nesting among queues, as macOS counts it */
  int wake;  /* an eventfd that is readable while an interest may be pending */
  int files; /* inotify, or -1 */
  struct interest *buckets[KERNEL_BUCKETS];
};

/* Returns the descriptor of a new queue, or -1 and errno. */
int kernel_create(int lanes, bool inherited);

/* The monotonic clock, in ns. */
int64_t kernel_now(void);
#define KERNEL_MS INT64_C(1000000)

/* The one lock. Signals are blocked while it is held, and close() must not be called. */
void kernel_lock(void);
void kernel_unlock(void);

/* A program that injects faults defines this, to spare the calls that the emulation makes. It is
 * called with 1 on locking and with -1 on unlocking. */
void kernel_on_lock(int change);

/* Locks, and finds a queue or gives NULL. All below need the lock. */
struct kernel_queue *kernel_enter(int fd);
struct kernel_queue *kernel_queue_of(int fd);

/* Makes a descriptor for the emulation's own use with the system call `number`. It lies above the
 * program's limit, since the kernel that is emulated would need none. Returns it or -1. */
int kernel_open_hidden(long number, long first, long second);
void kernel_close_hidden(int fd);

/* Starts a thread that takes no signals, or gives false. */
bool kernel_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* Unlocks. Returns -1 and sets errno if `error` is not 0, and else returns `result`. */
int kernel_leave(int result, int error);

struct interest *kernel_find(struct kernel_queue *queue, int kind, uintptr_t object);
struct interest *kernel_add(struct kernel_queue *queue, int kind, uintptr_t object);
void kernel_remove(struct kernel_queue *queue, struct interest *interest);

/* These two return 0 or an errno. */

/* Polls the interest's descriptor for epoll's `events`, or no longer if that is 0. */
int kernel_poll(struct kernel_queue *queue, struct interest *interest, int lane, uint32_t events);

/* Makes the `changes` to the interest's file pending as they happen. */
int kernel_watch(struct kernel_queue *queue, struct interest *interest, unsigned changes);

/* Adds to what is pending, and makes the queue readable for it. */
void kernel_post(struct kernel_queue *queue, struct interest *interest, unsigned events);

/* Stores an event in `list[index]`, or returns false. `polled` is epoll's events, or 0 if the
 * interest is pending instead. It may remove the interest. */
typedef bool kernel_reporter(struct kernel_queue *queue, struct interest *interest, uint32_t polled,
                             void *list, int index);

/* Without the lock: waits until `least` events are in `list`, which has `room`. Returns how many
 * there are, and sets `*error` to 0, ETIME, EINTR or EBADF. */
int kernel_wait(int fd, kernel_reporter *report, void *list, int least, int room,
                const struct timespec *timeout, int *error);

/* Between kernel.c and files.c. */

void kernel_read_changes(struct kernel_queue *queue);
void kernel_unwatch(struct kernel_queue *queue, struct interest *interest);

/* The interest after `interest`, or the first if that is NULL. */
struct interest *kernel_next(struct kernel_queue *queue, const struct interest *interest);

/* Has the queue poll one of its own descriptors. Returns 0 or -1. */
int kernel_poll_own(struct kernel_queue *queue, int fd);

#endif
