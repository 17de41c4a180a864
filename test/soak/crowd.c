/* As many connections at once as the descriptor limit allows. The server is another process, so
 * that each side can use the whole limit. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "soak.h"

enum {
  MOST = 100000,
  SPARE_DESCRIPTORS = 32,
  AT_ONCE = 256, /* well within the listener's backlog */
  MESSAGE = 64,
  ROUNDS = 3,
};

struct member {
  uv_tcp_t tcp;
  union {
    uv_connect_t connect;
    uv_write_t write;
  } req;
  size_t got; /* an offset in the pattern */
  size_t sent;
};

static struct server server;
static uv_loop_t loop;
static struct member *members;
static size_t size, answered;

static void stop_serving(uv_signal_t *handle, int number) {
  (void)number;
  uv_unref((uv_handle_t *)handle);
  uv_close((uv_handle_t *)&server.tcp, NULL);
  uv_close((uv_handle_t *)&server.pipe, NULL);
}

/* It ends only if it has noticed every client go. */
static int serve(int channel) {
  uv_signal_t stop;
  REQUIRE_OK(prctl(PR_SET_PDEATHSIG, SIGKILL));
  REQUIRE_OK(uv_loop_init(&loop));
  REQUIRE_OK(uv_signal_init(&loop, &stop));
  REQUIRE_OK(uv_signal_start(&stop, stop_serving, SIGTERM));
  server_start(&loop, &server);
  REQUIRE(write(channel, &server.address, sizeof server.address) == sizeof server.address);
  REQUIRE_OK(uv_run(&loop, UV_RUN_DEFAULT));
  REQUIRE(server.closed == (long)size);
  close_loop(&loop);
  return 0;
}

static pid_t start_server(void) {
  int channel[2];
  REQUIRE_OK(pipe(channel));
  pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0)
    exit(serve(channel[1]));
  close(channel[1]);
  REQUIRE(read(channel[0], &server.address, sizeof server.address) == sizeof server.address);
  close(channel[0]);
  return child;
}

static void on_write(uv_write_t *req, int status) {
  (void)req;
  REQUIRE_OK(status);
}

static void speak(struct member *member) {
  uv_buf_t message = uv_buf_init(bytes_at(member->sent), MESSAGE);
  member->sent += MESSAGE;
  REQUIRE_OK(uv_write(&member->req.write, (uv_stream_t *)member, &message, 1, on_write));
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer) {
  struct member *member = (struct member *)stream;
  REQUIRE_OK(length < 0 ? (int)length : 0);
  REQUIRE(bytes_match(buffer->base, (size_t)length, member->got));
  member->got += (size_t)length;
  REQUIRE(member->got <= member->sent);
  answered += length > 0 && member->got == member->sent;
}

static void on_connect(uv_connect_t *req, int status) {
  REQUIRE_OK(status);
  REQUIRE_OK(uv_read_start(req->handle, lend_buffer, on_read));
  speak((struct member *)req->handle);
}

static void await_answers(void) {
  while (answered < size || loop.active_reqs.count > 0)
    uv_run(&loop, UV_RUN_ONCE);
  answered = 0;
  watchdog_feed();
}

static void gather(void) {
  for (size_t i = 0; i < size; i++) {
    while (i - answered >= AT_ONCE)
      uv_run(&loop, UV_RUN_ONCE);
    members[i].got = members[i].sent = i;
    server_dial(&server, &loop, &members[i].tcp, &members[i].req.connect, on_connect);
  }
  await_answers();
}

int crowd_main(void) {
  struct rlimit limit;
  REQUIRE_OK(getrlimit(RLIMIT_NOFILE, &limit));
  limit.rlim_cur = limit.rlim_max;
  if (limit.rlim_cur > MOST + SPARE_DESCRIPTORS)
    limit.rlim_cur = MOST + SPARE_DESCRIPTORS;
  REQUIRE(limit.rlim_cur > SPARE_DESCRIPTORS && setrlimit(RLIMIT_NOFILE, &limit) == 0);
  size = (size_t)limit.rlim_cur - SPARE_DESCRIPTORS;

  pid_t child = start_server();
  members = allocate(size * sizeof *members);
  REQUIRE_OK(uv_loop_init(&loop));
  struct usage before = usage_now();
  gather();
  for (int round = 0; round < ROUNDS; round++) {
    for (size_t i = 0; i < size; i++)
      speak(&members[i]);
    await_answers();
  }
  struct usage held = usage_now();
  printf("Held %zu connections, each echoed %d times: %ld bytes resident for each, and %ld more "
         "blocks in the library\n",
         size, ROUNDS + 1, (held.resident_kib - before.resident_kib) * 1024 / (long)size,
         held.blocks - before.blocks);
  REQUIRE(held.descriptors == before.descriptors + (long)size);

  for (size_t i = 0; i < size; i++)
    REQUIRE_OK(uv_tcp_close_reset(&members[i].tcp, NULL));
  REQUIRE_OK(uv_run(&loop, UV_RUN_DEFAULT));
  REQUIRE(usage_now().descriptors == before.descriptors);
  close_loop(&loop);
  free(members);

  int status;
  REQUIRE(kill(child, SIGTERM) == 0 && waitpid(child, &status, 0) == child && status == 0);
  return 0;
}
