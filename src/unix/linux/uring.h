/* The kernel's interface to io_uring, as far as it is used. See io_uring_setup(2). */
#ifndef XUV_UNIX_LINUX_URING_H
#define XUV_UNIX_LINUX_URING_H

#include <stdint.h>
#include <sys/syscall.h>

#ifndef SYS_io_uring_setup
#  define SYS_io_uring_setup 425
#  define SYS_io_uring_enter 426
#endif

enum {
  URING_READV = 1,
  URING_WRITEV = 2,
  URING_FSYNC = 3,
  URING_FSYNC_DATA_ONLY = 1,
  URING_MAP_QUEUES = 0,
  URING_MAP_SUBMISSIONS = 0x10000000,
  URING_HAS_SINGLE_MAP = 1 << 0,
  URING_HAS_NATIVE_WORKERS = 1 << 9,
  URING_HAS_SKIPPING = 1 << 11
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
  uint16_t priority;
  int32_t fd;
  uint64_t offset, address;
  uint32_t length, operation_flags;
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

#endif
