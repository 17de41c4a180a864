/* Reads and writes at an offset, and flushes, on an io_uring whose descriptor the loop watches.
 *
 * These are what the kernel can do without a thread, or with no change in meaning. A ring does not
 * serialise uses of the file position, and opens and reads pipes differently from the plain calls.
 * Each request is submitted as it is made, so none can outlive its descriptor in the queue. */
#include "linux/fs_ring.h"

#include "base/memory.h"
#include "linux/statx.h"
#include "linux/uring.h"
#include "watcher.h"
#include "work/fs.h"

enum {
  RING_DEPTH = 256,
  /* No more are in flight than there are completions, so these cannot overflow. */
  RING_CAPACITY = 2 * RING_DEPTH
};

struct ring {
  struct loop_part part;
  struct uring uring; /* not open if none could be made */
  struct watcher watcher;
  unsigned in_flight;
};

static void release(struct loop *loop, struct ring *ring) {
  if (uring_is_open(&ring->uring))
    watcher_drop(loop, &ring->watcher);
  uring_close(&ring->uring);
}

static void ring_close(struct loop *loop, struct loop_part *part) {
  release(loop, CONTAINER_OF(part, struct ring, part));
  loop->parts[PART_FS_RING] = NULL;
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
  (void)loop;
  (void)events;
  for (struct uring_completion entry; uring_take(&ring->uring, &entry); ring->in_flight--)
    deliver((uv_fs_t *)(uintptr_t)entry.tag, entry.result); /* NOLINT(*-no-int-to-ptr) */
}

/* The last feature stands for Linux 5.17, before which reads of files could come back short. */
static bool acquire(struct loop *loop, struct ring *ring) {
  if (!uring_open(&ring->uring, RING_DEPTH, RING_CAPACITY, 0,
                  URING_HAS_NATIVE_WORKERS | URING_HAS_SKIPPING))
    return false;
  watcher_init(&ring->watcher, ring->uring.fd, on_completions);
  return watcher_set(loop, &ring->watcher, IO_READ) == 0;
}

static struct ring *ring_of(struct loop *loop) {
  if (loop->parts[PART_FS_RING])
    return CONTAINER_OF(loop->parts[PART_FS_RING], struct ring, part);
  struct ring *ring = memory_allocate_zeroed(1, sizeof *ring);
  if (!ring)
    return NULL;
  ring->part = (struct loop_part){ring_close, ring_fork};
  loop->parts[PART_FS_RING] = &ring->part;
  if (!acquire(loop, ring))
    release(loop, ring);
  return ring;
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
  if (!ring || !uring_is_open(&ring->uring) || ring->in_flight == RING_CAPACITY ||
      !statx_is_storage(entry.fd))
    return false;
  uring_queue(&ring->uring, &entry);
  bool taken = uring_submit(&ring->uring);
  ring->in_flight += taken;
  return taken;
}
