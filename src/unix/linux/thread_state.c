/* Whether a thread is waiting, and for what, from /proc. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "thread_unix.h"

enum {
  FUTEX_COMMAND = 127, /* the bits of an operation that are not flags */
  FUTEX_WAITS = 0,
  FUTEX_LOCKS = 6, /* a mutex with priority inheritance */
  TEXT_SIZE = 96
};

void thread_probe_self(struct thread_probe *probe) {
  probe->thread = pthread_self();
  probe->id = syscall(SYS_gettid);
}

/* The start of one of the thread's files, or "". */
static void read_start(const struct thread_probe *probe, const char *name, char text[TEXT_SIZE]) {
  (void)snprintf(text, TEXT_SIZE, "/proc/self/task/%ld/%s", probe->id, name);
  int fd = open(text, O_RDONLY | O_CLOEXEC);
  ssize_t length = fd < 0 ? 0 : read(fd, text, TEXT_SIZE - 1);
  if (fd >= 0)
    descriptor_close(fd);
  text[LARGER(length, 0)] = '\0';
}

/* The value that a mutex has while threads wait for it. glibc waits for conditions and semaphores
 * by another operation. musl sets the top bit, as both do for robust mutexes; -1 is a semaphore. */
static bool is_contended_mutex(uint32_t value) {
#ifdef __GLIBC__
  if (value == 2)
    return true;
#endif
  return value >> 31 && value != UINT32_MAX;
}

/* "number address operation value ..." of the system call that the thread is in, or "running". A
 * process that has changed its user may not read this. */
static enum run_state state_of_call(const struct thread_probe *probe) {
  char text[TEXT_SIZE];
  char *rest = text;
  uint64_t words[4];
  read_start(probe, "syscall", text);
  if (text[0] == 'r')
    return RUN_STATE_RUNNABLE;
  for (size_t i = 0; i < COUNT_OF(words); i++)
    words[i] = strtoull(rest, &rest, 0);
  uint64_t command = words[2] & FUTEX_COMMAND;
  bool locks =
      command == FUTEX_LOCKS || (command == FUTEX_WAITS && is_contended_mutex((uint32_t)words[3]));
  return words[0] == SYS_futex && locks ? RUN_STATE_LOCKING : RUN_STATE_WAITING;
}

/* "id (name) state ...": the name may hold anything, but what follows it has no bracket. */
enum run_state thread_probe_state(const struct thread_probe *probe) {
  char text[TEXT_SIZE];
  read_start(probe, "stat", text);
  const char *name_end = strrchr(text, ')');
  if (!name_end || strlen(name_end) < 3)
    return RUN_STATE_UNKNOWN;
  if (name_end[2] != 'S' && name_end[2] != 'D')
    return RUN_STATE_RUNNABLE;
  return state_of_call(probe);
}
