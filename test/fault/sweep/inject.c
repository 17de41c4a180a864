/* The linker's --wrap sends each call of the table here. Every argument and result of theirs is an
 * integer or a pointer, so one wrapper that passes words on serves for all of them. */
#include "inject.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#ifdef TEST_ON_KQUEUE
#  include "emulation/kernel.h"
#  include "emulation/kqueue/sys/event.h"
#  define CALL_ACCEPT CALL_accept
#else
#  define CALL_ACCEPT CALL_accept4
#endif

enum {
  OUTAGE_LENGTH = 6,
  SPINNING = 50000 /* calls: far more than any scenario needs */
};

enum traits {
  PLAIN,        /* it fails with -1 and errno */
  GIVES_NULL,   /* or with 0 and errno */
  GIVES_CODE,   /* or returns the error */
  TAKES_EFFECT, /* even when it fails */
  /* Transfers, by what says how much to move. */
  MOVES_BYTES,
  MOVES_VECTOR,
  MOVES_MESSAGE,
  MOVES_DATAGRAMS,
  MOVES_FILE,
  MOVES_RANGE,
  MOVES_RANDOM
};

#define ERRORS(traits, ...)                                                                        \
  { __VA_ARGS__, (traits) >= MOVES_BYTES ? SHORT_TRANSFER : 0, 0 }

static const struct row {
  const char *name;
  long number; /* for syscall(), or 0 */
  enum traits traits;
  int errors[24];
} rows[CALL_COUNT] = {
    {"allocate", 0, GIVES_NULL, {ENOMEM}},
#define CALL(name, traits, ...) {#name, 0, traits, ERRORS(traits, __VA_ARGS__)},
#define SYSCALL(name, number, traits, ...) {#name, number, traits, ERRORS(traits, __VA_ARGS__)},
#include "calls.def"
#undef CALL
#undef SYSCALL
};

/* Enough for six arguments, of which some may take two words. */
#define PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h
#define ARGUMENTS ((long[]){a, b, c, d, e, f, g, h})
#define POINTER(word) ((void *)(word)) /* NOLINT(performance-no-int-to-ptr) */
typedef long any_call(long, ...);

_Thread_local int inject_shield;
static struct fault fault;
static struct tally *tally;
static atomic_bool armed;
static atomic_int refusals[CALL_COUNT];

#ifdef TEST_ON_KQUEUE
void kernel_on_lock(int change) {
  inject_shield += change;
}
#endif

const char *call_name(enum call call) {
  return rows[call].name;
}

const int *call_errors(enum call call) {
  return rows[call].errors;
}

bool fault_is_harmless(const struct fault *which) {
  bool not_ready = which->error == EAGAIN &&
                   (rows[which->call].traits >= MOVES_BYTES || which->call == CALL_ACCEPT);
  return which->kind == FAULT_NONE || which->kind == FAULT_INTERRUPTIONS || not_ready ||
         which->error == EINTR || which->error == SHORT_TRANSFER;
}

/* Choosing the fault */

static bool lists(enum call call, int error) {
  const int *listed = rows[call].errors;
  while (*listed && *listed != error)
    listed++;
  return *listed;
}

/* What the manual allows depends on the descriptor. */
static bool is_possible_for_transfer(enum call call, int error, const long *words) {
  int fd = (int)words[0];
  struct stat status;
  if (error == EINTR || rows[call].traits == MOVES_RANDOM || fstat(fd, &status) != 0)
    return true;
  /* An eventfd, an inotify queue, or a word through a pipe: each moves whole, and cannot break. */
  bool is_word = S_ISFIFO(status.st_mode) && words[2] == sizeof(int);
  if (!(status.st_mode & S_IFMT) || is_word)
    return false;
  if (error == EAGAIN)
    return call == CALL_preadv2 || (!S_ISREG(status.st_mode) && fcntl(fd, F_GETFL) & O_NONBLOCK);
  int type = SOCK_STREAM;
  (void)getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
  return error != SHORT_TRANSFER || type == SOCK_STREAM || rows[call].traits == MOVES_DATAGRAMS;
}

static bool is_possible(enum call call, int error, const long *words) {
  if (!lists(call, error))
    return false;
  if (call == CALL_fcntl && error == EMFILE)
    return (int)words[1] == F_DUPFD_CLOEXEC;
#ifdef TEST_ON_KQUEUE
  /* macOS marks every new descriptor so, which cannot fail. */
  if (call == CALL_fcntl && (int)words[1] == F_SETFD)
    return false;
  /* Only a wait is interrupted, and only a new filter needs memory. */
  const struct kevent *changes = POINTER(words[1]);
  const struct timespec *timeout = POINTER(words[5]);
  if (call == CALL_kevent)
    return error == EINTR ? !changes && (!timeout || timeout->tv_sec || timeout->tv_nsec)
                          : changes && changes->flags & EV_ADD;
#endif
  return rows[call].traits < MOVES_BYTES || is_possible_for_transfer(call, error, words);
}

static int error_due(enum call call, unsigned nth) {
  /* By thread, so that a call which is made again is sure to get through. */
  static _Thread_local unsigned turns[CALL_COUNT];
  if (fault.kind == FAULT_INTERRUPTIONS)
    return turns[call]++ % 3 < 2 ? EINTR : SHORT_TRANSFER;
  bool lasts =
      fault.kind == FAULT_SHORTAGE && tally->injected > 0 && tally->injected < OUTAGE_LENGTH;
  return lasts || (call == fault.call && nth == fault.nth) ? fault.error : 0;
}

