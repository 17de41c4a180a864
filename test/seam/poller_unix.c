/* The contract of seam/poller.h and poller/backend.h, which epoll, kqueue and event ports meet. */
#include "poller/backend.h"
#include "test.h"
#include "unix.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <termios.h>

#define LONGEST_WAIT (5 * NS_PER_SECOND)

static struct poller poller;
static unsigned watched[2048];
static int ends[2];

static void watch(int fd, unsigned events) {
  EXPECT_OK(poller_watch(&poller, fd, watched[fd], events));
  watched[fd] = events;
}

/* Waits, and renews what the wait has spent, as the layer above does. */
static unsigned wait_once(uint64_t timeout, struct poller_event *events) {
  unsigned count = poller_wait(&poller, timeout, events);
  EXPECT_LE(count, POLLER_BATCH);
  for (unsigned i = 0; i < count; i++) {
    if (events[i].events & IO_SPENT)
      EXPECT_OK(poller_watch(&poller, events[i].fd, 0, watched[events[i].fd]));
    events[i].events &= ~(unsigned)IO_SPENT;
  }
  return count;
}

/* All that one wait reports, which must be about `fd`. */
static unsigned events_within(uint64_t timeout, int fd) {
  struct poller_event events[POLLER_BATCH];
  unsigned all = 0, count = wait_once(timeout, events);
  for (unsigned i = 0; i < count; i++) {
    EXPECT_EQ(events[i].fd, fd);
    all |= events[i].events;
  }
  return all;
}

static unsigned await(int fd, unsigned event) {
  for (uint64_t end = uv_hrtime() + LONGEST_WAIT; uv_hrtime() < end;) {
    unsigned events = events_within(LONGEST_WAIT, fd);
    if (events & event)
      return events;
  }
  FAIL("event %#x never came", event);
}

static bool poller_is_readable(void) {
  struct pollfd state = {.fd = poller_fd(&poller), .events = POLLIN};
  return poll(&state, 1, 0) == 1;
}

/* Nothing is reported, and nothing keeps the poller awake either. */
static void expect_quiet(void) {
  EXPECT_EQ(events_within(0, -1), 0);
  EXPECT(!poller_is_readable());
}

static void send_byte(int fd) {
  EXPECT_EQ(write(fd, "x", 1), 1);
}

static void open_with_sockets(void) {
  EXPECT_OK(poller_open(&poller));
  EXPECT_OK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
}

static void open_with_pipe(void) {
  EXPECT_OK(poller_open(&poller));
  EXPECT_OK(pipe(ends));
}

static void open_with_tcp(void) {
  EXPECT_OK(poller_open(&poller));
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t size = sizeof address;
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  ends[1] = socket(AF_INET, SOCK_STREAM, 0);
  EXPECT_OK(bind(listener, (struct sockaddr *)&address, size));
  EXPECT_OK(getsockname(listener, (struct sockaddr *)&address, &size));
  EXPECT_OK(listen(listener, 1));
  EXPECT_OK(connect(ends[1], (struct sockaddr *)&address, size));
  ends[0] = accept(listener, NULL, NULL);
  EXPECT_OK(close(listener));
}

/* Events */

TEST_BARE(readiness_is_reported_for_as_long_as_it_lasts) {
  open_with_sockets();
  watch(ends[0], IO_READ);
  expect_quiet();
  send_byte(ends[1]);
  for (int i = 0; i < 5; i++) {
    EXPECT(poller_is_readable());
    EXPECT_EQ(events_within(i % 2 ? 0 : POLLER_FOREVER, ends[0]), IO_READ);
  }
  char byte;
  EXPECT_EQ(read(ends[0], &byte, 1), 1);
  watch(ends[0], IO_READ);
  expect_quiet();
}

TEST_BARE(every_change_of_interest_takes_effect_at_once) {
  open_with_sockets();
  send_byte(ends[1]);
  for (unsigned before = 0; before < 16; before++) {
    for (unsigned after = 0; after < 16; after++) {
      watch(ends[0], before);
      watch(ends[0], after);
      for (int i = 0; i < 2; i++)
        EXPECT_EQ(events_within(0, ends[0]), after & (IO_READ | IO_WRITE));
    }
  }
}

