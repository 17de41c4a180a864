/* Queues, their interests and their lifetimes. */
#include "kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sigset_t mask_outside;
static struct kernel_queue *queues;

/* The process that the queues belong to. A child of vfork shares their memory, but is not it. */
static _Atomic pid_t process;

void kernel_close_hidden(int fd) {
  if (fd >= 0)
    syscall(SYS_close, fd);
}

int kernel_open_hidden(long number, long first, long second) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
  int fd = (int)syscall(number, first, second, 0L);
  int hidden = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, KERNEL_FIRST_HIDDEN);
  if (hidden >= 0)
    kernel_close_hidden(fd);
  setrlimit(RLIMIT_NOFILE, &limit);
  return hidden >= 0 ? hidden : fd;
}

/* It inherits the mask that goes with the lock. */
bool kernel_start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
  return pthread_create(thread, NULL, run, argument) == 0;
}

__attribute__((weak)) void kernel_on_lock(int change) {
  (void)change;
}

/* With signals blocked, a handler can use a queue too. */
void kernel_lock(void) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  pthread_mutex_lock(&mutex);
  mask_outside = before;
  kernel_on_lock(1);
}

void kernel_unlock(void) {
  sigset_t before = mask_outside;
  kernel_on_lock(-1);
  pthread_mutex_unlock(&mutex);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

struct kernel_queue *kernel_queue_of(int fd) {
  struct kernel_queue *queue = queues;
  while (queue && queue->lanes[0] != fd)
    queue = queue->next;
  return queue;
}

struct kernel_queue *kernel_enter(int fd) {
  kernel_lock();
  return kernel_queue_of(fd);
}

int kernel_leave(int result, int error) {
  kernel_unlock();
  if (error)
    errno = error;
  return error ? -1 : result;
}

/* Interests */

static struct interest **bucket_of(struct kernel_queue *queue, uintptr_t object) {
  return &queue->buckets[object % KERNEL_BUCKETS];
}

struct interest *kernel_find(struct kernel_queue *queue, int kind, uintptr_t object) {
  struct interest *interest = *bucket_of(queue, object);
  while (interest && (interest->kind != kind || interest->object != object))
    interest = interest->next;
  return interest;
}

struct interest *kernel_next(struct kernel_queue *queue, const struct interest *interest) {
  struct interest *next = interest ? interest->next : NULL;
  size_t bucket = interest ? interest->object % KERNEL_BUCKETS + 1 : 0;
  while (!next && bucket < KERNEL_BUCKETS)
    next = queue->buckets[bucket++];
  return next;
}

struct interest *kernel_add(struct kernel_queue *queue, int kind, uintptr_t object) {
  struct interest *interest = malloc(sizeof *interest);
  if (!interest)
    return NULL;
  *interest = (struct interest){.next = *bucket_of(queue, object),
                                .kind = kind,
                                .object = object,
                                .owner = process,
                                .fd = -1,
                                .lane = -1,
                                .watch = -1,
                                .parent_watch = -1};
  *bucket_of(queue, object) = interest;
  return interest;
}

void kernel_remove(struct kernel_queue *queue, struct interest *interest) {
  struct interest **link = bucket_of(queue, interest->object);
  while (*link != interest)
    link = &(*link)->next;
  *link = interest->next;

  /* A forked child must not disturb the epoll and inotify that it shares with its parent. */
  if (interest->owner == process) {
    kernel_poll(queue, interest, interest->lane, 0);
    kernel_unwatch(queue, interest);
  }
  if (interest->owns_fd)
    kernel_close_hidden(interest->fd);
  free(interest);
}

int kernel_poll(struct kernel_queue *queue, struct interest *interest, int lane, uint32_t events) {
  if (interest->lane >= 0)
    epoll_ctl(queue->lanes[interest->lane], EPOLL_CTL_DEL, interest->fd, NULL);
  interest->lane = -1;
  if (events == 0)
    return 0;
  /* Only descriptors and process ids are polled, and they fit in 32 bits. */
  uint64_t key = (uint64_t)(uint32_t)interest->kind << 32 | interest->object;
  struct epoll_event event = {.events = events, .data.u64 = key};
  if (epoll_ctl(queue->lanes[lane], EPOLL_CTL_ADD, interest->fd, &event) != 0)
    return errno;
  interest->lane = lane;
  return 0;
}

void kernel_post(struct kernel_queue *queue, struct interest *interest, unsigned events) {
  interest->pending |= events;
  if (interest->pending && !interest->disabled)
    eventfd_write(queue->wake, 1);
}

/* Queues */

static void destroy(struct kernel_queue *queue) {
  struct kernel_queue **link = &queues;
  while (*link != queue)
    link = &(*link)->next;
  *link = queue->next;

  for (size_t i = 0; i < KERNEL_BUCKETS; i++)
    while (queue->buckets[i])
      kernel_remove(queue, queue->buckets[i]);
  for (int lane = 0; lane < KERNEL_LANES; lane++)
    kernel_close_hidden(queue->lanes[lane]);
  kernel_close_hidden(queue->wake);
  kernel_close_hidden(queue->files);
  free(queue);
}

static void start_child(void) {
  process = getpid();
  for (struct kernel_queue *queue = queues, *next; queue; queue = next) {
    next = queue->next;
    if (!queue->inherited)
      destroy(queue);
  }
  kernel_unlock();
}

/* Before main(), so that a child has lost its queues by the time the library's handlers run. */
__attribute__((constructor(101))) static void start_process(void) {
  process = getpid();
  pthread_atfork(kernel_lock, kernel_unlock, start_child);
}

int kernel_poll_own(struct kernel_queue *queue, int fd) {
  struct epoll_event event = {.events = EPOLLIN, .data.u64 = (uint64_t)fd};
  return fd < 0 ? -1 : epoll_ctl(queue->lanes[0], EPOLL_CTL_ADD, fd, &event);
}

static int open_descriptors(struct kernel_queue *queue, int lanes) {
  queue->lanes[0] = epoll_create1(queue->inherited ? 0 : EPOLL_CLOEXEC);
  if (queue->lanes[0] < 0)
    return -1;
  for (int lane = 1; lane < lanes; lane++) {
    queue->lanes[lane] = kernel_open_hidden(SYS_epoll_create1, EPOLL_CLOEXEC, 0);
    if (kernel_poll_own(queue, queue->lanes[lane]) != 0)
      return -1;
  }
  queue->wake = kernel_open_hidden(SYS_eventfd2, 0, EFD_CLOEXEC | EFD_NONBLOCK);
  return kernel_poll_own(queue, queue->wake);
}

int kernel_create(int lanes, bool inherited) {
  struct kernel_queue *queue = malloc(sizeof *queue);
  if (!queue)
    return -1;
  kernel_lock();
  *queue = (struct kernel_queue){
      .next = queues, .inherited = inherited, .lanes = {-1, -1, -1}, .wake = -1, .files = -1};
  queues = queue;
  int error = open_descriptors(queue, lanes) == 0 ? 0 : errno;
  int fd = queue->lanes[0];
  if (error)
    destroy(queue);
  return kernel_leave(fd, error);
}

static void forget_descriptor(struct kernel_queue *queue, int fd) {
  for (struct interest *interest = *bucket_of(queue, (uintptr_t)fd), *next; interest;
       interest = next) {
    next = interest->next;
    if (interest->fd == fd && !interest->owns_fd)
      kernel_remove(queue, interest);
  }
}

int close(int fd) {
  if (getpid() != process)
    return (int)syscall(SYS_close, fd);
  struct kernel_queue *closed = kernel_enter(fd);
  for (struct kernel_queue *queue = queues; queue; queue = queue->next)
    forget_descriptor(queue, fd);
  if (closed)
    destroy(closed);
  kernel_unlock();
  return closed ? 0 : (int)syscall(SYS_close, fd);
}

/* Waiting */

struct batch {
  kernel_reporter *report;
  void *list;
  int count, room;
};

static void offer(struct kernel_queue *queue, struct interest *interest, uint32_t polled,
                  struct batch *batch) {
  if (batch->report(queue, interest, polled, batch->list, batch->count))
    batch->count++;
}

/* What stays pending makes the queue readable again. */
static void collect_pending(struct kernel_queue *queue, struct batch *batch) {
  eventfd_t count;
  if (eventfd_read(queue->wake, &count) != 0)
    return;
  for (struct interest *interest = kernel_next(queue, NULL), *next; interest; interest = next) {
    next = kernel_next(queue, interest);
    if (interest->pending && !interest->disabled && batch->count < batch->room)
      offer(queue, interest, 0, batch);
  }
  for (struct interest *interest = NULL; (interest = kernel_next(queue, interest));)
    kernel_post(queue, interest, 0);
}

/* No more is asked of epoll than there is room for: it would not repeat an edge. */
static void collect_polled(struct kernel_queue *queue, int lane, struct batch *batch) {
  struct epoll_event ready[256];
  int room = batch->room - batch->count;
  int found = room > 0 ? epoll_wait(queue->lanes[lane], ready, room < 256 ? room : 256, 0) : 0;
  for (int i = 0; i < found; i++) {
    uint64_t key = ready[i].data.u64;
    struct interest *interest = kernel_find(queue, (int)(key >> 32), (uint32_t)key);
    if (interest)
      offer(queue, interest, ready[i].events, batch);
  }
}

static void collect(struct kernel_queue *queue, struct batch *batch) {
  kernel_read_changes(queue);
  collect_pending(queue, batch);
  /* Busy lanes take turns at a list that is too short for all of them. */
  for (int i = 0; i < KERNEL_LANES; i++) {
    int lane = (queue->first_lane + i) % KERNEL_LANES;
    if (queue->lanes[lane] >= 0)
      collect_polled(queue, lane, batch);
  }
  if (batch->count > batch->room / 2)
    queue->first_lane = (queue->first_lane + 1) % KERNEL_LANES;
}

static int64_t nanoseconds_of(const struct timespec *time) {
  return (int64_t)time->tv_sec * 1000000000 + time->tv_nsec;
}

int64_t kernel_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return nanoseconds_of(&time);
}

int kernel_wait(int fd, kernel_reporter *report, void *list, int least, int room,
                const struct timespec *timeout, int *error) {
  struct batch batch = {report, list, 0, room};
  int64_t deadline = timeout ? kernel_now() + nanoseconds_of(timeout) : INT64_MAX;
  for (*error = 0; *error == 0;) {
    struct kernel_queue *queue = kernel_enter(fd);
    if (queue)
      collect(queue, &batch);
    kernel_unlock();
    if (batch.count >= least)
      break;

    int64_t left = deadline - kernel_now();
    struct timespec span = {(time_t)(left / 1000000000), (long)(left % 1000000000)};
    struct pollfd readable = {.fd = fd, .events = POLLIN};
    if (!queue)
      *error = EBADF;
    else if (left <= 0)
      *error = ETIME;
    else if (ppoll(&readable, 1, timeout ? &span : NULL, NULL) < 0)
      *error = errno;
  }
  return batch.count;
}
