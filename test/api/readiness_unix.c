/* What the kernels of macOS and the BSDs report otherwise than Linux, or not at all. */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "job.h"
#include "network.h"

/* FIFOs */

static uv_pipe_t fifo;
static int reader, writer;

static void open_fifo(uv_loop_t *loop, const int *ours) {
  EXPECT_OK(mkfifo("fifo", 0600));
  reader = open("fifo", O_RDONLY | O_NONBLOCK);
  writer = open("fifo", O_WRONLY | O_NONBLOCK);
  EXPECT_OK(uv_pipe_init(loop, &fifo, 0) || uv_pipe_open(&fifo, *ours));
}

TEST(a_fifo_ends_when_its_last_writer_closes) {
  open_fifo(loop, &reader);
  EXPECT_OK(uv_read_start(STREAM_OF(&fifo), lend_buffer, note_read));
  for (int round = 0; round < 3; round++) {
    EXPECT_EQ(write(writer, "text", 4), 4);
    AWAIT_NOTES(loop, "read:text");
  }
  settle(loop);
  EXPECT_OK(close(writer));
  AWAIT_NOTES(loop, "read:EOF");
  close_all(loop);
}

TEST(a_write_to_a_full_fifo_fails_when_its_last_reader_closes) {
  uv_write_t request = {0};
  EXPECT(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
  open_fifo(loop, &writer);
  EXPECT_OK(uv_write(&request, STREAM_OF(&fifo), bulk_buffer(), 1, note_write));
  settle(loop);
  EXPECT_OK(close(reader));
  AWAIT_NOTES(loop, "write:EPIPE");
  close_all(loop);
}

/* Datagrams */

static int sends_done;

static void count_send(uv_udp_send_t *request, int status) {
  (void)request;
  EXPECT_OK(status);
  sends_done++;
}

TEST(a_burst_of_datagrams_is_sent_whole) {
  static uv_udp_send_t requests[1000];
  uv_udp_t sender, receiver;
  int port = udp_bound(loop, &receiver);
  EXPECT_OK(uv_udp_init(loop, &sender));
  for (size_t i = 0; i < COUNT_OF(requests); i++)
    EXPECT_OK(uv_udp_send(&requests[i], &sender, text_buffer("x"), 1, loopback(port), count_send));
  RUN_UNTIL(loop, sends_done == COUNT_OF(requests));
  close_all(loop);
}

TEST(a_datagram_waits_for_a_full_peer_and_the_loop_does_not_spin) {
  uv_udp_t sender;
  uv_udp_send_t request;
  int ends[2];
  char byte;
  EXPECT_OK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
  EXPECT_OK(uv_udp_init(loop, &sender) || uv_udp_open(&sender, ends[0]));
  for (bool had_room = true; had_room; uv_sleep(10)) {
    int status;
    for (had_room = false; (status = uv_udp_try_send(&sender, text_buffer("x"), 1, NULL)) == 1;)
      had_room = true;
    EXPECT_ERROR(status, UV_EAGAIN);
  }
  EXPECT_OK(uv_udp_send(&request, &sender, text_buffer("x"), 1, NULL, count_send));
  EXPECT_LT(run_for(loop, 50), 200);
  EXPECT_EQ(sends_done, 0);
  while (recv(ends[1], &byte, 1, MSG_DONTWAIT) == 1)
    continue;
  RUN_UNTIL(loop, sends_done == 1);
  close_all(loop);
}

/* Loops in loops */

static uv_loop_t loops[3];
static uv_poll_t polls[COUNT_OF(loops)];

static void run_inner(uv_poll_t *poll, int status, int events) {
  EXPECT(status == 0 && events == UV_READABLE);
  uv_run(poll->data, UV_RUN_NOWAIT);
}

static void nest(uv_loop_t *outer, size_t inner) {
  EXPECT_OK(uv_poll_init(outer, &polls[inner], uv_backend_fd(&loops[inner])));
  polls[inner].data = &loops[inner];
  EXPECT_OK(uv_poll_start(&polls[inner], UV_READABLE, run_inner));
  uv_run(outer, UV_RUN_NOWAIT);
}

/* `loop` holds 0, which has been given a low level by the time that it gets 1, which holds 2. */
TEST(loops_nest_in_any_order) {
  uv_async_t async = {0};
  for (size_t i = 0; i < 3; i++)
    EXPECT_OK(uv_loop_init(&loops[i]));
  EXPECT_OK(uv_async_init(&loops[2], &async, note_async));
  uv_run(&loops[2], UV_RUN_NOWAIT);
  nest(loop, 0);
  nest(&loops[1], 2);
  nest(&loops[0], 1);
  for (int round = 0; round < 3; round++) {
    EXPECT_OK(uv_async_send(&async));
    AWAIT_NOTES(loop, "async");
  }
  EXPECT_LT(run_for(loop, 30), 20);
  close_all(loop);
  for (size_t i = 0; i < 3; i++) {
    close_all(&loops[i]);
    EXPECT_OK(uv_loop_close(&loops[i]));
  }
}

/* Exits, where libuv too learns of them from the kqueue */

#ifdef TEST_ON_KQUEUE

static volatile sig_atomic_t sigchld_came;

static void note_sigchld(int signum) {
  (void)signum;
  sigchld_came = 1;
}

CHILD(wait_for_input) {
  return getchar() == EOF ? 0 : 1;
}

TEST(sigchld_is_left_to_the_program) {
  static struct job job;
  sigset_t sigchld;
  struct sigaction action = {.sa_handler = note_sigchld};
  sigemptyset(&sigchld);
  sigaddset(&sigchld, SIGCHLD);
  EXPECT_OK(sigaction(SIGCHLD, &action, NULL) || sigprocmask(SIG_BLOCK, &sigchld, NULL));
  job_prepare(&job, child_command("wait_for_input", NULL));
  EXPECT_OK(job_start(&job));
  EXPECT_OK(uv_process_kill(&job.process, SIGKILL));
  while (job.exits == 0) {
    EXPECT(sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == note_sigchld);
    uv_run(loop, UV_RUN_ONCE);
  }
  EXPECT_EQ(job.signal, SIGKILL);
  EXPECT_OK(sigprocmask(SIG_UNBLOCK, &sigchld, NULL));
  EXPECT(sigchld_came);
  close_all(loop);
}

#endif