TEST_BARE(the_peers_end_is_reported_while_data_is_unread) {
  open_with_tcp();
  watch(ends[0], IO_READ | IO_PEER_DONE);
  send_byte(ends[1]);
  EXPECT_OK(shutdown(ends[1], SHUT_WR));
  EXPECT_EQ(await(ends[0], IO_PEER_DONE), IO_READ | IO_PEER_DONE);
}

TEST_BARE(awaiting_only_the_peers_end_ignores_data) {
  open_with_sockets();
  watch(ends[0], IO_PEER_DONE);
  send_byte(ends[1]);
  expect_quiet();
  EXPECT_OK(shutdown(ends[1], SHUT_WR));
  for (int i = 0; i < 3; i++)
    EXPECT_EQ(events_within(LONGEST_WAIT, ends[0]), IO_PEER_DONE);
}

TEST_BARE(urgent_data_is_told_from_ordinary_data) {
#if defined(__FreeBSD__) || defined(__NetBSD__)
  SKIP("this kqueue has no filter for urgent data");
#endif
  open_with_tcp();
  watch(ends[0], IO_READ);
  send_byte(ends[1]);
  await(ends[0], IO_READ);
  watch(ends[0], IO_URGENT);
  expect_quiet();
  EXPECT_EQ(send(ends[1], "!", 1, MSG_OOB), 1);
  for (int i = 0; i < 3; i++)
    EXPECT_EQ(await(ends[0], IO_URGENT), IO_URGENT);
}

TEST_BARE(a_reset_is_an_error) {
  open_with_tcp();
  watch(ends[0], IO_READ);
  struct linger abort_at_once = {1, 0};
  EXPECT_OK(setsockopt(ends[1], SOL_SOCKET, SO_LINGER, &abort_at_once, sizeof abort_at_once));
  EXPECT_OK(close(ends[1]));
  await(ends[0], IO_ERROR);
}

TEST_BARE(a_pipe_without_a_writer_wakes_its_reader) {
  open_with_pipe();
  watch(ends[0], IO_READ);
  EXPECT_OK(close(ends[1]));
  await(ends[0], IO_READ | IO_HANGUP);
}

TEST_BARE(a_full_pipe_without_a_reader_wakes_its_writer) {
  open_with_pipe();
  EXPECT_OK(descriptor_set_nonblocking(ends[1], true));
  static const char block[4096];
  while (write(ends[1], block, sizeof block) > 0)
    continue;
  watch(ends[1], IO_WRITE);
  expect_quiet();
  EXPECT_OK(close(ends[0]));
  await(ends[1], IO_WRITE | IO_ERROR | IO_HANGUP);
}

TEST_BARE(more_events_than_a_batch_holds_all_get_their_turn) {
  struct rlimit limit;
  EXPECT_OK(getrlimit(RLIMIT_NOFILE, &limit));
  limit.rlim_cur = COUNT_OF(watched);
  SKIP_IF(setrlimit(RLIMIT_NOFILE, &limit) != 0, "too few descriptors");
  open_with_sockets();
  send_byte(ends[1]);
  int unseen = POLLER_BATCH + 50;
  for (int i = 0; i < unseen; i++)
    watch(dup(ends[0]), i % 8 ? IO_READ : IO_WRITE);
  static bool seen[COUNT_OF(watched)];
  for (int waits = 0; waits < 8; waits++) {
    struct poller_event events[POLLER_BATCH];
    for (unsigned i = wait_once(0, events); i-- > 0; seen[events[i].fd] = true)
      unseen -= !seen[events[i].fd];
  }
  EXPECT_EQ(unseen, 0);
}

/* Descriptors */

TEST_BARE(what_never_blocks_is_refused_or_always_ready) {
  open_with_pipe();
  EXPECT_OK(close(ends[0]));
  const int fds[] = {open("empty", O_RDWR | O_CREAT, 0600), open("/dev/null", O_RDWR), ends[1]};
  for (size_t i = 0; i < COUNT_OF(fds); i++) {
    watched[fds[i]] = fds[i] == ends[1] ? IO_WRITE : IO_READ;
    int error = poller_watch(&poller, fds[i], 0, watched[fds[i]]);
    EXPECT(error == UV_EPERM || (error == 0 && events_within(0, fds[i])));
    if (!error)
      watch(fds[i], 0);
    expect_quiet();
  }
}