static int choose_error(enum call call, const long *words) {
  int refusal = refusals[call];
  if (refusal == EAGAIN)
    refusals[call] = 0;
  if (refusal || !armed)
    return refusal;
  if (++tally->total > SPINNING)
    FAIL("the library spins on %s", rows[call].name);
  int error = error_due(call, ++tally->made[call]);
  if (!error || !is_possible(call, error, words))
    return 0;
  tally->injected++;
  return error;
}

/* Making the call */

static long halved(long count) {
  return count - count / 2;
}

static struct iovec first_half(const struct iovec *parts, size_t count) {
  for (; count > 1 && parts->iov_len == 0; count--)
    parts++;
  return (struct iovec){parts->iov_base, (size_t)halved((long)parts->iov_len)};
}

static long perform(const struct row *row, any_call *real, const long *w) {
  return row->number ? real(row->number, w[0], w[1], w[2], w[3], w[4], w[5])
                     : real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]);
}

static long perform_half_of_message(const struct row *row, any_call *real, const long *words) {
  struct msghdr *message = POINTER(words[1]);
  struct msghdr whole = *message;
  struct iovec half = first_half(message->msg_iov, (size_t)message->msg_iovlen);
  message->msg_iov = &half;
  message->msg_iovlen = 1;
  long result = perform(row, real, words);
  message->msg_iov = whole.msg_iov;
  message->msg_iovlen = whole.msg_iovlen;
  return result;
}

static long perform_half(const struct row *row, any_call *real, long *words) {
  static const int count_at[] = {[MOVES_RANDOM] = 1,
                                 [MOVES_BYTES] = 2,
                                 [MOVES_DATAGRAMS] = 2,
                                 [MOVES_FILE] = 3,
                                 [MOVES_RANGE] = 4};
  struct iovec half;
  if (row->traits == MOVES_MESSAGE)
    return perform_half_of_message(row, real, words);
  if (row->traits == MOVES_VECTOR) {
    half = first_half(POINTER(words[1]), (unsigned)words[2]);
    words[1] = (long)&half;
    words[2] = 1;
  } else {
    words[count_at[row->traits]] = halved((int)words[count_at[row->traits]]);
  }
  return perform(row, real, words);
}

static long perform_with(enum call call, int error, any_call *real, long *words) {
  const struct row *row = &rows[call];
  if (error == SHORT_TRANSFER)
    return perform_half(row, real, words);
  /* A connect that is interrupted goes on by itself. */
  if (!error || row->traits == TAKES_EFFECT || (call == CALL_connect && error == EINTR)) {
    long result = perform(row, real, words);
    /* An emulation's own descriptors, from 1,024 up, vanish with its queue. */
    if (call == CALL_close && (int)result < 0 && errno == EBADF && (int)words[0] < 1024)
      FAIL("descriptor %d is closed twice", (int)words[0]);
    if (!error)
      return result;
  }
  errno = error == EAI_SYSTEM ? EMFILE : error;
  if (row->traits == GIVES_CODE)
    return error;
  return row->traits == GIVES_NULL ? 0 : -1;
}

static long intercept(enum call call, any_call *real, long *words) {
  if (inject_shield || !tally)
    return perform(&rows[call], real, words);
  int before = errno;
  inject_shield++;
  int error = choose_error(call, words);
  errno = before;
  long result = perform_with(call, error, real, words);
  inject_shield--;
  return result;
}

/* glibc gives some calls a second name, for large files. */
#define WRAP(symbol, call, linkage)                                                                \
  linkage any_call __real_##symbol;                                                                \
  long __wrap_##symbol(PARAMETERS);                                                                \
  long __wrap_##symbol(PARAMETERS) {                                                               \
    return intercept(call, __real_##symbol, ARGUMENTS);                                            \
  }
#define CALL(name, ...)                                                                            \
  WRAP(name, CALL_##name, extern) WRAP(name##64, CALL_##name, __attribute__((weak)))
#define SYSCALL(...)
#include "calls.def"

any_call __real_syscall;
long __wrap_syscall(long number, PARAMETERS);
long __wrap_syscall(long number, PARAMETERS) {
  for (enum call call = 0; call < CALL_COUNT; call++)
    if (rows[call].number == number)
      return intercept(call, __real_syscall, ARGUMENTS);
  if (armed && !inject_shield && number != SYS_gettid)
    FAIL("system call %ld is not in calls.def", number);
  return __real_syscall(number, a, b, c, d, e, f);
}

/* A child of vfork() could not return from a wrapper. */
long __wrap_vfork(void);
long __wrap_vfork(void) {
  return intercept(CALL_fork, __real_fork, (long[8]){0});
}

bool allocation_fails(void) {
  return !inject_shield && choose_error(CALL_ALLOCATE, (long[8]){0});
}

void inject_prepare(const struct fault *chosen, struct tally *shared) {
  fault = *chosen;
  tally = shared;
  install_allocator();
}

void inject_arm(bool on) {
  armed = on;
}

void inject_refusal(enum call call, int error) {
  refusals[call] = error;
}
