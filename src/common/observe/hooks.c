/* The hooks of an observer. Nothing attaches one yet. */
#include "seam/job_observer.h"
#include "seam/observer.h"

void observer_loop_opened(struct loop *loop) {
  (void)loop;
}

void observer_phase(struct loop *loop, enum phase phase) {
  (void)loop;
  (void)phase;
}

void observer_enter(struct loop *loop, struct call *call) {
  (void)loop;
  (void)call;
}

void observer_leave(struct loop *loop, const struct call *call) {
  (void)loop;
  (void)call;
}

void observer_trouble(struct loop *loop, const uv_handle_t *handle, const char *what, int error) {
  (void)loop;
  (void)handle;
  (void)what;
  (void)error;
}

void observer_check_thread(struct loop *loop, const uv_handle_t *handle, const char *action) {
  (void)loop;
  (void)handle;
  (void)action;
}

void observer_closed_twice(struct loop *loop, const uv_handle_t *handle) {
  (void)loop;
  (void)handle;
}

int observer_check_request(struct loop *loop, const uv_req_t *request) {
  (void)loop;
  (void)request;
  return 0;
}

bool observer_job_queued(struct loop *loop, const uv_req_t *request) {
  (void)loop;
  (void)request;
  return false;
}

void observer_job_ran(struct loop *loop, const uv_req_t *request, uint64_t began) {
  (void)loop;
  (void)request;
  (void)began;
}

void observer_job_over(struct loop *loop, const uv_req_t *request) {
  (void)loop;
  (void)request;
}
