/* The two queues that a process shares with an io_uring. */
#include "linux/uring.h"

#include <sys/mman.h>

#include "base/atomic.h"
#include "unix.h"

enum {
  SETUP_CAPACITY = 1 << 3,
  ENTER_FOR_EVENTS = 1 << 0,
  MAP_QUEUES = 0,
  MAP_SUBMISSIONS = 0x10000000,
  TRIES = 4, /* of a call that finds the kernel short of memory */
};

static _Atomic uint32_t *word_at(const struct uring *ring, uint32_t offset) {
  return (_Atomic uint32_t *)(void *)(ring->queues + offset);
}

static size_t queues_size(const struct uring_parameters *layout) {
  return LARGER(layout->submissions.order + layout->submission_count * sizeof(uint32_t),
                layout->completions.entries +
                    layout->completion_count * sizeof(struct uring_completion));
}

static size_t submissions_size(const struct uring_parameters *layout) {
  return layout->submission_count * sizeof(struct uring_submission);
}

static void *map(const struct uring *ring, size_t size, off_t part) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, part);
  return memory == MAP_FAILED ? NULL : memory;
}

static void release(struct uring *ring) {
  if (ring->queues)
    munmap(ring->queues, queues_size(&ring->layout));
  if (ring->submissions)
    munmap(ring->submissions, submissions_size(&ring->layout));
  descriptor_close(ring->fd);
  *ring = (struct uring){0};
}

bool uring_open(struct uring *ring, unsigned depth, unsigned capacity, uint32_t flags,
                uint32_t features) {
  struct uring_parameters layout = {.completion_count = capacity, .flags = flags | SETUP_CAPACITY};
  int fd = (int)syscall(SYS_io_uring_setup, depth, &layout);
  if (fd < 0)
    return false;
  *ring = (struct uring){.layout = layout, .fd = fd};
  if (!((features | URING_HAS_SINGLE_MAP) & ~layout.features)) {
    ring->queues = map(ring, queues_size(&layout), MAP_QUEUES);
    ring->submissions = map(ring, submissions_size(&layout), MAP_SUBMISSIONS);
  }
  if (!ring->queues || !ring->submissions) {
    release(ring);
    return false;
  }
  for (uint32_t i = 0; i < depth; i++)
    atomic_store_relaxed(word_at(ring, layout.submissions.order) + i, i);
  return true;
}

void uring_close(struct uring *ring) {
  if (uring_is_open(ring))
    release(ring);
}

void uring_queue(struct uring *ring, const struct uring_submission *entry) {
  uint32_t next =
      atomic_load_relaxed(word_at(ring, ring->layout.submissions.tail)) + ring->queued++;
  assert(ring->queued <= ring->layout.submission_count);
  ring->submissions[next & (ring->layout.submission_count - 1)] = *entry;
}

static ssize_t enter(const struct uring *ring, unsigned submitted, unsigned awaited) {
  return count_of(syscall(SYS_io_uring_enter, ring->fd, submitted, awaited,
                          awaited > 0 ? ENTER_FOR_EVENTS : 0, NULL, (size_t)0));
}

/* The kernel looks at the queue only during the call, so the tail can be put back. */
bool uring_submit(struct uring *ring) {
  unsigned count = ring->queued;
  if (count == 0)
    return true;
  _Atomic uint32_t *tail = word_at(ring, ring->layout.submissions.tail);
  uint32_t first = atomic_load_relaxed(tail);
  ring->queued = 0;
  atomic_store_explicit(tail, first + count, memory_order_release);
  ssize_t taken = enter(ring, count, 0);
  atomic_store_relaxed(tail, first + (uint32_t)LARGER(taken, 0));
  return taken == (ssize_t)count;
}

bool uring_wait(struct uring *ring) {
  ssize_t result = -1;
  for (int tries = 0; tries < TRIES && result < 0; tries += result != UV_EINTR)
    result = enter(ring, 0, 1);
  return result >= 0;
}

bool uring_take(struct uring *ring, struct uring_completion *entry) {
  const struct uring_completion *entries = (void *)word_at(ring, ring->layout.completions.entries);
  _Atomic uint32_t *head = word_at(ring, ring->layout.completions.head);
  uint32_t next = atomic_load_relaxed(head);
  if (next == atomic_load(word_at(ring, ring->layout.completions.tail)))
    return false;
  *entry = entries[next & (ring->layout.completion_count - 1)];
  atomic_store_explicit(head, next + 1, memory_order_release);
  return true;
}
