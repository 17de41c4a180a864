/* TCP on io_uring keeps the promises of readiness. The peers are plain blocking sockets. */
#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xuv.h>

#include "network.h"

enum {
  MOST_LINKS = 700
};

static struct link {
  uv_tcp_t tcp;
  int peer;
  size_t received;
  void (*on_text)(struct link *link, const char *text, size_t size); /* or it is only counted */
  uv_write_t writes[3];
} links[MOST_LINKS];

static uv_tcp_t server;
static unsigned accepted;
static size_t room = 65536; /* that each read is given */
static unsigned written;

static void lend_room(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  lend_buffer(handle, suggested, buffer);
  buffer->len = room;
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  struct link *link = (struct link *)stream;
  if (size < 0)
    note("%s", uv_err_name((int)size));
  if (size <= 0)
    return;
  link->received += (size_t)size;
  if (link->on_text)
    link->on_text(link, buffer->base, (size_t)size);
}

static void note_text(struct link *link, const char *text, size_t size) {
  (void)link;
  note("%.*s", (int)size, text);
}

static void count_write(uv_write_t *request, int status) {
  (void)request;
  EXPECT_OK(status);
  written++;
}

static void reply(struct link *link, unsigned which, const char *text) {
  EXPECT_OK(uv_write(&link->writes[which], STREAM_OF(link), text_buffer(text), 1, count_write));
}

static void start(struct link *link) {
  EXPECT_OK(uv_read_start(STREAM_OF(link), lend_room, on_read));
}

static void accept_link(uv_stream_t *listener, int status) {
  EXPECT_OK(status);
  EXPECT_OK(uv_tcp_init(listener->loop, &links[accepted].tcp));
  EXPECT_OK(uv_accept(listener, STREAM_OF(&links[accepted++])));
}

static int dial(int port) {
  int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  EXPECT_OK(connect(fd, loopback(port), sizeof(struct sockaddr_in)));
  EXPECT_OK(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
  return fd;
}

static void await_readable(int fd) {
  EXPECT_EQ(poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1), 1);
}

/* Returns once the bytes have arrived, so that one poll finds all that was said. */
static void say(struct link *link, const char *text) {
  EXPECT_EQ(send(link->peer, text, strlen(text), 0), strlen(text));
  await_readable(link->tcp.io_watcher.fd);
}

static void hear(int fd, const char *expected) {
  char text[64] = {0};
  for (size_t size = 0; size < strlen(expected); size++)
    EXPECT_EQ(recv(fd, text + size, 1, 0), 1);
  EXPECT_STR(text, expected);
}

/* How many operations this process's rings have finished, by the kernel's count. */
static int count_completions(void) {
  int total = 0;
  DIR *folder = opendir("/proc/self/fdinfo");
  for (const struct dirent *entry; (entry = readdir(folder));) {
    char line[300];
    (void)snprintf(line, sizeof line, "/proc/self/fdinfo/%s", entry->d_name);
    FILE *file = fopen(line, "r");
    while (file && fgets(line, sizeof line, file))
      if (strncmp(line, "CqTail:", 7) == 0)
        total += (int)strtol(line + 7, NULL, 10);
    if (file)
      EXPECT_OK(fclose(file));
  }
  EXPECT_OK(closedir(folder));
  return total;
}

/* Asks the kernel, not the library. The feature came with Linux 6.3. */
static bool has_ring(void) {
  uint32_t parameters[30] = {0};
  int ring = (int)syscall(425 /* io_uring_setup */, 1, parameters);
  return ring >= 0 && close(ring) == 0 && parameters[5] & 1 << 13;
}

static int listen_on_ring(uv_loop_t *loop, uv_connection_cb cb) {
  SKIP_IF(!has_ring(), "io_uring is missing or forbidden: TCP needs Linux 6.3");
  EXPECT_OK(uv_loop_configure(loop, UV_LOOP_USE_IO_URING_SQPOLL));
  return tcp_listener(loop, &server, cb);
}

static void open_links_to(uv_loop_t *loop, int port, unsigned count) {
  for (unsigned i = 0; i < count; i++) {
    links[i].peer = dial(port);
    links[i].on_text = note_text;
    RUN_UNTIL(loop, accepted > i);
    start(&links[i]);
  }
}