static void in_child(void (*body)(int fd), int fd) {
  int status;
  pid_t child = fork();
  if (child == 0) {
    body(fd);
    _exit(0);
  }
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

static void watch_again_after_fork(int fd) {
  EXPECT_OK(poller_reopen(&poller));
  EXPECT_OK(poller_watch(&poller, fd, 0, IO_READ));
  EXPECT_EQ(await(fd, IO_READ), IO_READ);
  poller_close(&poller);
}

static void watch_controlling_terminal(int master) {
  EXPECT_GT(setsid(), 0);
  EXPECT_OK(ioctl(open(ptsname(master), O_RDWR), TIOCSCTTY, 0));
  int fd = open("/dev/tty", O_RDWR | O_NONBLOCK);
  struct termios settings; /* On macOS this process's exit would wait for unread echo. */
  EXPECT_OK(tcgetattr(fd, &settings));
  settings.c_lflag &= ~(tcflag_t)ECHO;
  EXPECT_OK(tcsetattr(fd, TCSANOW, &settings));
  EXPECT_OK(poller_open(&poller));
  watch(fd, IO_READ);
  expect_quiet();
  EXPECT_EQ(write(master, "\n", 1), 1);
  for (int i = 0; i < 3; i++)
    EXPECT_EQ(await(fd, IO_READ), IO_READ);
  watch(fd, IO_WRITE);
  EXPECT_EQ(await(fd, IO_WRITE), IO_WRITE);

  /* An event that is waiting goes with the interest. */
  EXPECT_EQ(poll(&(struct pollfd){poller_fd(&poller), POLLIN, 0}, 1, -1), 1);
  watch(fd, 0);
  expect_quiet();

  watch(fd, IO_READ);
  if (!SKIP_PART_IF(under_tsan(), "a forked child cannot make threads here"))
    in_child(watch_again_after_fork, fd);
  EXPECT_EQ(await(fd, IO_READ), IO_READ);
  poller_close(&poller);
}

/* On macOS a kqueue refuses it. */
TEST_BARE(the_controlling_terminal_is_watched_like_any_other) {
  int master = posix_openpt(O_RDWR | O_NOCTTY);
  EXPECT(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
  in_child(watch_controlling_terminal, master);
}

TEST_BARE(a_closed_descriptor_is_refused) {
  open_with_pipe();
  EXPECT_OK(close(ends[0]));
  EXPECT_ERROR(poller_watch(&poller, ends[0], 0, IO_READ), UV_EBADF);
  EXPECT_ERROR(poller_watch(&poller, ends[0], IO_READ, IO_WRITE), UV_EBADF);
}

TEST_BARE(a_number_that_was_closed_and_reused_can_be_watched_or_forgotten) {
  open_with_sockets();
  for (unsigned after = 0; after <= (IO_READ | IO_WRITE); after++) {
    int fd = ends[0];
    watch(fd, IO_READ);
    EXPECT_OK(close(ends[0]));
    EXPECT_OK(close(ends[1]));
    EXPECT_OK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    EXPECT_EQ(ends[0], fd);
    send_byte(ends[1]);
    watch(fd, after);
    EXPECT_EQ(events_within(0, fd), after);
  }
}

TEST_BARE(one_poller_can_watch_another) {
  open_with_sockets();
  struct poller inner = {0};
  EXPECT_OK(poller_open(&inner));
  watch(poller_fd(&inner), IO_READ);
  expect_quiet();
  poller_wake(&inner);
  EXPECT_EQ(events_within(LONGEST_WAIT, poller_fd(&inner)), IO_READ);
}

static int open_descriptors(void) {
  int count = 0;
  for (int fd = 0; fd < 64; fd++)
    count += fcntl(fd, F_GETFD) >= 0;
  return count;
}

TEST_BARE(a_poller_is_closed_on_exec_and_leaves_nothing_open) {
  int before = open_descriptors();
  EXPECT_OK(poller_open(&poller));
  EXPECT(fcntl(poller_fd(&poller), F_GETFD) & FD_CLOEXEC);
  events_within(1000, -1);
  EXPECT_OK(poller_reopen(&poller));
  EXPECT(fcntl(poller_fd(&poller), F_GETFD) & FD_CLOEXEC);
  poller_close(&poller);
  EXPECT_EQ(open_descriptors(), before);
}

/* Time and wake-ups */

TEST_BARE(a_wait_lasts_its_timeout) {
  open_with_sockets();
  const uint64_t timeouts[] = {1, 300000, 2500000, 20 * NS_PER_MS};
  for (size_t i = 0; i < COUNT_OF(timeouts); i++) {
    uint64_t start = uv_hrtime();
    EXPECT_EQ(events_within(timeouts[i], -1), 0);
    EXPECT_GE(uv_hrtime() - start, timeouts[i]);
  }
}

TEST_BARE(wake_ups_coalesce_and_end_the_next_wait) {
  open_with_sockets();
  const uint64_t timeouts[] = {POLLER_FOREVER, POLLER_FOREVER - 1, UINT64_MAX / 2};
  for (size_t i = 0; i < COUNT_OF(timeouts); i++) {
    errno = EDOM;
    for (int wakes = 0; wakes < 1000; wakes++)
      poller_wake(&poller);
    EXPECT_EQ(errno, EDOM);
    EXPECT(poller_is_readable());
    EXPECT_EQ(events_within(timeouts[i], -1), 0);
    EXPECT(!poller_is_readable());
  }
}

static void wake_soon(void *unused) {
  (void)unused;
  uv_sleep(5);
  poller_wake(&poller);
}

TEST_BARE(another_thread_ends_a_wait) {
  open_with_sockets();
  uv_thread_t thread;
  EXPECT_OK(uv_thread_create(&thread, wake_soon, NULL));
  EXPECT_EQ(events_within(POLLER_FOREVER, -1), 0);
  EXPECT_OK(uv_thread_join(&thread));
}

static void wake(int signum) {
  (void)signum;
  poller_wake(&poller);
}

static void ignore(int signum) {
  (void)signum;
}

static void ring_every(long microseconds, void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler};
  struct itimerval period = {{0, microseconds}, {0, microseconds}};
  EXPECT_OK(sigaction(SIGALRM, &action, NULL));
  EXPECT_OK(setitimer(ITIMER_REAL, &period, NULL));
}

TEST_BARE(a_signal_ends_a_wait_and_its_handler_may_wake) {
  open_with_sockets();
  ring_every(2000, ignore);
  EXPECT_EQ(events_within(POLLER_FOREVER, -1), 0);
  ring_every(200, wake);
  for (int i = 0; i < 100; i++)
    EXPECT_EQ(events_within(POLLER_FOREVER, -1), 0);
  ring_every(0, ignore);
}

TEST_BARE(the_blocked_signal_does_not_end_a_wait) {
  open_with_sockets();
  poller.blocked_signal = SIGALRM;
  ring_every(1000, ignore);
  uint64_t start = uv_hrtime();
  EXPECT_EQ(events_within(20 * NS_PER_MS, -1), 0);
  EXPECT_GE(uv_hrtime() - start, 20 * NS_PER_MS);
  ring_every(0, ignore);

  sigset_t mask;
  EXPECT_OK(pthread_sigmask(SIG_BLOCK, NULL, &mask));
  EXPECT(!sigismember(&mask, SIGALRM));
}

/* Fork */

static void use_in_child(void) {
  /* It may take the number of a queue that was not inherited. */
  int bystander = dup(ends[1]);
  EXPECT_OK(poller_reopen(&poller));
  send_byte(bystander);
  expect_quiet();
  EXPECT_OK(poller_watch(&poller, ends[0], 0, IO_READ));
  EXPECT_EQ(events_within(LONGEST_WAIT, ends[0]), IO_READ);
  watch(ends[0], 0);
  poller_wake(&poller);
  EXPECT(poller_is_readable());
  poller_close(&poller);
}

TEST_BARE(a_child_reopens_without_disturbing_its_parent) {
  open_with_sockets();
  watch(ends[0], IO_READ);
  pid_t child = fork();
  if (child == 0) {
    use_in_child();
    _exit(0);
  }
  int status;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(events_within(LONGEST_WAIT, ends[0]), IO_READ);
  poller_wake(&poller);
  watch(ends[0], 0);
  EXPECT(poller_is_readable());
}
