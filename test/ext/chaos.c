/* Chaos: that it interferes, and that all which a program may count on still holds. */
#include "gate.h"
#include "job.h"
#include "stream_kinds.h"

enum {
  SEEDS = 32,
  MOST_SEEDS = SEEDS / 2 + 1
};

static size_t received, reads;
static uint64_t digest; /* of the reads' sizes */

static void count_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)stream;
  EXPECT_GE(size, 0);
  EXPECT_MEM(buffer->base, bulk_buffer()->base + received, (size_t)size);
  received += (size_t)size;
  reads += size > 0;
  digest = size > 0 ? digest * 1000003 + (uint64_t)size : digest;
}

/* The message is all there before it is read. */
static void pass_message(uv_loop_t *loop, struct stream_end ends[2], uint64_t seed) {
  uv_write_t write;
  uv_buf_t message = uv_buf_init(bulk_buffer()->base, 100);
  received = reads = digest = 0;
  EXPECT_OK(xuv_chaos_start(loop, seed));
  EXPECT_OK(uv_write(&write, ends[0].top, &message, 1, NULL));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, count_read));
  RUN_UNTIL(loop, received == message.len);
  EXPECT_OK(uv_read_stop(ends[1].top));
}

static int seeds_that_cut(uv_loop_t *loop, void (*make)(uv_loop_t *, struct stream_end[2])) {
  static struct stream_end ends[2];
  int cut = 0;
  make(loop, ends);
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    if (make == make_tcp)
      EXPECT_OK(uv_tcp_nodelay(&ends[0].base.os.tcp, 1));
    pass_message(loop, ends, seed);
    cut += reads > 1;
  }
  close_all(loop);
  return cut;
}

TEST(most_seeds_cut_a_small_message_and_lose_none_of_it) {
  EXPECT_GE(seeds_that_cut(loop, make_tcp), MOST_SEEDS);
  EXPECT_GE(seeds_that_cut(loop, make_pipe), on_windows() ? 0 : MOST_SEEDS);
  EXPECT_GE(seeds_that_cut(loop, make_os_pipe), on_windows() ? 0 : MOST_SEEDS);
}

TEST(a_stream_of_the_user_s_is_not_cut) {
  EXPECT_EQ(seeds_that_cut(loop, make_memory), 0);
}

TEST(a_seed_cuts_the_same_bytes_at_the_same_places) {
  static struct stream_end ends[2];
  uint64_t digests[3];
  make_tcp(loop, ends);
  EXPECT_OK(uv_tcp_nodelay(&ends[0].base.os.tcp, 1));
  for (int turn = 0; turn < 3; turn++) {
    pass_message(loop, ends, turn < 2 ? 1 : 3);
    digests[turn] = digest;
  }
  EXPECT(digests[0] == digests[1] && digests[1] != digests[2]);
  close_all(loop);
}

TEST(a_try_may_be_short_but_takes_something) {
  static struct stream_end ends[2];
  int short_tries = 0;
  make_tcp(loop, ends);
  EXPECT_OK(xuv_chaos_start(loop, 1));
  size_t sent = 0;
  for (int turn = 0; turn < SEEDS; turn++) {
    char *bytes = bulk_buffer()->base + sent;
    uv_buf_t parts[] = {uv_buf_init(bytes, 0), uv_buf_init(bytes, 3), uv_buf_init(bytes + 3, 7)};
    int size = uv_try_write(ends[0].top, parts, COUNT_OF(parts));
    EXPECT(size >= 1 && size <= 10);
    short_tries += size < 10;
    sent += (size_t)size;
  }
  EXPECT(short_tries > 0 && short_tries < SEEDS);
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, count_read));
  RUN_UNTIL(loop, received == sent);
  close_all(loop);
}

static void send_bulk(uv_loop_t *loop, void (*make)(uv_loop_t *, struct stream_end[2])) {
  static struct stream_end ends[2];
  static uv_write_t writes[64];
  enum {
    PIECE = 30000
  };
  make(loop, ends);
  received = 0;
  for (size_t i = 0; i < COUNT_OF(writes); i++) {
    uv_buf_t piece = uv_buf_init(bulk_buffer()->base + i * PIECE, PIECE);
    EXPECT_OK(uv_write(&writes[i], ends[0].top, &piece, 1, i == 63 ? note_write : NULL));
  }
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, count_read));
  RUN_UNTIL(loop, received == COUNT_OF(writes) * PIECE);
  AWAIT_NOTES(loop, "write:ok");
  close_all(loop);
}

TEST(many_large_writes_arrive_whole_and_in_order) {
  EXPECT_OK(xuv_chaos_start(loop, 2));
  send_bulk(loop, make_tcp);
  send_bulk(loop, make_pipe);
  send_bulk(loop, make_os_pipe);
  send_bulk(loop, make_filtered_tcp);
}

TEST(a_stream_may_close_while_its_write_is_put_off) {
  static struct stream_end ends[2];
  int put_off = 0;
  for (uint64_t seed = 0; seed < 8; seed++) {
    uv_write_t write = {0};
    uv_buf_t bytes = uv_buf_init(bulk_buffer()->base, 30000);
    make_tcp(loop, ends);
    EXPECT_OK(xuv_chaos_start(loop, seed));
    EXPECT_OK(uv_write(&write, ends[0].top, &bytes, 1, note_write));
    size_t left = uv_stream_get_write_queue_size(ends[0].top);
    EXPECT_LE(left, bytes.len - 4096);
    put_off += left > 0;
    close_all(loop);
    EXPECT_NOTES(left > 0 ? "write:ECANCELED" : "write:ok");
  }
  EXPECT_GT(put_off, 0);
}