static void open_links(uv_loop_t *loop, unsigned count) {
  open_links_to(loop, listen_on_ring(loop, accept_link), count);
}

#define ACTION(name)                                                                               \
  static void name(struct link *link, const char *text TEST_UNUSED, size_t size TEST_UNUSED)

ACTION(answer) {
  EXPECT_OK(uv_write(link->writes, STREAM_OF(link), text_buffer("ok"), 1, NULL));
}

/* `count` links are ready together, and all answer. Gives how many answers the ring has sent. */
static int exchange(uv_loop_t *loop, unsigned count) {
  int before = count_completions();
  for (unsigned i = 0; i < count; i++) {
    links[i].on_text = answer;
    links[i].received = 0;
    say(&links[i], "m");
  }
  for (unsigned i = 0; i < count; i++) {
    RUN_UNTIL(loop, links[i].received > 0);
    hear(links[i].peer, "ok");
  }
  return count_completions() - before;
}

/* The first link acts, while the answer of the second is held. */
static void serve_two(uv_loop_t *loop, void (*act)(struct link *, const char *, size_t)) {
  open_links(loop, 2);
  links[0].on_text = act;
  links[1].on_text = answer;
  say(&links[1], "x");
  say(&links[0], "abcdef");
  RUN_UNTIL(loop, links[0].received > 0 && links[1].received > 0);
  hear(links[1].peer, "ok");
}

/* What the ring sends */

TEST(a_loop_that_has_not_asked_has_no_ring) {
  EXPECT_OK(unsetenv("XUV_IO_URING"));
  open_links_to(loop, tcp_listener(loop, &server, accept_link), 2);
  EXPECT_EQ(exchange(loop, 2), 0);
  close_all(loop);
}

TEST(the_answers_of_one_poll_leave_together_and_a_lone_one_directly) {
  open_links(loop, 3);
  EXPECT_EQ(exchange(loop, 3), 3);
  EXPECT_EQ(exchange(loop, 1), 0);
  close_all(loop);
}

static void reset(int fd) {
  EXPECT_OK(setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger)));
  EXPECT_OK(close(fd));
}

ACTION(stop_both) {
  note_text(link, text, size);
  EXPECT_OK(uv_read_stop(STREAM_OF(&links[0])));
  EXPECT_OK(uv_read_stop(STREAM_OF(&links[1])));
}

TEST(a_stop_leaves_what_was_not_delivered_in_the_socket) {
  open_links(loop, 2);
  room = 2;
  links[0].on_text = stop_both;
  say(&links[0], "abcdef");
  say(&links[1], "uvwx");
  AWAIT_NOTES(loop, "ab");
  settle(loop);
  hear(links[0].tcp.io_watcher.fd, "cdef");
  start(&links[1]);
  AWAIT_NOTES(loop, "uv wx");
  close_all(loop);
}

static void raise_descriptor_limit(rlim_t needed) {
  struct rlimit limit;
  EXPECT_OK(getrlimit(RLIMIT_NOFILE, &limit));
  SKIP_IF(limit.rlim_max < needed, "too few descriptors");
  limit.rlim_cur = limit.rlim_max;
  EXPECT_OK(setrlimit(RLIMIT_NOFILE, &limit));
}

/* Each stream gets its own bytes, which a mix-up of buffers would show. */
static char byte_for(const struct link *link, size_t offset) {
  return (char)((size_t)(link - links) * 7 + offset % 251);
}

static size_t total;

ACTION(check_bytes) {
  for (size_t i = 0; i < size; i++)
    EXPECT_EQ(text[i], byte_for(link, link->received - size + i));
  total += size;
}

static void send_bytes(struct link *link, size_t offset, size_t size) {
  static char bytes[16384];
  for (size_t i = 0; i < size; i++)
    bytes[i] = byte_for(link, offset + i);
  EXPECT_EQ(send(link->peer, bytes, size, 0), size);
}

TEST(more_answers_than_a_batch_holds_all_go_by_the_ring) {
  raise_descriptor_limit(2 * MOST_LINKS + 64);
  open_links(loop, MOST_LINKS);
  EXPECT_EQ(exchange(loop, MOST_LINKS), MOST_LINKS);
  close_all(loop);
}

