/* Writing to a stream. A write is tried at once; what the OS does not take waits in the queue. */
#include "base/memory.h"
#include "io/write.h"

#define ROOM ((sizeof(uv_write_t) - offsetof(struct write, room)) / sizeof(uv_buf_t))

/* How many buffers of queued writes can leave in one system call. */
enum {
  GATHERED_BUFFERS = 1024
};

static struct write *first_unsent(const struct stream *stream) {
  return (struct write *)stream->writes.unsent;
}

static size_t size_left(const struct write *write) {
  return write->is_file ? write->range.left : buffers_size(write->buffers, write->count);
}

/* Takes up to `*size` bytes off the front of `write`. Returns whether that finished it. */
static bool consume(struct write *write, size_t *size) {
  size_t before = *size;
  while (write->count > 0 && write->buffers->len <= *size) {
    *size -= write->buffers->len;
    write->buffers++;
    write->count--;
  }
  if (write->count > 0) {
    write->buffers->base += *size;
    write->buffers->len -= *size;
    *size = 0;
  }
  write->begun |= *size < before;
  if (!write->is_file)
    return write->count == 0;
  write->begun = true;
  write->range.offset += (int64_t)before;
  write->range.left -= before;
  *size = 0;
  return write->range.left == 0;
}

/* Applies what the transport said of the writes at the head of the queue. */
static void account(struct stream *stream, ssize_t result) {
  if (result < 0) {
    request_queue_settle(&stream->writes, (int)result);
    return;
  }
  size_t size = (size_t)result;
  stream->write_queue_size -= size;
  stream_note_traffic(stream);
  while (consume(first_unsent(stream), &size)) {
    request_queue_settle(&stream->writes, 0);
    if (size == 0)
      break;
  }
}

static bool can_join(const struct write *write) {
  return write && !write->is_file && !write->send_handle;
}

static ssize_t send_gathered(struct stream *stream) {
  uv_buf_t buffers[GATHERED_BUFFERS];
  unsigned count = 0;
  struct write *write = first_unsent(stream);
  for (; can_join(write) && write->count <= GATHERED_BUFFERS - count;
       write = (struct write *)write_request(write)->next) {
    for (unsigned i = 0; i < write->count; i++)
      buffers[count++] = write->buffers[i];
  }
  ssize_t result = transport_write(stream_public(stream), buffers, count, NULL);
  if (result == TRANSPORT_PENDING)
    for (struct request *lent = stream->writes.unsent; lent != write_request(write);
         lent = lent->next)
      ((struct write *)lent)->begun = true;
  return result;
}

static ssize_t send_next(struct stream *stream) {
  struct write *write = first_unsent(stream);
  if (write->is_file)
    return write_file_step(write);

  /* A pipe may be a socket that keeps message boundaries, so its writes join only when asked. */
  if (can_join((struct write *)write_request(write)->next) && can_join(write) &&
      write->count < GATHERED_BUFFERS &&
      (stream->handle.type == UV_TCP || handle_has(stream, STREAM_CORKED)))
    return send_gathered(stream);
  return transport_write(stream_public(stream), write->buffers, write->count,
                         write->begun ? NULL : write->send_handle);
}

void stream_flush(struct stream *stream) {
  while (stream->writes.unsent && !handle_has(stream, STREAM_WRITE_WAITING | STREAM_CONNECTING)) {
    ssize_t result = send_next(stream);
    if (result == TRANSPORT_PENDING) {
      first_unsent(stream)->begun = true;
      handle_set(stream, STREAM_WRITE_WAITING | STREAM_WRITE_LENT);
    } else if (result == UV_EAGAIN) {
      handle_set(stream, STREAM_WRITE_WAITING);
    } else {
      account(stream, result);
      if (result < 0 && stream->writes.unsent) {
        stream_defer(stream);
        return;
      }
    }
  }
}

void stream_on_written(uv_stream_t *handle, ssize_t result) {
  struct stream *stream = stream_of(handle);
  if (stream->writes.unsent && (result != 0 || handle_has(stream, STREAM_WRITE_LENT)))
    account(stream, result);
  handle_clear(stream, STREAM_WRITE_WAITING | STREAM_WRITE_LENT);
  if (handle_is_closing(stream))
    return;
  stream_flush(stream);
  stream_report_writes(stream);
  stream_shut_down_if_drained(stream);
}

void stream_fail_writes(struct stream *stream, int status) {
  while (stream->writes.unsent)
    request_queue_settle(&stream->writes, status);
}

void stream_report_writes(struct stream *stream) {
  struct loop *loop = handle_loop(stream);
  struct request *next = request_queue_take_settled(&stream->writes);
  for (struct request *request = next; request; request = next) {
    struct write *write = (struct write *)request;
    next = request->next;
    if (request->status)
      stream->write_queue_size -= size_left(write);
    if (write->is_file)
      write_file_release(write);
    else if (request->extra)
      memory_free(request->extra);
    request_finish(loop, request);
    if (write->cb)
      DISPATCH(loop, "write", write->cb, (uv_write_t *)write, request->status);
  }
}

