/* A pseudo-terminal's output on macOS and the BSDs. When its slave is closed these kernels wait
 * only about a second for the rest to be read, and then discard it. A loop may be later than that,
 * or not be reading, so a thread copies from the master to a socket, which the user reads. */
#include <fcntl.h>
#include <poll.h>

#include "base/memory.h"
#include "loop/loop.h"
#include "proc/pty.h"
#include "thread_unix.h"

enum {
  SOCKET_CAPACITY = 64 << 10,
  READ_SIZE = 8 << 10,
  PAUSE_MS = 20,

  /* FreeBSD goes on waiting while any output is taken. So while the socket is full, a byte is read
   * this often, until there are this many. */
  STALLED_READ_MS = 250,
  STALLED_ROOM = 16 << 10
};

struct relays {
  struct loop_part part;
  struct list running;
};

struct pty_relay {
  struct list link;
  struct loop *loop;
  pid_t process;
  uv_thread_t thread;
  struct mail finished;
  int socket;
  atomic_int master, slave; /* each is closed by the thread that takes it, and is then -1 */

  /* The thread's own. */
  bool has_ended;
  size_t start, end;
  char bytes[READ_SIZE + STALLED_ROOM];
};

static void close_terminal(struct pty_relay *relay) {
  int ends[] = {atomic_exchange(&relay->slave, -1), atomic_exchange(&relay->master, -1)};
  for (size_t i = 0; i < COUNT_OF(ends); i++)
    if (ends[i] >= 0)
      descriptor_close(ends[i]);
}

/* The thread's side */

/* After a call that has failed. */
static bool may_retry(void) {
  if (errno == EINTR || errno == EAGAIN)
    return true;
  bool is_shortage = errno == ENOBUFS || errno == ENOMEM;
  if (is_shortage)
    uv_sleep(PAUSE_MS);
  return is_shortage;
}

/* The user can make the master blocking, through the pipe for input. */
static void read_master(struct pty_relay *relay, size_t size) {
  ssize_t count;
  SET_UNINTERRUPTED(count, poll(&(struct pollfd){relay->master, POLLIN, 0}, 1, 0));
  if (count != 1)
    return;
  count = read(relay->master, relay->bytes + relay->end, size);
  if (count > 0)
    relay->end += (size_t)count;
  else
    relay->has_ended = count == 0 || !may_retry();
}

/* These two return whether the user still has the other end open. */

static bool write_socket(struct pty_relay *relay) {
  ssize_t count =
      send(relay->socket, relay->bytes + relay->start, relay->end - relay->start, MSG_NOSIGNAL);
  if (count < 0)
    return may_retry();
  relay->start += (size_t)count;
  if (relay->start == relay->end)
    relay->start = relay->end = 0;
  return true;
}

static bool check_socket(const struct pty_relay *relay) {
  char ignored[256];
  ssize_t count = recv(relay->socket, ignored, sizeof ignored, 0);
  return count > 0 || (count < 0 && may_retry());
}

static bool copy_some(struct pty_relay *relay) {
  bool is_empty = relay->end == 0;
  bool may_read = !relay->has_ended && relay->end < sizeof relay->bytes;
  struct pollfd ends[] = {{relay->socket, is_empty ? POLLIN : POLLIN | POLLOUT, 0},
                          {relay->master, POLLIN, 0}};
  if (poll(ends, is_empty ? 2 : 1, may_read && !is_empty ? STALLED_READ_MS : -1) < 0)
    return may_retry();
  if (ends[0].revents & ~POLLOUT && !check_socket(relay))
    return false;
  if (may_read)
    read_master(relay, is_empty ? READ_SIZE : 1);
  return relay->end == 0 || write_socket(relay);
}

static void run(void *argument) {
  struct pty_relay *relay = argument;
  while ((!relay->has_ended || relay->end > 0) && copy_some(relay))
    continue;
  close_terminal(relay);
  (void)shutdown(relay->socket, SHUT_WR);
  mail_send(relay->loop, &relay->finished);
}

/* The loop's side */

static void relay_free(struct pty_relay *relay) {
  close_terminal(relay);
  descriptor_close(relay->socket);
  list_remove(&relay->link);
  memory_free(relay);
}

/* A forked child has no such thread, and shares the socket with its parent. */
static void stop(struct pty_relay *relay) {
  if (relay->process == getpid()) {
    (void)shutdown(relay->socket, SHUT_RD);
    uv_thread_join(&relay->thread);
  }
  mail_withdraw(relay->loop, &relay->finished);
  relay_free(relay);
}

static void on_finished(struct loop *loop, struct mail *mail) {
  (void)loop;
  stop(CONTAINER_OF(mail, struct pty_relay, finished));
}

static int stop_all(struct loop *loop, struct loop_part *part) {
  (void)loop;
  struct relays *relays = CONTAINER_OF(part, struct relays, part);
  for (struct list *link; (link = list_take(&relays->running));)
    stop(CONTAINER_OF(link, struct pty_relay, link));
  return 0;
}

static void on_loop_close(struct loop *loop, struct loop_part *part) {
  (void)stop_all(loop, part);
  memory_free(CONTAINER_OF(part, struct relays, part));
}

static struct relays *relays_of(struct loop *loop) {
  if (loop->parts[PART_PTY_RELAYS])
    return CONTAINER_OF(loop->parts[PART_PTY_RELAYS], struct relays, part);
  struct relays *relays = memory_allocate(sizeof *relays);
  if (!relays)
    return NULL;
  relays->part = (struct loop_part){.close = on_loop_close, .fork = stop_all};
  list_init(&relays->running);
  loop->parts[PART_PTY_RELAYS] = &relays->part;
  return relays;
}

static int start(struct pty_relay *relay, int master) {
  (void)socket_set_integer(relay->socket, SOL_SOCKET, SO_SNDBUF, SOCKET_CAPACITY);
  int error = descriptor_set_nonblocking(relay->socket, true);
  if (error)
    return error;
  relay->master = fcntl(master, F_DUPFD_CLOEXEC, 0);
  return relay->master < 0 ? -errno
                           : thread_start_masked(&relay->thread, HELPER_STACK_SIZE, run, relay);
}

int pty_output_open(struct loop *loop, int master, struct pty_relay **result) {
  struct relays *relays = relays_of(loop);
  struct pty_relay *relay = relays ? memory_allocate_zeroed(1, sizeof *relay) : NULL;
  int ends[2];
  int error = relay ? descriptor_socket_pair(SOCK_STREAM, 0, ends) : UV_ENOMEM;
  if (error) {
    memory_free(relay);
    return error;
  }
  (void)socket_set_integer(ends[0], SOL_SOCKET, SO_RCVBUF, SOCKET_CAPACITY);
  relay->loop = loop;
  relay->process = getpid();
  relay->finished.deliver = on_finished;
  relay->socket = ends[1];
  relay->master = relay->slave = -1;
  list_append(&relays->running, &relay->link);

  int output = (int)count_of(fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  descriptor_close(ends[0]);
  error = output < 0 ? output : start(relay, master);
  if (!error) {
    *result = relay;
    return output;
  }
  if (output >= 0)
    descriptor_close(output);
  relay_free(relay);
  return error;
}

void pty_output_keep_slave(struct pty_relay *relay, int *slave) {
  relay->slave = *slave;
  *slave = -1;
}