/* Handing over */

ACTION(send_over_ipc) {
  stop_both(link, text, size);
  EXPECT_OK(uv_write2(link->writes, link->tcp.data, text_buffer("h"), 1, STREAM_OF(link), NULL));
}

TEST(a_handle_sent_over_ipc_takes_its_bytes_along) {
  uv_pipe_t pipes[2];
  open_links(loop, 2);
  pipe_pair(loop, &pipes[0], &pipes[1], 1);
  EXPECT_OK(uv_read_start(STREAM_OF(&pipes[1]), lend_buffer, note_read));
  room = 2;
  links->tcp.data = &pipes[0];
  links->on_text = send_over_ipc;
  say(links, "abcdef");
  AWAIT_NOTES(loop, "ab read:h");
  CLOSE(links, NULL);
  EXPECT_OK(uv_tcp_init(loop, &links[2].tcp));
  EXPECT_OK(uv_accept(STREAM_OF(&pipes[1]), STREAM_OF(&links[2])));
  links[2].on_text = note_text;
  start(&links[2]);
  AWAIT_NOTES(loop, "cd ef");
  close_all(loop);
}

CHILD(echo_four) {
  char text[4];
  return recv(0, text, 4, 0) == 4 && send(0, text, 4, 0) == 4 ? 0 : 1;
}

static void note_exit(uv_process_t *process, int64_t status, int signal) {
  (void)process;
  note("exit:%d", (int)status + signal);
}

ACTION(give_to_a_child) {
  static uv_process_t process;
  char **args = child_command("echo_four", NULL);
  uv_stdio_container_t input = {UV_INHERIT_STREAM, {.stream = STREAM_OF(link)}};
  uv_process_options_t options = {note_exit, args[0], args, .stdio_count = 1, .stdio = &input};
  reply(link, 0, "first ");
  EXPECT_OK(uv_spawn(link->tcp.loop, &process, &options));
  CLOSE(link, NULL);
}

TEST(a_child_gets_the_bytes_that_were_not_delivered) {
  open_links(loop, 2);
  room = 2;
  links[0].on_text = give_to_a_child;
  links[1].on_text = NULL;
  say(&links[0], "abcdef");
  say(&links[1], "x");
  AWAIT_NOTES(loop, "exit:0");
  hear(links->peer, "first cdef");
  close_all(loop);
}

