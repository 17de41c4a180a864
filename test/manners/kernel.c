/* The kqueue emulation has the behaviours that it claims, so the rest of the suite meets them. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "network.h"
#include "systems.h"

#define ADDRESS_SIZE ((socklen_t)sizeof(struct sockaddr_in))

static int bind_to(int type, int option, const char *host, int *port) {
  union address address;
  int fd = socket(AF_INET, type, 0);
  EXPECT_OK(setsockopt(fd, SOL_SOCKET, option, &(int){1}, sizeof(int)));
  EXPECT_OK(uv_ip4_addr(host, *port, &address.ip4));
  if (bind(fd, &address.any, ADDRESS_SIZE) != 0)
    return -errno;
  EXPECT_OK(getsockname(fd, &address.any, &(socklen_t){sizeof address}));
  *port = port_of(&address);
  return fd;
}

static int open_listener(int *port) {
  int fd = bind_to(SOCK_STREAM | SOCK_NONBLOCK, SO_REUSEADDR, "127.0.0.1", port);
  EXPECT_OK(listen(fd, 4096));
  return fd;
}

static int connect_to(int port) {
  int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  int error;
  EXPECT(connect(fd, loopback(port), ADDRESS_SIZE) == 0 || errno == EINPROGRESS);
  EXPECT_EQ(poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1), 1);
  EXPECT_OK(getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}));
  return error ? -error : fd;
}

TEST_BARE(the_client_after_128_is_reset) {
  int port = 0;
  open_listener(&port);
  for (int i = 0; i < 128; i++)
    EXPECT_GE(connect_to(port), 0);
  EXPECT_ERROR(connect_to(port), UV_ECONNRESET);
}

TEST_BARE(macos_drops_a_client_for_want_of_a_descriptor) {
  struct rlimit limit;
  int port = 0;
  int listener = open_listener(&port);
  int client = connect_to(port);
  EXPECT_EQ(poll(&(struct pollfd){listener, POLLIN, 0}, 1, -1), 1);
  EXPECT_OK(getrlimit(RLIMIT_NOFILE, &limit));
  EXPECT_OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)client, limit.rlim_max}));
  EXPECT(accept(listener, NULL, NULL) < 0 && errno == EMFILE);
  EXPECT_OK(setrlimit(RLIMIT_NOFILE, &limit));
  EXPECT_EQ(accept(listener, NULL, NULL) < 0, on_macos());
}

TEST_BARE(only_reuseport_shares_an_address) {
  int tcp = 0, udp = 0, shared = 0;
  EXPECT_GE(bind_to(SOCK_STREAM, SO_REUSEADDR, "127.0.0.1", &tcp), 0);
  EXPECT_ERROR(bind_to(SOCK_STREAM, SO_REUSEADDR, "127.0.0.1", &tcp), UV_EADDRINUSE);
  EXPECT_GE(bind_to(SOCK_DGRAM, SO_REUSEADDR, "127.0.0.1", &udp), 0);
  EXPECT_ERROR(bind_to(SOCK_DGRAM, SO_REUSEADDR, "127.0.0.1", &udp), UV_EADDRINUSE);
  EXPECT_GE(bind_to(SOCK_DGRAM, SO_REUSEPORT, "127.0.0.1", &shared), 0);
  EXPECT_GE(bind_to(SOCK_DGRAM, SO_REUSEPORT, "127.0.0.1", &shared), 0);
}

TEST_BARE(reuseaddr_binds_the_wildcard_beside_a_listener) {
  int port = 0;
  open_listener(&port);
  EXPECT_ERROR(bind_to(SOCK_STREAM, SO_KEEPALIVE, "0.0.0.0", &port), UV_EADDRINUSE);
  EXPECT_GE(bind_to(SOCK_STREAM, SO_REUSEADDR, "0.0.0.0", &port), 0);
}

TEST_BARE(a_burst_of_datagrams_gives_enobufs) {
  int port = 0, sent = 0;
  int fd = bind_to(SOCK_DGRAM, SO_REUSEADDR, "127.0.0.1", &port);
  while (sent < 1000 && sendto(fd, "x", 1, 0, loopback(port), ADDRESS_SIZE) == 1)
    sent++;
  EXPECT(sent < 1000 && errno == ENOBUFS);
}

/* The number of events that are ready, or an error. */
static int add_filter(int queue, int object, short filter, unsigned notes, time_t seconds) {
  struct kevent event;
  EV_SET(&event, object, filter, EV_ADD, notes, 0, NULL);
  if (kevent(queue, &event, 1, NULL, 0, NULL) != 0)
    return -errno;
  return kevent(queue, NULL, 0, &event, 1, &(struct timespec){seconds, 0});
}

