/* Random bytes from the system. */
#include "seam/resolver.h"
#include "work/pool.h"
#include "work/subjects.h"

struct random_request {
  uv_req_t request;
  uv_loop_t *loop;
  uv_random_cb callback;
  void *buffer;
  size_t size;
  int result;
};
OVERLAY(random_request, uv_random_t)

static int fill_bytes(const uv_loop_t *loop, void *buffer, size_t size) {
  struct loop *host = simulated_loop(loop);
  if (!host || !buffer)
    return os_random(buffer, size);
  host->simulator->fill_random(host, buffer, size);
  return 0;
}

static void fill(void *request) {
  struct random_request *self = request;
  self->result = fill_bytes(self->loop, self->buffer, self->size);
}

static void deliver(struct loop *loop, void *request, int status) {
  const struct random_request *self = request;
  DISPATCH(loop, "random", self->callback, request, status ? status : self->result, self->buffer,
           self->size);
}

int uv_random(uv_loop_t *loop, uv_random_t *req, void *buf, size_t buflen, unsigned flags,
              uv_random_cb cb) {
  static const struct job_kind kind = {UV_RANDOM, fill, deliver};
  if (buflen > INT32_MAX)
    return UV_E2BIG;
  if (flags != 0)
    return UV_EINVAL;
  if (!cb)
    return fill_bytes(loop, buf, buflen);
  int error = loop && req ? request_check(loop_of(loop), req) : UV_EINVAL;
  if (error)
    return error;

  struct random_request *self = random_request_of(req);
  self->loop = loop;
  self->callback = cb;
  self->buffer = buf;
  self->size = buflen;
  return job_submit(loop_of(loop), req, &kind);
}

any_function random_callback(const uv_random_t *req) {
  return (any_function)random_request_of(req)->callback;
}

size_t random_size(const uv_random_t *req) {
  return random_request_of(req)->size;
}