ACTION(use_the_descriptor) {
  int fd;
  reply(link, 0, "1");
  EXPECT_OK(uv_fileno(HANDLE_OF(link), &fd));
  EXPECT_EQ(send(fd, "2", 1, 0), 1);
  EXPECT(recv(fd, &(char){0}, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN);
}

TEST(a_socket_whose_descriptor_is_known_stays_off_the_ring) {
  serve_two(loop, use_the_descriptor);
  hear(links->peer, "12");
  EXPECT_EQ(exchange(loop, 2), 0);
  close_all(loop);
}

static uv_loop_t other;

static void note_move(xuv_move_t *request, int status) {
  note_status(NULL, "move", status);
  start((struct link *)request->handle);
}

TEST(streams_that_move_use_the_ring_of_their_new_loop) {
  xuv_move_t moves[2];
  open_links(loop, 2);
  EXPECT_EQ(exchange(loop, 2), 2);
  EXPECT_OK(uv_loop_init(&other));
  EXPECT_OK(uv_loop_configure(&other, UV_LOOP_USE_IO_URING_SQPOLL));
  for (int i = 0; i < 2; i++)
    EXPECT_OK(xuv_move(&moves[i], HANDLE_OF(&links[i]), &other, note_move));
  settle(loop);
  AWAIT_NOTES(&other, "move:ok move:ok");
  EXPECT_EQ(exchange(&other, 2), 2);
  close_all(&other);
  EXPECT_OK(uv_loop_close(&other));
  close_all(loop);
}

/* Writing */

ACTION(write_three) {
  reply(link, 0, "1");
  EXPECT_EQ(uv_stream_get_write_queue_size(STREAM_OF(link)), 1); /* it is held */
  EXPECT_ERROR(uv_try_write(STREAM_OF(link), text_buffer("!"), 1), UV_EAGAIN);
  reply(link, 1, "2");
  reply(link, 2, "3");
}

TEST(held_writes_keep_their_order_and_leave_in_the_same_iteration) {
  serve_two(loop, write_three);
  EXPECT_EQ(written, 3);
  hear(links->peer, "123");
  EXPECT_EQ(count_completions(), 2);
  close_all(loop);
}

ACTION(write_and_close) {
  write_three(link, text, size);
  CLOSE(link, NULL);
  hear(link->peer, "123");
  EXPECT_EQ(recv(link->peer, &(char){0}, 1, 0), 0); /* at once, and not a reset */
}

TEST(a_close_sends_the_held_writes_and_then_the_end) {
  serve_two(loop, write_and_close);
  EXPECT_EQ(written, 3);
  close_all(loop);
}

ACTION(cancel_and_write_again) {
  link->writes->data = NULL;
  EXPECT_OK(uv_write(link->writes, STREAM_OF(link), text_buffer("1"), 1, note_write));
  EXPECT_OK(xuv_write_cancel(link->writes));
  reply(link, 1, "2");
}

TEST(a_held_write_can_be_cancelled) {
  serve_two(loop, cancel_and_write_again);
  EXPECT_NOTES("write:ECANCELED");
  CLOSE(links, NULL);
  hear(links->peer, "2");
  EXPECT_EQ(recv(links->peer, &(char){0}, 1, 0), 0);
  close_all(loop);
}

ACTION(write_and_turn_blocking) {
  reply(link, 0, "1");
  EXPECT_OK(uv_stream_set_blocking(STREAM_OF(link), 1));
  reply(link, 1, "2");
  hear(link->peer, "12");
}

TEST(blocking_writes_are_not_held) {
  serve_two(loop, write_and_turn_blocking);
  close_all(loop);
}

ACTION(write_and_run_the_loop) {
  reply(link, 0, "1");
  RUN_UNTIL(link->tcp.loop, written == 1 && links[1].received == 1);
  hear(link->peer, "1");
}

TEST(a_callback_may_run_the_loop) {
  serve_two(loop, write_and_run_the_loop);
  close_all(loop);
}

ACTION(write_to_a_dead_peer) {
  reset(link->peer);
  EXPECT_EQ(poll(&(struct pollfd){.fd = link->tcp.io_watcher.fd}, 1, -1), 1);
  link->writes->data = NULL;
  EXPECT_OK(uv_write(link->writes, STREAM_OF(link), text_buffer("1"), 1, note_write));
}

TEST(a_held_write_reports_its_error) {
  serve_two(loop, write_to_a_dead_peer);
  AWAIT_NOTES(loop, "write:ECONNRESET EOF");
  close_all(loop);
}

static size_t stuffed;

ACTION(write_to_a_full_socket) {
  for (int count; (count = uv_try_write(STREAM_OF(link), bulk_buffer(), 1)) > 0;)
    stuffed += (size_t)count;
  while (uv_try_write(STREAM_OF(link), text_buffer("."), 1) > 0)
    stuffed++;
  write_three(link, text, size);
}

TEST(held_writes_wait_for_room) {
  static char bytes[65536];
  serve_two(loop, write_to_a_full_socket);
  for (ssize_t size; stuffed > 0; stuffed -= (size_t)size) {
    size = recv(links->peer, bytes, stuffed < sizeof bytes ? stuffed : sizeof bytes, 0);
    EXPECT_GT(size, 0);
  }
  RUN_UNTIL(loop, written == 3);
  hear(links->peer, "123");
  close_all(loop);
}

/* The loop */

static void exchange_on_the_ring(void *loop) {
  EXPECT_EQ(exchange(loop, 2), 2);
}

TEST(the_loop_may_change_threads) {
  open_links(loop, 2);
  for (int turn = 0; turn < 4; turn++) {
    uv_thread_t thread;
    EXPECT_OK(uv_thread_create(&thread, exchange_on_the_ring, loop));
    EXPECT_OK(uv_thread_join(&thread));
    exchange_on_the_ring(loop);
  }
  close_all(loop);
}

ACTION(write_and_run_another_loop) {
  reply(link, 0, "1");
  say(&links[2], "m");
  say(&links[3], "m");
  RUN_UNTIL(&other, links[2].received > 0 && links[3].received > 0);
  hear(links[2].peer, "ok");
  hear(links[3].peer, "ok");
}

TEST(a_callback_may_run_another_loop_that_has_a_ring) {
  uv_tcp_t other_server;
  open_links(loop, 2);
  EXPECT_OK(uv_loop_init(&other));
  EXPECT_OK(uv_loop_configure(&other, UV_LOOP_USE_IO_URING_SQPOLL));
  int port = tcp_listener(&other, &other_server, accept_link);
  for (unsigned i = 2; i < 4; i++) {
    links[i].peer = dial(port);
    links[i].on_text = answer;
    RUN_UNTIL(&other, accepted > i);
    start(&links[i]);
  }
  links[0].on_text = write_and_run_another_loop;
  links[1].on_text = NULL;
  say(&links[0], "x");
  say(&links[1], "x");
  RUN_UNTIL(loop, written == 1);
  hear(links->peer, "1");
  close_all(&other);
  EXPECT_OK(uv_loop_close(&other));
  close_all(loop);
}

static void await_child(pid_t child) {
  int status;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST(after_a_fork_either_process_may_go_on) {
  open_links(loop, 2);
  exchange_on_the_ring(loop);
  pid_t child = fork();
  if (child == 0) {
#ifdef TEST_ON_EPOLL                 /* Other pollers are not inherited. */
    EXPECT_EQ(exchange(loop, 2), 0); /* the ring is still the parent's */
#endif
    EXPECT_OK(uv_loop_fork(loop));
    exchange_on_the_ring(loop);
    close_all(loop);
    _exit(0);
  }
  await_child(child);
  EXPECT_EQ(count_completions(), 2);
  exchange_on_the_ring(loop);
  close_all(loop);
}

ACTION(write_and_fork) {
  reply(link, 0, "1");
  pid_t child = fork();
  if (child == 0) {
    EXPECT_OK(uv_loop_fork(link->tcp.loop));
    link->on_text = note_text;
    say(link, "new");
    AWAIT_NOTES(link->tcp.loop, "new");
    reply(link, 1, "2");
    RUN_UNTIL(link->tcp.loop, written == 2);
    _exit(0);
  }
  await_child(child);
  reply(link, 1, "3");
}

TEST(a_fork_in_a_callback_repeats_no_read_and_no_write) {
  serve_two(loop, write_and_fork);
  hear(links->peer, "123");
  close_all(loop);
}

ACTION(write_and_exit) {
  reply(link, 0, "bye");
  exit(0);
}

TEST(an_exit_in_a_callback_sends_the_held_writes) {
  open_links(loop, 2);
  EXPECT_OK(uv_read_stop(STREAM_OF(&links[0])) | uv_read_stop(STREAM_OF(&links[1])));
  pid_t child = fork();
  if (child == 0) {
    EXPECT_OK(uv_loop_fork(loop));
    start(&links[0]);
    start(&links[1]);
    links->on_text = write_and_exit;
    say(&links[0], "x");
    say(&links[1], "x");
    uv_run(loop, UV_RUN_DEFAULT);
  }
  await_child(child);
  close_all(loop);
  hear(links->peer, "bye");
  EXPECT_EQ(recv(links->peer, &(char){0}, 1, 0), 0);
}

/* Accepting */

enum {
  CROWD = 100
};

static unsigned offered;
static unsigned eager; /* so many clients are accepted when they are offered */

static void accept_while_eager(uv_stream_t *listener, int status) {
  if (offered++ < eager)
    accept_link(listener, status);
}

static int count_in_backlog(void) {
  struct tcp_info info;
  EXPECT_OK(
      getsockopt(server.io_watcher.fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}));
  return (int)info.tcpi_unacked;
}

/* Stops with one client offered, and others accepted ahead. */
static void begin_with_a_crowd(uv_loop_t *loop) {
  int port = listen_on_ring(loop, accept_while_eager);
  for (int i = 0; i < CROWD; i++) {
    links[i].peer = dial(port);
    send_bytes(&links[i], 0, 1);
  }
  while (count_in_backlog() < CROWD)
    uv_sleep(1);
  eager = 10;
  RUN_UNTIL(loop, offered > eager);
  settle(loop);
  EXPECT_EQ(offered, eager + 1);
  EXPECT_LT(count_in_backlog(), CROWD - offered);
  EXPECT_GE(count_in_backlog(), CROWD - offered - 32);
}

TEST(clients_accepted_ahead_are_offered_one_at_a_time) {
  begin_with_a_crowd(loop);
  EXPECT_OK(uv_fileno(HANDLE_OF(&server), &(int){0}));
  while (accepted < CROWD) {
    RUN_UNTIL(loop, offered > accepted);
    EXPECT_EQ(offered, accepted + 1);
    accept_link(STREAM_OF(&server), 0);
  }
  for (int i = 0; i < CROWD; i++) {
    links[i].on_text = check_bytes;
    start(&links[i]);
  }
  RUN_UNTIL(loop, total == CROWD);
  close_all(loop);
}

TEST(closing_a_busy_listener_releases_its_port_and_its_clients_at_once) {
  uv_tcp_t again;
  begin_with_a_crowd(loop);
  int port = tcp_port(&server);
  CLOSE(&server, NULL);
  EXPECT_OK(uv_tcp_init(loop, &again));
  EXPECT_OK(uv_tcp_bind(&again, loopback(port), 0));
  EXPECT_OK(uv_listen(STREAM_OF(&again), 1, NULL));
  for (unsigned i = accepted; i < CROWD; i++)
    EXPECT_LE(recv(links[i].peer, &(char){0}, 1, 0), 0);
  close_all(loop);
}

/* All of it at random */

static uint32_t seed;
static size_t sent[8], echoed[8];

static unsigned below(unsigned limit) {
  seed = seed * 1664525 + 1013904223;
  return (seed >> 12) % limit;
}

static void free_write(uv_write_t *request, int status) {
  EXPECT_OK(status);
  free(request);
}

ACTION(echo_and_meddle) {
  uv_write_t *request = malloc(sizeof *request + size);
  uv_buf_t copy = uv_buf_init(memcpy(request + 1, text, size), (unsigned)size);
  int direct = below(4) == 0 ? uv_try_write(STREAM_OF(link), &copy, 1) : 0;
  size_t split = direct > 0 ? (size_t)direct : 0;
  uv_buf_t rest[2] = {{copy.base + split, (size - split) / 2}};
  rest[1] = (uv_buf_t){rest->base + rest->len, size - split - rest->len};
  check_bytes(link, text, size);
  EXPECT_OK(uv_write(request, STREAM_OF(link), rest, 2, free_write));
  room = below(8) ? 65536 : 1 + below(64);
  if (below(300) == 0)
    EXPECT_OK(uv_read_stop(STREAM_OF(&links[below(COUNT_OF(sent))])));
}

/* Returns whether all that was sent has come back. */
static bool check_echoes(void) {
  bool complete = true;
  for (size_t i = 0; i < COUNT_OF(sent); i++) {
    char bytes[16384];
    ssize_t size = recv(links[i].peer, bytes, sizeof bytes, MSG_DONTWAIT);
    for (ssize_t at = 0; at < size; at++)
      EXPECT_EQ(bytes[at], byte_for(&links[i], echoed[i]++));
    complete &= echoed[i] == sent[i];
    (void)uv_read_start(STREAM_OF(&links[i]), lend_room, on_read);
  }
  return complete;
}

TEST(random_traffic_is_echoed_whole) {
  open_links(loop, COUNT_OF(sent));
  for (unsigned step = 0; step < 5000; step++) {
    for (size_t i = 0; i < COUNT_OF(sent); i++) {
      size_t size = below(400) ? below(100) : 16384 - below(16);
      links[i].on_text = echo_and_meddle;
      send_bytes(&links[i], sent[i], size);
      sent[i] += size;
    }
    EXPECT(uv_run(loop, UV_RUN_NOWAIT));
    (void)check_echoes();
  }
  EXPECT_GT(count_completions(), 5000);
  while (!check_echoes())
    uv_run(loop, UV_RUN_NOWAIT);
  close_all(loop);
}