static void note_datagram(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                          const struct sockaddr *sender, unsigned flags) {
  (void)buffer, (void)sender, (void)flags;
  if (size > 0)
    note("%s", (char *)udp->data);
}

TEST(descriptors_that_are_ready_together_come_in_either_order) {
  uv_udp_t udps[2];
  int ports[] = {udp_bound(loop, &udps[0]), udp_bound(loop, &udps[1])};
  int swaps = 0;
  EXPECT_OK(xuv_chaos_start(loop, 3));
  for (int i = 0; i < 2; i++) {
    udps[i].data = i ? "b" : "a";
    EXPECT_OK(uv_udp_recv_start(&udps[i], lend_buffer, note_datagram));
  }
  for (int turn = 0; turn < SEEDS; turn++) {
    settle(loop);
    for (int i = 0; i < 2; i++)
      EXPECT_EQ(uv_udp_try_send(&udps[i], text_buffer("x"), 1, loopback(ports[i])), 1);
    uv_sleep(1);
    RUN_UNTIL(loop, strlen(notes()) == 3);
    swaps += notes()[0] == 'b';
    EXPECT_NOTES(notes()[0] == 'b' ? "b a" : "a b");
  }
  EXPECT(swaps > 0 && swaps < SEEDS);
  close_all(loop);
}

/* Jobs */

static void pass_gate(uv_work_t *request) {
  (void)request;
  gate_pass();
}

static void note_name(uv_work_t *request, int status) {
  EXPECT_OK(status);
  note("%s", (char *)request->data);
}

/* Gives how often the second of two jobs came first, though it was made after the first had run. */
static int swaps_on_pool(uv_loop_t *loop, unsigned size) {
  xuv_pool_t *pool;
  int swaps = 0;
  gate_open();
  EXPECT_OK(xuv_pool_create(&pool, size));
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    uv_work_t jobs[] = {{.data = "a"}, {.data = "b"}};
    EXPECT_OK(xuv_chaos_start(loop, seed));
    for (int i = 0; i < 2; i++) {
      unsigned arrivals = gate_arrivals();
      EXPECT_OK(xuv_queue_work(loop, pool, &jobs[i], pass_gate, note_name));
      gate_await(arrivals + 1);
    }
    EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
    swaps += notes()[0] == 'b';
    EXPECT_NOTES(notes()[0] == 'b' ? "b a" : "a b");
  }
  EXPECT_OK(xuv_pool_destroy(pool));
  return swaps;
}

TEST(most_seeds_swap_two_jobs) {
  int swaps = swaps_on_pool(loop, 2);
  EXPECT(swaps >= MOST_SEEDS && swaps < SEEDS);
}

TEST(a_pool_of_one_thread_keeps_its_order) {
  EXPECT_EQ(swaps_on_pool(loop, 1), 0);
}

static void note_file(uv_fs_t *request) {
  note("%s", status_name(request->result));
  uv_fs_req_cleanup(request);
}

TEST(a_late_job_comes_though_the_clock_stops) {
  static const xuv_clock_mode modes[] = {XUV_CLOCK_VIRTUAL, XUV_CLOCK_MANUAL};
  for (uint64_t seed = 0; seed < 12; seed++) {
    uv_fs_t request;
    EXPECT_OK(xuv_chaos_start(loop, seed) || xuv_set_clock(loop, XUV_CLOCK_REAL));
    EXPECT_OK(uv_fs_stat(loop, &request, ".", note_file));
    for (uint64_t turn = 0; turn < seed % 3; turn++)
      uv_run(loop, UV_RUN_NOWAIT);
    EXPECT_OK(xuv_set_clock(loop, modes[seed % 2]));
    AWAIT_NOTES(loop, "ok");
  }
}

/* Exits */

CHILD(end_with_7) {
  return 7;
}

/* Each system tells at once that a child is gone, once xuv has let go of it. */
static bool is_reaped(const struct job *job) {
  return uv_kill(job->process.pid, 0) == UV_ESRCH;
}

static bool start_and_catch_late(uv_loop_t *loop, struct job *job, uint64_t seed) {
  EXPECT_OK(xuv_chaos_start(loop, seed));
  job_prepare(job, child_command("end_with_7", NULL));
  EXPECT_OK(job_start(job));
  RUN_UNTIL(loop, is_reaped(job));
  return job->exits == 0;
}

TEST(an_exit_comes_late_once_and_with_its_status) {
  static struct job job;
  EXPECT(start_and_catch_late(loop, &job, 1));
  EXPECT(uv_is_active(HANDLE_OF(&job.process)));
#ifdef TEST_ON_EPOLL /* Other pollers may reap it an iteration before they report it. */
  EXPECT_OK(uv_process_kill(&job.process, SIGKILL));
#endif
  job_finish(&job);
  EXPECT(job.exits == 1 && job.status == 7 && job.signal == 0);
}

TEST(closing_a_process_drops_its_late_exit) {
  static struct job job;
  EXPECT(start_and_catch_late(loop, &job, 2));
  close_all(loop);
  run_for(loop, 20);
  EXPECT_EQ(job.exits, 0);
}

TEST(chaos_needs_an_open_loop_and_keeps_none_alive) {
  uv_loop_t other;
  EXPECT_OK(uv_loop_init(&other) || xuv_chaos_start(&other, UINT64_MAX));
  EXPECT_OK(uv_loop_alive(&other) || uv_loop_close(&other));
  EXPECT_ERROR(xuv_chaos_start(&other, 1), UV_EINVAL);
  EXPECT_ERROR(xuv_chaos_start(NULL, 1), UV_EINVAL);
}
