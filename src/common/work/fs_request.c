/* A file request's storage: readying it, copying its arguments, reading it and cleaning it up. */
#include "base/memory.h"
#include "work/fs.h"
#include "work/pool.h"

/* `statbuf` and the room for copies are left alone: an argument may point into them. */
int fs_prepare(uv_loop_t *loop, uv_fs_t *req, uv_fs_type type, uv_fs_cb cb) {
  if (!req)
    return UV_EINVAL;
  int error = cb && loop ? request_check(loop_of(loop), req) : 0;
  if (error)
    return error;
  job_init(req, UV_FS);
  req->fs_type = type;
  req->loop = loop;
  req->cb = cb;
  req->result = 0;
  req->ptr = NULL;
  req->path = NULL;
  memset(fs_call_of(req), 0, offsetof(struct fs_call, short_path));
  fs_call_of(req)->file = -1;
  return cb && !loop ? UV_EINVAL : 0;
}

int fs_prepare_path(uv_loop_t *loop, uv_fs_t *req, uv_fs_type type, const char *path, uv_fs_cb cb) {
  int error = fs_prepare(loop, req, type, cb);
  if (error || !path)
    return error ? error : UV_EINVAL;
  struct fs_call *call = fs_call_of(req);
  bool is_pattern = type == UV_FS_MKDTEMP || type == UV_FS_MKSTEMP;
  if (!cb && !is_pattern) {
    req->path = path;
    return 0;
  }
  size_t length = strlen(path);
  if (length < sizeof call->short_path && !is_pattern)
    req->path = memmove(call->short_path, path, length + 1);
  else
    req->path = call->copy = memory_copy_text(path, length);
  return req->path ? 0 : UV_ENOMEM;
}

int fs_prepare_paths(uv_loop_t *loop, uv_fs_t *req, uv_fs_type type, const char *path,
                     const char *new_path, uv_fs_cb cb) {
  int error = fs_prepare(loop, req, type, cb);
  if (error || !path || !new_path)
    return error ? error : UV_EINVAL;
  struct fs_call *call = fs_call_of(req);
  if (cb) {
    size_t size = strlen(path) + 1;
    size_t new_size = strlen(new_path) + 1;
    char *copy = call->copy = memory_allocate(size + new_size);
    if (!copy)
      return UV_ENOMEM;
    path = memcpy(copy, path, size);
    new_path = memcpy(copy + size, new_path, new_size);
  }
  req->path = path;
  call->new_path = new_path;
  return 0;
}

int fs_keep_buffers(uv_fs_t *req, const uv_buf_t *buffers, unsigned count) {
  struct fs_call *call = fs_call_of(req);
  if (!buffers || count == 0)
    return UV_EINVAL;
  call->count = count;
  if (!req->cb) {
    call->buffers = (uv_buf_t *)buffers; /* only shortcuts change them */
    return 0;
  }
  if (count <= COUNT_OF(call->few_buffers))
    call->buffers = call->few_buffers;
  else
    call->buffers = call->copy = memory_resize(NULL, count, sizeof *buffers);
  if (!call->buffers)
    return UV_ENOMEM;
  memcpy(call->buffers, buffers, count * sizeof *buffers);
  return 0;
}

bool fs_advance(uv_fs_t *req, size_t bytes) {
  struct fs_call *call = fs_call_of(req);
  call->range.length += bytes;
  if (call->range.offset >= 0)
    call->range.offset += (int64_t)bytes;
  for (; call->count > 0 && bytes >= call->buffers->len; call->buffers++, call->count--)
    bytes -= call->buffers->len;
  if (call->count == 0)
    return false;
  call->buffers->base += bytes;
  call->buffers->len -= bytes;
  return true;
}

static void free_results(uv_fs_t *req) {
  switch (req->fs_type) {
  case UV_FS_READLINK:
  case UV_FS_REALPATH:
  case UV_FS_STATFS: memory_free(req->ptr); break;
  case UV_FS_SCANDIR: fs_listing_free_scan(req); break;
  case UV_FS_READDIR:
    if (req->result > 0)
      fs_listing_free_names(((uv_dir_t *)req->ptr)->dirents, req->result);
    break;
  default: break;
  }
}

void uv_fs_req_cleanup(uv_fs_t *req) {
  if (!req)
    return;
  struct fs_call *call = fs_call_of(req);
  if (req->ptr)
    free_results(req);
  if (call->copy)
    memory_free(call->copy);
  req->path = call->new_path = NULL;
  req->ptr = call->copy = NULL;
  call->buffers = NULL;
}

uv_fs_type uv_fs_get_type(const uv_fs_t *req) {
  return req->fs_type;
}

ssize_t uv_fs_get_result(const uv_fs_t *req) {
  return req->result;
}

int uv_fs_get_system_error(const uv_fs_t *req) {
  return fs_call_of(req)->system_error;
}

void *uv_fs_get_ptr(const uv_fs_t *req) {
  return req->ptr;
}

const char *uv_fs_get_path(const uv_fs_t *req) {
  return req->path;
}

uv_stat_t *uv_fs_get_statbuf(uv_fs_t *req) {
  return &req->statbuf;
}
