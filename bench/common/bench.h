/* What every benchmark program shares. `program WORKLOAD SIZE SECONDS` runs one workload and prints
 * two figures, both better when lower: most often the elapsed and the CPU nanoseconds of one
 * operation. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define REQUIRE(condition) ((condition) ? (void)0 : bench_fail(__FILE__, __LINE__, #condition))

enum {
  MESSAGE_SIZE = 64
};

struct workload {
  const char *name;
  void (*run)(unsigned size);
};

/* `workloads` ends with a zeroed entry. */
int bench_main(int argc, char **argv, const struct workload *workloads);

_Noreturn void bench_fail(const char *file, int line, const char *what);
void *bench_allocate(size_t count, size_t size);
uint64_t bench_now(void);

/* The same sequence in every run. */
uint32_t bench_random(uint32_t limit);

void bench_start(void);
bool bench_time_is_up(void);

/* Counts an operation, and returns whether to go on. It reads the clock once in `stride`, a
 * power of two. */
bool bench_count(unsigned stride);

/* Each of these prints the result and ends the program: of the operations counted, of so many
 * operations, or the given percentile of `samples`, which it sorts. */
_Noreturn void bench_finish(void);
_Noreturn void bench_finish_with(double operations);
_Noreturn void bench_finish_percentile(uint64_t *samples, size_t count, unsigned percent);

/* Load from a second process, on plain system calls, which ends with this one. Each returns a
 * non-blocking listener on loopback that the clients connect to. */
int load_none(void);
int load_echo(unsigned connections);
int load_connects(void);
int load_idle(unsigned connections);

/* As load_connects(), for a listener of the caller's. */
struct sockaddr_in;
void load_connects_to(const struct sockaddr_in *server);

#endif
