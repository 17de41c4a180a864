/* uv_replace_allocator, and how little the library asks of it. */
#include "network.h"

#ifndef _WIN32
#  include <sys/resource.h>
#endif

/* Each block starts with its size. No test here starts a thread. */
enum {
  HEADER = 16
};
static size_t allocations, bytes_in_use;

static void *count_realloc(void *block, size_t size) {
  size_t *start = block ? (size_t *)((char *)block - HEADER) : NULL;
  bytes_in_use += size - (start ? *start : 0);
  allocations++;
  size_t *moved = realloc(start, HEADER + size);
  EXPECT(moved);
  *moved = size;
  return (char *)moved + HEADER;
}

static void *count_malloc(size_t size) {
  return count_realloc(NULL, size);
}

static void *count_calloc(size_t count, size_t size) {
  return memset(count_malloc(count * size), 0, count * size);
}

static void count_free(void *block) {
  if (!block)
    return;
  size_t *start = (size_t *)((char *)block - HEADER);
  bytes_in_use -= *start;
  free(start);
}

static uv_loop_t *open_counted_loop(void) {
  static uv_loop_t loop;
  EXPECT_OK(uv_replace_allocator(count_malloc, count_realloc, count_calloc, count_free));
  EXPECT_OK(uv_loop_init(&loop));
  return &loop;
}

static void close_counted_loop(uv_loop_t *loop) {
  close_all(loop);
  EXPECT_OK(uv_loop_close(loop));
  uv_library_shutdown();
  EXPECT_EQ(bytes_in_use, 0);
}

TEST_BARE(all_four_functions_are_needed) {
  EXPECT_ERROR(uv_replace_allocator(NULL, realloc, calloc, free), UV_EINVAL);
  EXPECT_ERROR(uv_replace_allocator(malloc, NULL, calloc, free), UV_EINVAL);
  EXPECT_ERROR(uv_replace_allocator(malloc, realloc, NULL, free), UV_EINVAL);
  EXPECT_ERROR(uv_replace_allocator(malloc, realloc, calloc, NULL), UV_EINVAL);
}

TEST_BARE(the_library_uses_the_replacement_and_gives_everything_back) {
  uv_pipe_t ends[2];
  uv_loop_t *loop = open_counted_loop();
  pipe_pair(loop, &ends[0], &ends[1], 0);
  EXPECT_GT(bytes_in_use, 0);
  close_counted_loop(loop);
}

TEST_BARE(reads_writes_timers_and_async_sends_allocate_nothing_once_warm) {
  static uv_tcp_t ends[2];
  static uv_udp_t udp;
  static uv_timer_t timer;
  static uv_async_t async;
  uv_loop_t *loop = open_counted_loop();
  tcp_pair(loop, &ends[0], &ends[1]);
  int port = udp_bound(loop, &udp);
  EXPECT_OK(uv_read_start(STREAM_OF(&ends[1]), lend_buffer, note_read));
  EXPECT_OK(uv_udp_recv_start(&udp, lend_buffer, note_receive));
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_async_init(loop, &async, note_async));
  for (int round = 0; round < 200; round++) {
    uv_buf_t parts[] = {uv_buf_init("a", 1), uv_buf_init("b", 1)};
    uv_write_t write;
    uv_udp_send_t send;
    if (round == 1)
      allocations = 0;
    if (on_windows()) /* where uv_write_t has room for only one */
      EXPECT_OK(uv_write(&write, STREAM_OF(&ends[0]), text_buffer("ab"), 1, NULL));
    else
      EXPECT_OK(uv_write(&write, STREAM_OF(&ends[0]), parts, 2, NULL));
    AWAIT_NOTES(loop, "read:ab");
    EXPECT_OK(uv_udp_send(&send, &udp, parts, 2, loopback(port), NULL));
    AWAIT_NOTES(loop, "receive:ab");
    EXPECT_OK(uv_timer_start(&timer, note_timer, 0, 0));
    AWAIT_NOTES(loop, "timer");
    EXPECT_OK(uv_async_send(&async));
    AWAIT_NOTES(loop, "async");
    RUN_UNTIL(loop, loop->active_reqs.count == 0);
  }
  EXPECT_EQ(allocations, 0);
  close_counted_loop(loop);
}

/* How many of `wanted` streams the system lets us open. */
static size_t streams_allowed(size_t wanted) {
#ifdef _WIN32
  return wanted / 20;
#else
  struct rlimit limit;
  EXPECT_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
  rlim_t needed = (rlim_t)wanted + 100;
  if (limit.rlim_cur < needed)
    limit.rlim_cur = limit.rlim_max < needed ? limit.rlim_max : needed;
  EXPECT_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
  return limit.rlim_cur < needed ? (size_t)limit.rlim_cur - 100 : wanted;
#endif
}

TEST_BARE(idle_connections_take_under_64_bytes_each_and_do_not_wake_the_loop) {
  static uv_tcp_t streams[10000];
#if defined(TEST_ON_KQUEUE) || defined(TEST_ON_PORTS)
  size_t count = streams_allowed(500) / 2 * 2;
#else
  size_t count = streams_allowed(COUNT_OF(streams)) / 2 * 2;
#endif
  uv_loop_t *loop = open_counted_loop();
  size_t before = bytes_in_use;
  for (size_t i = 0; i < count; i += 2)
    tcp_pair(loop, &streams[i], &streams[i + 1]);
  for (size_t i = 0; i < count; i++)
    EXPECT_OK(uv_read_start(STREAM_OF(&streams[i]), lend_buffer, note_read));
  EXPECT_LE(run_for(loop, 50), 2);
  /* On Windows each has two overlapped operations. */
  EXPECT_LT((bytes_in_use - before) / count, on_windows() ? 256 : 64);
  /* A reset leaves no port waiting. */
  for (size_t i = 0; i < count; i++)
    EXPECT_OK(uv_tcp_close_reset(&streams[i], NULL));
  close_counted_loop(loop);
}