TEST_BARE(macos_does_not_report_the_end_of_a_fifo) {
  EXPECT_OK(mkfifo("fifo", 0600));
  int reader = open("fifo", O_RDONLY | O_NONBLOCK);
  EXPECT_OK(close(open("fifo", O_WRONLY)));
  EXPECT_EQ(add_filter(kqueue(), reader, EVFILT_READ, 0, 0), !on_macos());
}

TEST_BARE(macos_refuses_a_queue_that_is_nested_out_of_order) {
  int queues[] = {kqueue(), kqueue(), kqueue(), kqueue()};
  EXPECT_OK(add_filter(queues[0], queues[1], EVFILT_READ, 0, 0));
  EXPECT_OK(add_filter(queues[2], queues[3], EVFILT_READ, 0, 0));
  EXPECT_ERROR(add_filter(queues[1], queues[2], EVFILT_READ, 0, 0), on_macos() ? UV_EINVAL : 0);
}

TEST_BARE(an_exit_is_announced_before_there_is_a_zombie) {
  siginfo_t details;
  int queue = kqueue();
  pid_t child = fork();
  if (child == 0)
    _exit(pause());
  EXPECT_OK(add_filter(queue, child, EVFILT_PROC, NOTE_EXIT, 0) || kill(child, SIGKILL));
  EXPECT_EQ(kevent(queue, NULL, 0, &(struct kevent){0}, 1, NULL), 1);
  EXPECT_OK(waitid(P_PID, (id_t)child, &details, WEXITED | WNOHANG));
  EXPECT_EQ(details.si_pid, 0);
  EXPECT_EQ(waitpid(child, NULL, 0), child);
}

static int master;

static int open_slave_with_output(void) {
  master = posix_openpt(O_RDWR | O_NOCTTY);
  EXPECT_OK(unlockpt(master));
  int slave = open(ptsname(master), O_RDWR | O_NOCTTY);
  EXPECT_EQ(write(master, "echo", 4), 4);
  EXPECT_EQ(poll(&(struct pollfd){master, POLLIN, 0}, 1, -1), 1);
  return slave;
}

TEST_BARE(a_closed_slave_loses_its_unread_output) {
  struct pollfd state = {.events = POLLIN};
  EXPECT_OK(close(open_slave_with_output()));
  for (state.fd = master; poll(&state, 1, 0) == 1 && state.revents & POLLIN;)
    uv_sleep(20);
  EXPECT_LE(read(master, &(char){0}, 1), 0);
}

static _Atomic bool is_read;

static void read_later(void *unused) {
  char echo[4];
  (void)unused;
  uv_sleep(50);
  is_read = true;
  for (ssize_t count = 0; count < 4;)
    count += read(master, echo, sizeof echo);
}

TEST_BARE(a_terminal_waits_for_its_echo_to_be_read) {
  struct termios settings;
  uv_thread_t reader;
  int slave = open_slave_with_output();
  EXPECT_OK(tcgetattr(slave, &settings) || uv_thread_create(&reader, read_later, NULL));
  EXPECT_OK(tcsetattr(slave, TCSADRAIN, &settings));
  EXPECT(is_read);
  EXPECT_OK(uv_thread_join(&reader));
}

TEST_BARE(on_macos_so_does_the_exit_of_its_sessions_leader) {
  uv_thread_t reader;
  siginfo_t details;
  int slave = open_slave_with_output();
  pid_t child = fork();
  if (child == 0)
    _exit(setsid() < 0 || ioctl(slave, TIOCSCTTY, 0) != 0);
  EXPECT_OK(waitid(P_PID, (id_t)child, &details, WEXITED | WNOWAIT));
  EXPECT_EQ(waitpid(child, NULL, WNOHANG), on_macos() ? 0 : child);
  if (!on_macos())
    return;
  EXPECT_OK(uv_thread_create(&reader, read_later, NULL));
  EXPECT(waitpid(child, NULL, 0) == child && is_read);
  EXPECT_OK(uv_thread_join(&reader));
}
