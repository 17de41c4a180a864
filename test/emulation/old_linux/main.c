/* Usage: old_linux ENOSYS|EPERM|KILL PROGRAM [ARGUMENT...]
 *
 * Runs a program for which every system call newer than Linux 4.18 fails, as on that kernel or in a
 * sandbox of its time. So do the few older ones that xuv promises to do without.
 * KILL is like ENOSYS, but a call that XUV_INLINE_FS=0 should avoid ends the program. */
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Not every C library comes with the kernel's headers. */
enum {
  LOAD_NUMBER = 0x20,
  JUMP_IF_EQUAL = 0x15,
  JUMP_IF_AT_LEAST = 0x35,
  RETURN = 0x06,
  VERDICT_FAIL = 0x50000,
  VERDICT_ALLOW = 0x7fff0000,
  MODE_FILTER = 2
};

#define VERDICT_KILL 0x80000000U

enum {
  FIRST_NEW_CALL = 424, /* the same on every architecture */
  CALL_PIDFD_OPEN = 434,
  CALL_CLONE3 = 435,
  CALL_OPENAT2 = 437,
  CALL_FACCESSAT2 = 439,
  CALL_CACHESTAT = 451,
  STATUS_SKIPPED = 77
};

static struct step {
  uint16_t code;
  uint8_t if_so, if_not;
  uint32_t operand;
} steps[32] = {{LOAD_NUMBER, 0, 0, 0}};
static unsigned short count = 1;

static void refuse(uint16_t comparison, uint32_t call, int error) {
  steps[count++] = (struct step){comparison, 0, 1, call};
  steps[count++] = (struct step){RETURN, 0, 0, VERDICT_FAIL | (uint32_t)error};
}

static void forbid(uint32_t call) {
  steps[count++] = (struct step){JUMP_IF_EQUAL, 0, 1, call};
  steps[count++] = (struct step){RETURN, 0, 0, VERDICT_KILL};
}

static int install_filter(int error, bool kills) {
  if (kills) {
    forbid(CALL_CACHESTAT);
    forbid(CALL_OPENAT2);
    forbid(SYS_preadv2);
  }

  /* glibc itself gives up on any other answer to these: threads, realpath(), a 32-bit stat(). */
  refuse(JUMP_IF_EQUAL, CALL_CLONE3, ENOSYS);
  refuse(JUMP_IF_EQUAL, CALL_FACCESSAT2, ENOSYS);
  refuse(JUMP_IF_EQUAL, SYS_statx, sizeof(long) == 4 ? ENOSYS : error);

  refuse(JUMP_IF_AT_LEAST, FIRST_NEW_CALL, error);
  refuse(JUMP_IF_EQUAL, SYS_copy_file_range, error);
  refuse(JUMP_IF_EQUAL, SYS_getrandom, error);
  refuse(JUMP_IF_EQUAL, SYS_preadv2, error);
  refuse(JUMP_IF_EQUAL, SYS_timerfd_create, error);
  steps[count++] = (struct step){RETURN, 0, 0, VERDICT_ALLOW};
  const struct {
    unsigned short count;
    const struct step *steps;
  } program = {count, steps};
  return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) ||
         prctl(PR_SET_SECCOMP, (long)MODE_FILTER, &program);
}

int main(int argc, char **argv) {
  if (argc < 3) {
    (void)fputs("usage: old_linux ENOSYS|EPERM|KILL PROGRAM [ARGUMENT...]\n", stderr);
    return 2;
  }
  int error = strcmp(argv[1], "EPERM") == 0 ? EPERM : ENOSYS;
  if (install_filter(error, strcmp(argv[1], "KILL") == 0) != 0) {
    puts("SKIP all: no seccomp filters here");
    return STATUS_SKIPPED;
  }
  if (syscall(CALL_PIDFD_OPEN, getpid(), 0) >= 0 || errno != error) {
    (void)fputs("The filter has no effect.\n", stderr);
    return 1;
  }
  execv(argv[2], argv + 2);
  perror(argv[2]);
  return 1;
}
