/* Timing, counting and reporting. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static uint64_t duration;
static uint64_t started;
static uint64_t cpu_at_start;
static uint64_t counted;

static uint64_t read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t bench_now(void) {
  return read_clock(CLOCK_MONOTONIC);
}

void bench_fail(const char *file, int line, const char *what) {
  (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
  _exit(1);
}

void *bench_allocate(size_t count, size_t size) {
  void *block = calloc(count, size);
  REQUIRE(block);
  return block;
}

uint32_t bench_random(uint32_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)((state >> 32) * limit >> 32);
}

void bench_start(void) {
  counted = 0;
  cpu_at_start = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  started = bench_now();
}

bool bench_time_is_up(void) {
  return bench_now() - started >= duration;
}

bool bench_count(unsigned stride) {
  return (++counted & (stride - 1)) != 0 || !bench_time_is_up();
}

static _Noreturn void report(double first, double second) {
  printf("%.3f %.3f\n", first, second);
  (void)fflush(stdout);
  _exit(0);
}

void bench_finish_with(double operations) {
  double elapsed = (double)(bench_now() - started);
  double cpu = (double)(read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu_at_start);
  report(elapsed / operations, cpu / operations);
}

void bench_finish(void) {
  bench_finish_with((double)counted);
}

static int compare(const void *a, const void *b) {
  const uint64_t *left = a;
  const uint64_t *right = b;
  return (*left > *right) - (*left < *right);
}

void bench_finish_percentile(uint64_t *samples, size_t count, unsigned percent) {
  REQUIRE(count > 0);
  qsort(samples, count, sizeof *samples, compare);
  size_t rank = count * percent / 100;
  report((double)samples[rank], (double)samples[rank]);
}

int bench_main(int argc, char **argv, const struct workload *workloads) {
  unsetenv("LD_PRELOAD"); /* children would spend their time loading it */
  for (; argc == 4 && workloads->name; workloads++) {
    if (strcmp(workloads->name, argv[1]) == 0) {
      duration = (uint64_t)(strtod(argv[3], NULL) * 1e9);
      workloads->run((unsigned)strtoul(argv[2], NULL, 10));
      return 1;
    }
  }
  (void)fprintf(stderr, "usage: %s WORKLOAD SIZE SECONDS\n", argv[0]);
  return 2;
}
