/* Pipe handles: pipes, Unix sockets and Windows named pipes. */
#include "io/descriptor.h"
#include "io/stream.h"

int uv_pipe_init(uv_loop_t *loop, uv_pipe_t *handle, int ipc) {
  static const struct handle_kind kind = {UV_NAMED_PIPE, stream_close, stream_finish_close,
                                          stream_describe, descriptor_describe};
  handle->ipc = ipc;
  handle->pipe_fname = NULL;
  stream_init(loop, (uv_stream_t *)handle, &kind);
  transport_init((uv_stream_t *)handle);
  return 0;
}

int uv_pipe_open(uv_pipe_t *handle, uv_file file) {
  int access = handle_is_closing(handle) ? UV_EINVAL : loop_check_real(handle_loop(handle));
  if (access == 0)
    access = transport_pipe_open(handle, file);
  if (access < 0)
    return access;
  stream_open(handle, access);
  return 0;
}

/* A name cut short would be someone else's, so none is, even without UV_PIPE_NO_TRUNCATE. */
static int check_name(const char *name, size_t length, unsigned flags) {
  bool valid = name && (flags & ~(unsigned)UV_PIPE_NO_TRUNCATE) == 0;
  if (!valid || !transport_pipe_name_fits(name, length, flags & UV_PIPE_NO_TRUNCATE))
    return UV_EINVAL;
  /* Only an abstract name may hold a zero byte. */
  return length > 0 && name[0] && memchr(name, 0, length) ? UV_EINVAL : 0;
}

int uv_pipe_bind2(uv_pipe_t *handle, const char *name, size_t namelen, unsigned int flags) {
  if (handle_is_closing(handle) || stream_has_descriptor(stream_of((uv_stream_t *)handle)))
    return UV_EINVAL;
  int error = check_name(name, namelen, flags);
  if (!error)
    error = loop_check_real(handle_loop(handle));
  return error ? error : transport_pipe_bind(handle, name, namelen);
}

int uv_pipe_bind(uv_pipe_t *handle, const char *name) {
  return uv_pipe_bind2(handle, name, name ? strlen(name) : 0, 0);
}

static int check_connectable(uv_connect_t *req, uv_pipe_t *handle) {
  if (handle_is_closing(handle) || stream_is_listening(handle))
    return UV_EINVAL;
  if (stream_is_connecting(handle))
    return UV_EALREADY;
  return request_check(handle_loop(handle), req);
}

static void start_connect(uv_connect_t *req, uv_pipe_t *handle, const char *name, size_t length,
                          uv_connect_cb cb, int status) {
  if (UNLIKELY(handle_loop(handle)->observer))
    descriptor_note_sought_pipe(handle, name, length);
  connect_start(stream_of((uv_stream_t *)handle), req, cb, status, NULL);
}

int uv_pipe_connect2(uv_connect_t *req, uv_pipe_t *handle, const char *name, size_t namelen,
                     unsigned int flags, uv_connect_cb cb) {
  int status = namelen > 0 ? check_name(name, namelen, flags) : UV_EINVAL;
  if (!status)
    status = check_connectable(req, handle);
  if (status)
    return status;
  status = loop_check_real(handle_loop(handle));
  if (!status)
    status = transport_pipe_connect(handle, name, namelen);
  if (!status)
    stream_allow(handle, UV_READABLE | UV_WRITABLE);
  start_connect(req, handle, name, namelen, cb, status);
  return 0;
}

static void deliver_refusal(struct loop *loop, struct mail *mail) {
  struct request *request = CONTAINER_OF(mail, struct request, mail);
  uv_connect_t *req = (uv_connect_t *)request;
  request_finish(loop, request);
  if (req->cb)
    DISPATCH(loop, "connect", req->cb, req, request->status);
}

/* It returns nothing, so every error has to reach the callback. */
void uv_pipe_connect(uv_connect_t *req, uv_pipe_t *handle, const char *name, uv_connect_cb cb) {
  struct loop *loop = handle_loop(handle);
  size_t length = name ? strlen(name) : 0;
  int error = uv_pipe_connect2(req, handle, name, length, 0, cb);
  if (!error || error == UV_EBUSY)
    return;
  if (check_connectable(req, handle) == 0) {
    start_connect(req, handle, name, length, cb, error);
    return;
  }
  struct request *request = request_of((uv_req_t *)req);
  loop->describers[UV_CONNECT] = connect_describe;
  request_start(loop, request, UV_CONNECT);
  req->handle = (uv_stream_t *)handle;
  req->cb = cb;
  request->status = error;
  request->mail.deliver = deliver_refusal;
  mail_post(loop, &request->mail);
}

static int get_name(const uv_pipe_t *handle, bool peer, char *buffer, size_t *size) {
  if (!buffer || !size || *size == 0)
    return UV_EINVAL;
  return transport_pipe_name(handle, peer, buffer, size);
}

int uv_pipe_getsockname(const uv_pipe_t *handle, char *buffer, size_t *size) {
  return get_name(handle, false, buffer, size);
}

int uv_pipe_getpeername(const uv_pipe_t *handle, char *buffer, size_t *size) {
  return get_name(handle, true, buffer, size);
}

void uv_pipe_pending_instances(uv_pipe_t *handle, int count) {
  transport_pipe_instances(handle, count);
}

int uv_pipe_pending_count(uv_pipe_t *handle) {
  return handle->ipc ? transport_pipe_pending_count(handle) : 0;
}

uv_handle_type uv_pipe_pending_type(uv_pipe_t *handle) {
  return uv_pipe_pending_count(handle) > 0 ? transport_pipe_pending_type(handle)
                                           : UV_UNKNOWN_HANDLE;
}

int uv_pipe_chmod(uv_pipe_t *handle, int flags) {
  if (!handle || !stream_has_descriptor(stream_of((uv_stream_t *)handle)))
    return UV_EBADF;
  if (flags == 0 || flags & ~(UV_READABLE | UV_WRITABLE))
    return UV_EINVAL;
  return transport_pipe_chmod(handle, flags);
}
