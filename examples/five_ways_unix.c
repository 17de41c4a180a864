/* The same read in five ways. Each waits for a message that another thread sends a little later.
 * They differ in who waits for the bytes, and in who copies them. */

#include "example.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static void add_flags(int fd, int flags) {
  must(fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | flags) < 0 ? -errno : 0, "fcntl");
}

/* The thread sleeps inside read(), and can serve nothing else. xuv's pool threads do this for
 * files. */
static ssize_t read_blocking(int fd, char *bytes, size_t size) {
  return read(fd, bytes, size);
}

/* read() never sleeps, so the program has to keep asking. xuv's sockets are non-blocking, but it
 * asks only when the next way says that it is worth it. */
static ssize_t read_non_blocking(int fd, char *bytes, size_t size) {
  ssize_t result;
  add_flags(fd, O_NONBLOCK);
  while ((result = read(fd, bytes, size)) < 0 && errno == EAGAIN)
    uv_sleep(1); /* Other work would go here. */
  return result;
}

/* One call sleeps on any number of descriptors, and says which are ready. This is xuv's loop on
 * Unix, with epoll, kqueue or event ports in place of poll(). */
static ssize_t read_multiplexed(int fd, char *bytes, size_t size) {
  struct pollfd watched[] = {{.fd = fd, .events = POLLIN}};
  return poll(watched, 1, -1) < 0 ? -1 : read(fd, bytes, size);
}

static void on_sigio(int number) {
  (void)number;
}

/* The kernel raises SIGIO when there is something to read. Signals merge and do not say for which
 * descriptor, so xuv never does this. */
static ssize_t read_signal_driven(int fd, char *bytes, size_t size) {
  ssize_t result;
  sigset_t none;
  struct sigaction action = {.sa_handler = on_sigio};
  sigemptyset(&none);
  sigemptyset(&action.sa_mask);
  if (sigaction(SIGIO, &action, NULL) < 0 || fcntl(fd, F_SETOWN, getpid()) < 0)
    return -1;
  add_flags(fd, O_NONBLOCK | O_ASYNC);
  while ((result = read(fd, bytes, size)) < 0 && errno == EAGAIN)
    sigsuspend(&none);
  return result;
}

static void on_read_done(uv_fs_t *request) {
  *(ssize_t *)request->data = must((int)request->result, "uv_fs_read");
  uv_fs_req_cleanup(request);
}

/* The buffer is handed over, and the program is told when it has been filled. In the other four
 * ways it calls read() itself. xuv's file requests work like this everywhere, and it is what
 * Windows' completion ports do. */
static ssize_t read_asynchronous(int fd, char *bytes, size_t size) {
  ssize_t result = -1;
  uv_fs_t request = {.data = &result};
  uv_buf_t buffer = uv_buf_init(bytes, (unsigned)size);
  MUST(uv_fs_read(uv_default_loop(), &request, fd, &buffer, 1, -1, on_read_done));
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  return result;
}

static void send_later(void *fd) {
  uv_sleep(20);
  must(write(*(int *)fd, "hello", 5) < 0 ? -errno : 0, "write");
}

static void show(const char *name, ssize_t (*way)(int fd, char *bytes, size_t size)) {
  uv_os_sock_t ends[2];
  uv_thread_t sender;
  char bytes[16];
  MUST(uv_socketpair(SOCK_STREAM, 0, ends, 0, 0));
  MUST(uv_thread_create(&sender, send_later, &ends[1]));
  ssize_t size = way(ends[0], bytes, sizeof bytes);
  must(size < 0 ? -errno : 0, name);
  printf("%s: %.*s\n", name, (int)size, bytes);
  MUST(uv_thread_join(&sender));
  close(ends[0]);
  close(ends[1]);
}

int main(void) {
  /* Only sigsuspend() lets SIGIO in, so none is missed between a failed read and the wait. */
  sigset_t sigio;
  sigemptyset(&sigio);
  sigaddset(&sigio, SIGIO);
  pthread_sigmask(SIG_BLOCK, &sigio, NULL);

  show("blocking", read_blocking);
  show("non-blocking", read_non_blocking);
  show("multiplexed", read_multiplexed);
  show("signal-driven", read_signal_driven);
  show("asynchronous", read_asynchronous);
  return 0;
}
