/* Sizes, names and fields, for bindings that cannot see the structs. */
#include "base/base.h"

size_t uv_loop_size(void) {
  return sizeof(uv_loop_t);
}

void *uv_loop_get_data(const uv_loop_t *loop) {
  return loop->data;
}

void uv_loop_set_data(uv_loop_t *loop, void *data) {
  loop->data = data;
}

struct kind {
  const char *name;
  size_t size;
};

#define KIND(type, name) [UV_##type] = {#name, sizeof(uv_##name##_t)},

static const struct kind handle_kinds[] = {UV_HANDLE_TYPE_MAP(KIND)[UV_FILE] = {"file", SIZE_MAX}};
static const struct kind request_kinds[] = {UV_REQ_TYPE_MAP(KIND)};

static struct kind kind_of(const struct kind *kinds, size_t count, size_t type) {
  return type > 0 && type < count ? kinds[type] : (struct kind){NULL, SIZE_MAX};
}

size_t uv_handle_size(uv_handle_type type) {
  return kind_of(handle_kinds, COUNT_OF(handle_kinds), type).size;
}

const char *uv_handle_type_name(uv_handle_type type) {
  return kind_of(handle_kinds, COUNT_OF(handle_kinds), type).name;
}

uv_handle_type uv_handle_get_type(const uv_handle_t *handle) {
  return handle->type;
}

uv_loop_t *uv_handle_get_loop(const uv_handle_t *handle) {
  return handle->loop;
}

void *uv_handle_get_data(const uv_handle_t *handle) {
  return handle->data;
}

void uv_handle_set_data(uv_handle_t *handle, void *data) {
  handle->data = data;
}

size_t uv_req_size(uv_req_type type) {
  return kind_of(request_kinds, COUNT_OF(request_kinds), type).size;
}

const char *uv_req_type_name(uv_req_type type) {
  return kind_of(request_kinds, COUNT_OF(request_kinds), type).name;
}

uv_req_type uv_req_get_type(const uv_req_t *req) {
  return req->type;
}

void *uv_req_get_data(const uv_req_t *req) {
  return req->data;
}

void uv_req_set_data(uv_req_t *req, void *data) {
  req->data = data;
}
