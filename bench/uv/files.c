/* File requests, on the file "data" in the working directory. */
#include "workloads.h"

#include <stdlib.h>
#include <unistd.h>

enum {
  BLOCK = 4096
};

struct reader {
  uv_fs_t request;
  uv_buf_t buffer;
};

static int file;
static uint32_t blocks = 1; /* how many of the file's are read */
static bool evict;
static bool endless;

static void on_read(uv_fs_t *request);

static void read_block(struct reader *reader) {
  int64_t offset = (int64_t)bench_random(blocks) * BLOCK;
  if (evict)
    posix_fadvise(file, offset, BLOCK, POSIX_FADV_DONTNEED);
  REQUIRE(uv_fs_read(LOOP, &reader->request, file, &reader->buffer, 1, offset, on_read) == 0);
}

static void on_read(uv_fs_t *request) {
  REQUIRE(request->result == BLOCK);
  uv_fs_req_cleanup(request);
  if (!bench_count(64) && !endless)
    bench_finish();
  read_block((struct reader *)request);
}

static _Noreturn void read_blocks(unsigned depth, int flags, bool everywhere) {
  char first[BLOCK];
  file = open("data", O_RDONLY | flags);
  REQUIRE(file >= 0);
  if (everywhere) {
    blocks = (uint32_t)(lseek(file, 0, SEEK_END) / BLOCK);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM);
  } else {
    REQUIRE(read(file, first, BLOCK) == BLOCK);
  }
  struct reader *readers = bench_allocate(depth, sizeof *readers);
  for (unsigned i = 0; i < depth; i++) {
    readers[i].buffer = uv_buf_init(aligned_alloc(BLOCK, BLOCK), BLOCK);
    read_block(&readers[i]);
  }
  run_loop();
}

void bench_cached_read(unsigned size) {
  read_blocks(size, 0, false);
}

void bench_uncached_read(unsigned size) {
  evict = true;
  read_blocks(size, 0, true);
}

void bench_direct_read(unsigned size) {
  read_blocks(size, O_DIRECT, true);
}

static void on_stat(uv_fs_t *request) {
  REQUIRE(request->result == 0);
  uv_fs_req_cleanup(request);
  if (!bench_count(64))
    bench_finish();
  REQUIRE(uv_fs_stat(LOOP, request, "data", on_stat) == 0);
}

void bench_cached_stat(unsigned size) {
  static uv_fs_t request;
  (void)size;
  REQUIRE(uv_fs_stat(LOOP, &request, "data", on_stat) == 0);
  run_loop();
}

static void on_tick(uv_timer_t *timer) {
  static uint64_t lateness[10000];
  static uint64_t due;
  static size_t count;
  uint64_t now = bench_now();
  if (due)
    lateness[count++] = now > due ? now - due : 0;
  if (bench_time_is_up() || count == sizeof lateness / sizeof *lateness)
    bench_finish_percentile(lateness, count, 99);
  due = now + 1000000;
  uv_update_time(LOOP);
  uv_timer_start(timer, on_tick, 1, 0);
}

/* How late a 1 ms timer is, at the 99th percentile, with `size` cached reads always in flight. */
void bench_flood_lateness(unsigned size) {
  static uv_timer_t timer;
  uv_timer_init(LOOP, &timer);
  uv_timer_start(&timer, on_tick, 1, 0);
  endless = true;
  read_blocks(size, 0, false);
}
