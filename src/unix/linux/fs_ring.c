/* Reads and writes at an offset, and flushes, on an io_uring whose descriptor the loop watches.
 *
 * These are what the kernel can do without a thread, or with no change in meaning. A ring does not
 * serialise uses of the file position, and opens and reads pipes differently from the plain calls.
 * Each request is submitted as it is made, so none can outlive its descriptor in the queue. */
#include "linux/fs_ring.h"

#include <sys/mman.h>

#include "base/atomic.h"
#include "base/memory.h"
#include "linux/statx.h"
#include "linux/uring.h"
#include "watcher.h"
#include "work/fs.h"

enum {
  RING_DEPTH = 256,
  /* No more are in flight than there are completions, so these cannot overflow. */
  RING_CAPACITY = 2 * RING_DEPTH,
  SUBMISSIONS_SIZE = RING_DEPTH * sizeof(struct uring_submission)
};

struct ring {
  struct loop_part part;
  struct watcher watcher; /* its descriptor is -1 if no ring could be made */
  struct uring_parameters layout;
  char *queues;
  struct uring_submission *submissions;
  unsigned in_flight;
};

static _Atomic uint32_t *word_at(const struct ring *ring, uint32_t offset) {
  return (_Atomic uint32_t *)(void *)(ring->queues + offset);
}

static size_t queues_size(const struct ring *ring) {
  return LARGER(ring->layout.submissions.order + RING_DEPTH * sizeof(uint32_t),
                ring->layout.completions.entries + RING_CAPACITY * sizeof(struct uring_completion));
}

static void *map(const struct ring *ring, size_t size, off_t part) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->watcher.fd, part);
  return memory == MAP_FAILED ? NULL : memory;
}

static void release(struct loop *loop, struct ring *ring) {
  if (ring->queues)
    munmap(ring->queues, queues_size(ring));
  if (ring->submissions)
    munmap(ring->submissions, SUBMISSIONS_SIZE);
  if (ring->watcher.fd >= 0) {
    watcher_drop(loop, &ring->watcher);
    descriptor_close(ring->watcher.fd);
  }
  ring->queues = NULL;
  ring->submissions = NULL;
  ring->watcher.fd = -1;
}

static void ring_close(struct loop *loop, struct loop_part *part) {
  release(loop, CONTAINER_OF(part, struct ring, part));
  loop->parts[PART_FS] = NULL;
  memory_free(part);
}

/* The ring stays the parent's. What was in flight on it is cancelled with the pool's jobs. */
static int ring_fork(struct loop *loop, struct loop_part *part) {
  ring_close(loop, part);
  return 0;
}

/* The kernel cancels what a thread had submitted when that thread ends. A write is finished on the
 * pool, because the caller expects all of it. */
static void deliver(uv_fs_t *req, int result) {
  bool undone = result == UV_ECANCELED || result == UV_EINTR || result == UV_EAGAIN;
  if (undone || (req->fs_type == UV_FS_WRITE && result > 0 && fs_advance(req, (size_t)result)))
    fs_resume(req);
  else
    fs_complete(req, result);
}

static void on_completions(struct loop *loop, struct watcher *watcher, unsigned events) {
  struct ring *ring = CONTAINER_OF(watcher, struct ring, watcher);
  const struct uring_completion *entries = (void *)word_at(ring, ring->layout.completions.entries);
  _Atomic uint32_t *head = word_at(ring, ring->layout.completions.head);
  uint32_t tail = atomic_load(word_at(ring, ring->layout.completions.tail));
  (void)loop;
  (void)events;
  for (uint32_t next = atomic_load_relaxed(head); next != tail; next++) {
    const struct uring_completion *entry = &entries[next % RING_CAPACITY];
    ring->in_flight--;
    deliver((uv_fs_t *)(uintptr_t)entry->tag, entry->result); /* NOLINT(*-no-int-to-ptr) */
  }
  atomic_store(head, tail);
}

/* The last feature stands for Linux 5.17, before which reads of files could come back short. */
static bool acquire(struct loop *loop, struct ring *ring) {
  const uint32_t needed = URING_HAS_SINGLE_MAP | URING_HAS_NATIVE_WORKERS | URING_HAS_SKIPPING;
  int fd = (int)syscall(SYS_io_uring_setup, RING_DEPTH, &ring->layout);
  watcher_init(&ring->watcher, fd, on_completions);
  if (fd < 0 || (ring->layout.features & needed) != needed)
    return false;
  ring->queues = map(ring, queues_size(ring), URING_MAP_QUEUES);
  ring->submissions = map(ring, SUBMISSIONS_SIZE, URING_MAP_SUBMISSIONS);
  if (!ring->queues || !ring->submissions)
    return false;
  for (uint32_t i = 0; i < RING_DEPTH; i++)
    atomic_store_relaxed(word_at(ring, ring->layout.submissions.order) + i, i);
  return watcher_set(loop, &ring->watcher, IO_READ) == 0;
}

static struct ring *ring_of(struct loop *loop) {
  if (loop->parts[PART_FS])
    return CONTAINER_OF(loop->parts[PART_FS], struct ring, part);
  struct ring *ring = memory_allocate_zeroed(1, sizeof *ring);
  if (!ring)
    return NULL;
  ring->part = (struct loop_part){ring_close, ring_fork};
  loop->parts[PART_FS] = &ring->part;
  if (!acquire(loop, ring))
    release(loop, ring);
  return ring;
}

static bool is_storage(int fd) {
  struct extended_status file;
  return fd >= 0 && statx_query(fd, NULL, STATUS_FROM_CACHE, &file) == 0 &&
         (S_ISREG(file.mode) || S_ISBLK(file.mode));
}

static bool describe(const uv_fs_t *req, struct uring_submission *entry) {
  const struct fs_call *call = fs_call_of(req);
  *entry = (struct uring_submission){.fd = call->file, .tag = (uintptr_t)req};
  switch (req->fs_type) {
  case UV_FS_READ:
  case UV_FS_WRITE:
    entry->operation = req->fs_type == UV_FS_READ ? URING_READV : URING_WRITEV;
    entry->offset = (uint64_t)call->range.offset;
    entry->address = (uintptr_t)call->buffers;
    entry->length = call->count;
    return call->range.offset >= 0 && call->count <= IOV_MAX;
  case UV_FS_FSYNC:
  case UV_FS_FDATASYNC:
    entry->operation = URING_FSYNC;
    entry->operation_flags = req->fs_type == UV_FS_FDATASYNC ? URING_FSYNC_DATA_ONLY : 0;
    return true;
  default: return false;
  }
}

bool ring_submit(uv_fs_t *req) {
  struct uring_submission entry;
  struct ring *ring = describe(req, &entry) ? ring_of(loop_of(req->loop)) : NULL;
  if (!ring || ring->watcher.fd < 0 || ring->in_flight == RING_CAPACITY || !is_storage(entry.fd))
    return false;

  _Atomic uint32_t *tail = word_at(ring, ring->layout.submissions.tail);
  uint32_t next = atomic_load_relaxed(tail);
  ring->submissions[next % RING_DEPTH] = entry;
  atomic_store(tail, next + 1);
  if (syscall(SYS_io_uring_enter, ring->watcher.fd, 1, 0, 0, NULL, (size_t)0) != 1) {
    atomic_store(tail, next); /* the kernel looks at the queue only during that call */
    return false;
  }
  ring->in_flight++;
  return true;
}
