/* Random bytes from the system. */
#include "seam/resolver.h"
#include "work/pool.h"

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

static void describe(const uv_req_t *req, struct description *description) {
  const struct random_request *self = (const struct random_request *)req;
  description_add(description, "%.0f bytes", (double)self->size);
  description->callback = (any_function)self->callback;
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
  loop_of(loop)->describers[UV_RANDOM] = describe;
  return job_submit(loop_of(loop), req, &kind);
}
