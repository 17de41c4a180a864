/* Pseudo-terminals as on macOS and FreeBSD, for those whose master this process holds:
 * - the last close of a slave waits a while for its output to be read, and then discards it:
 *   0.6 s on macOS, and on FreeBSD until a second passes without a read;
 * - when the session's leader ends, the slaves that are left are revoked: on macOS once their
 *   output has been read, which the exit waits for, and on FreeBSD at once, which discards it;
 * - tcsetattr() waits for output, echo included, to be read, unless it is given TCSANOW.
 * close() itself does not wait here, as it would there. A thread looks at the
 * descriptors every few milliseconds. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <termios.h>
#include <unistd.h>

#include "manner.h"

enum {
  DESCRIPTORS = 256,
  TERMINALS = 4096,
  FIRST_SLAVE_MAJOR = 136
};

static const struct timespec pause_time = {0, 5 * KERNEL_MS};

/* By descriptor. */
static struct master {
  dev_t slave; /* 0 if this is no master */
  int64_t closed_at;
  _Atomic int64_t read_at;
} masters[DESCRIPTORS];

/* By terminal: the leader of the session that took it, or 0. Forked children share this memory. */
static _Atomic pid_t *leaders;

static dev_t device_of(int fd) {
  struct stat status;
  return fstat(fd, &status) == 0 && S_ISCHR(status.st_mode) ? status.st_rdev : 0;
}

/* The device of the slave if `fd` is a master, else 0. */
static dev_t slave_of(int fd) {
  unsigned number;
  return device_of(fd) == makedev(5, 2) && ioctl(fd, TIOCGPTN, &number) == 0
             ? makedev(FIRST_SLAVE_MAJOR, number)
             : 0;
}

/* poll() also moves what is on its way into the buffer. */
static int state_of(int master) {
  struct pollfd state = {.fd = master, .events = POLLIN};
  return poll(&state, 1, 0) > 0 ? state.revents : 0;
}

/* Only those of this process are reached. */
static void revoke_slaves(int master, dev_t slave) {
  for (int fd = 0; fd < DESCRIPTORS; fd++) {
    if (device_of(fd) != slave)
      continue;
    if (!manner_is_macos())
      tcflush(master, TCIFLUSH);
    int dead = kernel_open_hidden(SYS_eventfd2, 0, 0);
    dup3(dead, fd, O_CLOEXEC);
    kernel_close_hidden(dead);
  }
}

/* A read through any descriptor of the master counts. */
static bool has_waited_in_vain(const struct master *master) {
  if (manner_is_macos())
    return kernel_now() - master->closed_at > 600 * KERNEL_MS;
  int64_t since = master->closed_at;
  for (const struct master *other = masters; other < masters + DESCRIPTORS; other++)
    if (other->slave == master->slave && other->read_at > since)
      since = other->read_at;
  return kernel_now() - since > 1000 * KERNEL_MS;
}

static void examine(int fd, struct master *master) {
  dev_t slave = slave_of(fd);
  if (slave != master->slave)
    *master = (struct master){.slave = slave};
  if (!slave)
    return;
  _Atomic pid_t *leader = &leaders[minor(slave) % TERMINALS];
  bool had_session = *leader != 0;
  pid_t session;
  bool has_session = ioctl(fd, TIOCGSID, &session) == 0;
  int state = state_of(fd);
  if (state & POLLHUP) {
    if (!master->closed_at)
      master->closed_at = kernel_now();
    if (has_waited_in_vain(master))
      tcflush(fd, TCIFLUSH);
    return;
  }
  master->closed_at = 0;
  if (!had_session || has_session || (manner_is_macos() && state & POLLIN))
    return;
  *leader = 0;
  revoke_slaves(fd, slave);
}

static void *examine_for_ever(void *unused) {
  for (;;) {
    clock_nanosleep(CLOCK_MONOTONIC, 0, &pause_time, NULL);
    kernel_lock();
    for (int fd = 0; leaders && fd < DESCRIPTORS; fd++)
      examine(fd, &masters[fd]);
    kernel_unlock();
  }
  return unused;
}

int posix_openpt(int oflag) {
  static pid_t examined;
  pthread_t thread;
  kernel_lock();
  if (!leaders)
    leaders = mmap(NULL, TERMINALS * sizeof *leaders, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (examined != getpid() && kernel_start_thread(&thread, examine_for_ever, NULL))
    examined = getpid();
  int fd = open("/dev/ptmx", oflag);
  if (fd < 0)
    return kernel_leave(0, errno);
  leaders[minor(slave_of(fd)) % TERMINALS] = 0;
  return kernel_leave(fd, 0);
}

int ioctl(int fd, unsigned long request, ...) {
  va_list arguments;
  va_start(arguments, request);
  int result = (int)syscall(SYS_ioctl, fd, request, va_arg(arguments, void *));
  va_end(arguments);
  if (result == 0 && request == TIOCSCTTY && leaders)
    leaders[minor(device_of(fd)) % TERMINALS] = getpid();
  return result;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's other name. */
ssize_t __read(int fd, void *buf, size_t nbytes);

ssize_t read(int fd, void *buf, size_t nbytes) {
  if (fd >= 0 && fd < DESCRIPTORS)
    masters[fd].read_at = kernel_now();
  return __read(fd, buf, nbytes);
}

static bool has_unread_output(int fd) {
  bool unread = false;
  kernel_lock();
  dev_t device = device_of(fd);
  for (int master = 0; device && master < DESCRIPTORS; master++)
    unread |= slave_of(master) == device && state_of(master) & POLLIN;
  kernel_unlock();
  return unread;
}

bool terminals_hold_exit(pid_t pid) {
  bool held = false;
  kernel_lock();
  for (int fd = 0; leaders && manner_is_macos() && fd < DESCRIPTORS; fd++) {
    dev_t slave = slave_of(fd);
    held |= slave && leaders[minor(slave) % TERMINALS] == pid && state_of(fd) & POLLIN;
  }
  kernel_unlock();
  return held;
}

int tcsetattr(int fd, int optional_actions, const struct termios *termios_p) {
  while (optional_actions != TCSANOW && has_unread_output(fd))
    clock_nanosleep(CLOCK_MONOTONIC, 0, &pause_time, NULL);
  return REAL(tcsetattr)(fd, optional_actions, termios_p);
}
