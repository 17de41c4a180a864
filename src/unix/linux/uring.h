/* The kernel's interface to io_uring, as far as it is used, and the queues of one ring. See
 * io_uring_setup(2). */
#ifndef XUV_UNIX_LINUX_URING_H
#define XUV_UNIX_LINUX_URING_H

#include <sys/syscall.h>

#include "base/base.h"

#ifndef SYS_io_uring_setup
#  define SYS_io_uring_setup 425
#  define SYS_io_uring_enter 426
#endif

enum uring_operation {
  URING_READV = 1,
  URING_WRITEV = 2,
  URING_FSYNC = 3,
  URING_SENDMSG = 9,
  URING_ACCEPT = 13,
  URING_CANCEL = 14,
  URING_SEND = 26,
};

enum {
  /* For the setup */
  URING_SUBMITS_ALL = 1 << 7,
  URING_NEVER_INTERRUPTS = 1 << 8,

  /* Features */
  URING_HAS_SINGLE_MAP = 1 << 0,
  URING_HAS_NATIVE_WORKERS = 1 << 9,
  URING_HAS_SKIPPING = 1 << 11,
  URING_HAS_REGISTERED_RING = 1 << 13,

  /* In a submission */
  URING_FSYNC_DATA_ONLY = 1,
  URING_ACCEPT_MULTISHOT = 1 << 0,

  /* In a completion */
  URING_MORE_FOLLOW = 1 << 1,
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
  uint32_t operation_flags;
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

/* No more than the ring's depth may be queued. */
void uring_queue(struct uring *ring, const struct uring_submission *entry);

/* Hands over what is queued. False if some of it was not taken, which is then dropped. */
bool uring_submit(struct uring *ring);

/* Waits until there is a completion to take. */
bool uring_wait(struct uring *ring);

/* Takes the oldest completion, if there is one. */
bool uring_take(struct uring *ring, struct uring_completion *entry);

#endif
