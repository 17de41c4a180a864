/* A gate at which threads wait until the test opens it: for keeping jobs on a pool. */
#ifndef TEST_GATE_H
#define TEST_GATE_H

#include "events.h"

/** Sleeps until the gate is open. */
void gate_pass(void);

/** Work callbacks. The first sleeps at the gate, the second computes there, the third is empty. */
void blocked_job(uv_work_t *request);
void busy_job(uv_work_t *request);
void empty_job(uv_work_t *request);

/** Notes "work:" and the status. */
void note_work(uv_work_t *request, int status);

/** How many threads have come to the gate so far. */
unsigned gate_arrivals(void);
void gate_await(unsigned arrivals);
void gate_open(void);

/** Gives the default pool, which must not have been used, one thread, and keeps it at the gate. */
void occupy_pool(uv_loop_t *loop);

/** Sleeps until `condition`, which another thread brings about, holds. */
#define SLEEP_UNTIL(condition)                                                                     \
  while (!(condition))                                                                             \
  uv_sleep(1)

#endif