int write_check(const struct stream *stream) {
  /* A named pipe has no OS object while it waits for a busy server. */
  bool awaits_object = handle_has(stream, STREAM_CONNECTING) && handle_has(stream, STREAM_WRITABLE);
  if (!stream_is_open(stream) && !awaits_object)
    return UV_EBADF;
  return handle_has(stream, STREAM_WRITABLE) ? 0 : UV_EPIPE;
}

static int check_passenger(const uv_stream_t *passenger) {
  uv_os_fd_t fd;
  bool has_object = uv_fileno((const uv_handle_t *)passenger, &fd) == 0;
  return has_object && passenger->type != UV_POLL ? 0 : UV_EBADF;
}

void write_start(struct write *write, struct stream *stream, size_t size, uv_write_cb cb) {
  request_start(handle_loop(stream), write, UV_WRITE);
  write->cb = cb;
  write->handle = stream_public(stream);
  write->begun = false;
  bool behind = stream->write_queue_size > 0;
  stream->write_queue_size += size;
  request_queue_add(&stream->writes, write_request(write));
  if (UNLIKELY(handle_has(stream, STREAM_CORKED))) {
    stream_defer_flush(stream);
    return;
  }
  if (!behind)
    stream_flush(stream);
  if (stream->writes.first != stream->writes.unsent ||
      !handle_has(stream, STREAM_WRITE_WAITING | STREAM_CONNECTING))
    stream_defer(stream);
}

int uv_write2(uv_write_t *req, uv_stream_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
              uv_stream_t *send_handle, uv_write_cb cb) {
  struct write *write = write_of(req);
  int error = nbufs > 0 ? request_check(handle_loop(handle), req) : UV_EINVAL;
  if (!error)
    error = write_check(stream_of(handle));
  if (!error && send_handle)
    error = stream_is_ipc(handle) ? check_passenger(send_handle) : UV_EINVAL;
  if (error)
    return error;

  uv_buf_t *copy = (uv_buf_t *)((char *)write + offsetof(struct write, room));
  write_request(write)->extra = NULL;
  if (nbufs > ROOM) {
    copy = write_request(write)->extra = memory_resize(NULL, nbufs, sizeof *bufs);
    if (!copy)
      return UV_ENOMEM;
  }
  for (unsigned i = 0; i < nbufs; i++)
    copy[i] = bufs[i];
  write->buffers = copy;
  write->count = nbufs;
  write->is_file = false;
  write->send_handle = send_handle;
  write_start(write, stream_of(handle), buffers_size(bufs, nbufs), cb);
  return 0;
}

int uv_write(uv_write_t *req, uv_stream_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
             uv_write_cb cb) {
  return uv_write2(req, handle, bufs, nbufs, NULL, cb);
}

int uv_try_write2(uv_stream_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
                  uv_stream_t *send_handle) {
  struct stream *stream = stream_of(handle);
  if (nbufs == 0)
    return UV_EINVAL;
  if (handle_has(stream, STREAM_CONNECTING) || stream->write_queue_size > 0)
    return UV_EAGAIN;
  int error = write_check(stream);
  if (!error && send_handle)
    error = check_passenger(send_handle);
  if (error)
    return error;
  if (handle_has(stream, STREAM_CORKED))
    return UV_EAGAIN;
  ssize_t result = transport_try_write(handle, bufs, nbufs, send_handle);
  if (result > 0)
    stream_note_traffic(stream);
  return (int)result;
}

int uv_try_write(uv_stream_t *handle, const uv_buf_t bufs[], unsigned int nbufs) {
  return uv_try_write2(handle, bufs, nbufs, NULL);
}

size_t uv_stream_get_write_queue_size(const uv_stream_t *stream) {
  return stream->write_queue_size;
}

int xuv_stream_set_cork(uv_stream_t *handle, int on) {
  struct stream *stream = stream_of(handle);
  if (handle_is_closing(stream))
    return UV_EINVAL;
  if (!on && handle_has(stream, STREAM_CORKED)) {
    stream_flush(stream);
    stream_defer(stream);
  }
  handle_set_to(stream, STREAM_CORKED, on);
  return 0;
}

int xuv_write_cancel(uv_write_t *req) {
  struct write *write = write_of(req);
  struct stream *stream = stream_of(req->handle);
  if (write->begun || !request_queue_withdraw(&stream->writes, write_request(write)))
    return UV_EBUSY;
  write_request(write)->status = UV_ECANCELED;
  stream->write_queue_size -= size_left(write);
  write->count = 0;
  write->range.left = 0;
  stream_defer(stream);
  return 0;
}
