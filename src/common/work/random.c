/* Random bytes from the system. */
#include "seam/resolver.h"
#include "work/pool.h"
#include "work/subjects.h"

struct draw {
  uv_req_t request;
  uv_loop_t *loop;
  uv_random_cb callback;
  void *buffer;
  size_t size;
  int result;
};
OVERLAY(draw, uv_random_t)

static int draw_bytes(const uv_loop_t *loop, void *buffer, size_t size) {
  struct loop *host = simulated_loop(loop);
  if (!host || !buffer)
    return os_random(buffer, size);
  host->simulator->fill_random(host, buffer, size);
  return 0;
}

static void fill(void *request) {
  struct draw *draw = request;
  draw->result = draw_bytes(draw->loop, draw->buffer, draw->size);
}

static void deliver(struct loop *loop, void *request, int status) {
  const struct draw *draw = request;
  DISPATCH(loop, "random", draw->callback, request, status ? status : draw->result, draw->buffer,
           draw->size);
}

int uv_random(uv_loop_t *loop, uv_random_t *req, void *buf, size_t buflen, unsigned flags,
              uv_random_cb cb) {
  static const struct job_kind kind = {UV_RANDOM, fill, deliver};
  if (buflen > INT32_MAX)
    return UV_E2BIG;
  if (flags != 0)
    return UV_EINVAL;
  if (!cb)
    return draw_bytes(loop, buf, buflen);
  int error = loop && req ? request_check(loop_of(loop), req) : UV_EINVAL;
  if (error)
    return error;

  struct draw *draw = draw_of(req);
  draw->loop = loop;
  draw->callback = cb;
  draw->buffer = buf;
  draw->size = buflen;
  return job_submit(loop_of(loop), req, &kind);
}

any_function random_callback(const uv_random_t *req) {
  return (any_function)draw_of(req)->callback;
}

size_t random_size(const uv_random_t *req) {
  return draw_of(req)->size;
}
