/* The kernel's interface to io_uring, as far as it is used, and the queues of one ring. See
 * io_uring_setup(2). */
#ifndef XUV_UNIX_LINUX_URING_H
#define XUV_UNIX_LINUX_URING_H

#include <sys/syscall.h>

#include "base/base.h"

#ifndef SYS_io_uring_setup
#  define SYS_io_uring_setup 425
#  define SYS_io_uring_enter 426
#  define SYS_io_uring_register 427
#endif

enum uring_operation {
  URING_READV = 1,
  URING_WRITEV = 2,
  URING_FSYNC = 3,
  URING_POLL = 6,
  URING_SENDMSG = 9,
  URING_ACCEPT = 13,
  URING_CANCEL = 14,
  URING_SEND = 26,
  URING_RECV = 27,
};

enum {
  /* For the setup */
  URING_SUBMITS_ALL = 1 << 7,
  URING_NEVER_INTERRUPTS = 1 << 8,
  URING_DEFERS_WORK =
      1 << 9 | 1 << 12 | 1 << 13, /* to its one thread, and flags that it has some */

  /* Features */
  URING_HAS_SINGLE_MAP = 1 << 0,
  URING_HAS_NATIVE_WORKERS = 1 << 9,
  URING_HAS_SKIPPING = 1 << 11,
  URING_HAS_REGISTERED_RING = 1 << 13,

  /* In a submission */
  URING_SELECT_BUFFER = 1 << 5,
  URING_FSYNC_DATA_ONLY = 1,
  URING_ACCEPT_MULTISHOT = 1 << 0,
  URING_RECV_MULTISHOT = 1 << 1,

  /* In a completion */
  URING_TOOK_BUFFER = 1 << 0,
  URING_MORE_FOLLOW = 1 << 1,
  URING_BUFFER_SHIFT = 16,
};

/* `struct io_uring_params`. The two inner structs hold offsets into the mapping of the queues. */
struct uring_parameters {
  uint32_t submission_count, completion_count;
  uint32_t flags, thread_cpu, thread_idle;
  uint32_t features;
  uint32_t unused[4];
  struct {
    uint32_t head, tail, mask, count, flags, dropped, order, unused[3];
  } submissions;
  struct {
    uint32_t head, tail, mask, count, overflow, entries, flags, unused[3];
  } completions;
};
_Static_assert(sizeof(struct uring_parameters) == 120, "struct io_uring_params has 120 bytes");

/* `struct io_uring_sqe`. */
struct uring_submission {
  uint8_t operation, flags;
  uint16_t mode; /* `ioprio`, which operations on sockets use for flags */
  int32_t fd;
  uint64_t offset, address;
  uint32_t length;
  union {
    uint32_t operation_flags;
    uint16_t poll_events;
  };
  uint64_t tag;
  uint64_t unused[3];
};
_Static_assert(sizeof(struct uring_submission) == 64, "struct io_uring_sqe has 64 bytes");

/* `struct io_uring_cqe`. */
struct uring_completion {
  uint64_t tag;
  int32_t result;
  uint32_t flags;
};

/* `struct io_uring_buf`. The last field of the first in a ring of them is that ring's tail. */
struct uring_buffer {
  uint64_t address;
  uint32_t length;
  uint16_t id;
  _Atomic uint16_t tail;
};

/* All zero while it is not open. */
struct uring {
  struct uring_parameters layout;
  char *queues;
  struct uring_submission *submissions;
  unsigned queued; /* and not yet submitted */
  int fd;
};

/* The sizes of the two queues are powers of two. False if the kernel refuses, or lacks one of
 * `features`. */
bool uring_open(struct uring *ring, unsigned depth, unsigned capacity, uint32_t flags,
                uint32_t features);

/* Harmless if it is not open. The kernel ends what is in flight a little later. */
void uring_close(struct uring *ring);

static inline bool uring_is_open(const struct uring *ring) {
  return ring->queues;
}

/* `count` is a power of two, and `offers` starts a page. */
bool uring_provide_buffers(struct uring *ring, struct uring_buffer *offers, unsigned count);

/* No more than the ring's depth may be queued. */
void uring_queue(struct uring *ring, const struct uring_submission *entry);

/* Hands over what is queued. False if some of it was not taken, which is then dropped. */
bool uring_submit(struct uring *ring);

/* Lets the kernel do some of the work that it has put off, and waits for `count` completions. */
bool uring_run(struct uring *ring, unsigned count);

/* Submits, and waits up to `timeout` ns for a completion or for a signal other than
 * `blocked_signal`, which may be 0. UINT64_MAX is no limit. */
bool uring_wait(struct uring *ring, uint64_t timeout, int blocked_signal);

/* Whether uring_run() has something to do. */
bool uring_has_work(const struct uring *ring);

/* Takes the oldest completion, if there is one. */
bool uring_take(struct uring *ring, struct uring_completion *entry);

#endif
