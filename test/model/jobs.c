/* Work on the pool. The pool has one thread, held at a gate by a job of another loop, so the
 * program decides when its own jobs run. */
#include "model.h"

enum {
  JOBS = 6
};

static struct job {
  uv_work_t req;
  enum {
    UNUSED,
    QUEUED,
    RAN,
    CANCELED
  } state;
  uint64_t ended_in; /* the iteration in which it ran or was cancelled */
  unsigned calls;    /* of its work callback */
} jobs[JOBS];

static uv_loop_t gate_loop;
static uv_sem_t arrived, opened;

static void wait_at_gate(uv_work_t *req) {
  (void)req;
  uv_sem_post(&arrived);
  uv_sem_wait(&opened);
}

static void free_gate(uv_work_t *req, int status) {
  (void)status;
  free(req);
}

static void queue_gate(void) {
  uv_work_t *req = malloc(sizeof *req);
  if (!req || uv_queue_work(&gate_loop, req, wait_at_gate, free_gate) != 0)
    abort();
}

void jobs_open(void) {
  if (uv_os_setenv("UV_THREADPOOL_SIZE", "1") || uv_loop_init(&gate_loop) ||
      uv_sem_init(&arrived, 0) || uv_sem_init(&opened, 0))
    abort();
  queue_gate();
  uv_sem_wait(&arrived);
}

void jobs_close(void) {
  uv_sem_post(&opened);
  if (uv_run(&gate_loop, UV_RUN_DEFAULT) || uv_loop_close(&gate_loop))
    abort();
}

/* Once the thread is at the next gate, all before it have run and been handed back. */
static void run_queued_jobs(void) {
  bool any = false;
  for (struct job *job = jobs; job < jobs + JOBS; job++) {
    if (job->state != QUEUED)
      continue;
    job->state = RAN;
    job->ended_in = program_iteration();
    any = true;
  }
  if (!any)
    return;
  note(NULL, "the pool runs");
  queue_gate();
  uv_sem_post(&opened);
  uv_sem_wait(&arrived);
  uv_run(&gate_loop, UV_RUN_NOWAIT);
}

static void work(uv_work_t *req) {
  ((struct job *)req)->calls++;
}

static void after_work(uv_work_t *req, int status) {
  struct job *job = (struct job *)req;
  callback_begin(PHASE_POLL);
  note(NULL, "<- job %d ended with %d", (int)(job - jobs), status);
  REQUIRE(job->state == RAN || job->state == CANCELED);
  REQUIRE(status == (job->state == RAN ? 0 : UV_ECANCELED));
  REQUIRE(job->calls == (job->state == RAN));
  job->state = UNUSED;
  request_end(NULL);
  callback_end(NULL);
}

void jobs_act(void) {
  struct job *job = &jobs[pick(JOBS)];
  if (one_in(5)) {
    run_queued_jobs();
  } else if (job->state == UNUSED) {
    note(NULL, "queue job %d", (int)(job - jobs));
    job->state = QUEUED;
    job->calls = 0;
    REQUIRE(uv_queue_work(program.loop, &job->req, work, after_work) == 0);
    request_begin(NULL);
  } else if (job->state != CANCELED) {
    note(NULL, "cancel job %d", (int)(job - jobs));
    REQUIRE(uv_cancel((uv_req_t *)&job->req) == (job->state == QUEUED ? 0 : UV_EBUSY));
    if (job->state == QUEUED) {
      job->state = CANCELED;
      job->ended_in = program_iteration();
    }
  }
}

void jobs_after_run(void) {
  for (const struct job *job = jobs; job < jobs + JOBS; job++)
    REQUIRE(job->state == UNUSED || job->state == QUEUED || job->ended_in == program_iteration());
}

bool jobs_drain(void) {
  run_queued_jobs();
  return true;
}
