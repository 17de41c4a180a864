/* Writing to a stream. A write is tried at once; what is not taken waits in the queue. */
#include "base/memory.h"
#include "io/attachment.h"
#include "io/write.h"

#define ROOM ((sizeof(uv_write_t) - offsetof(struct write, room)) / sizeof(uv_buf_t))

enum {
  GATHERED_BUFFERS = 1024,    /* of queued writes, that can leave in one system call */
  MOST_BUFFERS = 1024 * 1024, /* in one write, as in libuv: more is taken for a mistake */
};

static struct request *request_in(struct write *write) {
  return (struct request *)write;
}

static struct write *first_unsent(const struct stream *stream) {
  return (struct write *)stream->writes.unsent;
}

static struct write *next_write(struct write *write) {
  return (struct write *)request_in(write)->next;
}

static size_t size_left(const struct write *write) {
  return write->storage == BUFFERS_NONE ? write->source->left
                                        : buffers_size(write->buffers, write->count);
}

/* Takes up to `*size` bytes off the front of `write`. Returns whether that finished it. */
static bool consume(struct write *write, size_t *size) {
  write->begun |= *size > 0;
  write->sent += *size;
  if (write->storage == BUFFERS_NONE) {
    write->source->left -= *size;
    *size = 0;
    return write->source->left == 0;
  }
  for (; write->count > 0 && write->buffers->len <= *size; write->buffers++, write->count--)
    *size -= write->buffers->len;
  if (write->count == 0) {
    write->sent -= *size;
    return true;
  }
  write->buffers->base += *size;
  write->buffers->len -= *size;
  *size = 0;
  return false;
}

/* Forgets the bytes that `write` has not sent. */
static void drop_unsent(struct stream *stream, struct write *write) {
  stream->write_queue_size -= size_left(write);
  write->count = 0;
  if (write->storage == BUFFERS_NONE)
    write->source->left = 0;
}

static void withdraw(struct stream *stream, struct write *write) {
  if (stream->writing == WRITE_WAITING && write == first_unsent(stream))
    stream->writing = WRITE_READY;
  request_queue_withdraw(&stream->writes, request_in(write), UV_ECANCELED);
  drop_unsent(stream, write);
}

static void note_reset(struct stream *stream, ssize_t result) {
  if (result == UV_ECONNRESET)
    handle_set(stream, STREAM_WAS_RESET);
}

static void account(struct stream *stream, ssize_t result) {
  if (result < 0) {
    note_reset(stream, result);
    if (first_unsent(stream)->storage == BUFFERS_NONE)
      stream->writing = WRITE_BROKEN;
    request_queue_settle(&stream->writes, (int)result);
    return;
  }
  size_t size = (size_t)result;
  stream->write_queue_size -= size;
  attachments_notify(stream, STREAM_SENT, size);
  while (consume(first_unsent(stream), &size)) {
    request_queue_settle(&stream->writes, 0);
    if (size == 0)
      break;
  }
}

void writes_take_back(struct stream *stream, ssize_t result) {
  assert(stream->writing == WRITE_LENT);
  stream->writing = WRITE_READY;
  account(stream, result);
  if (!handle_has(stream, STREAM_CANCEL_WAITS))
    return;
  handle_clear(stream, STREAM_CANCEL_WAITS);
  for (struct write *write = first_unsent(stream), *next; write && write->begun; write = next) {
    next = next_write(write);
    if (write->cancelled)
      withdraw(stream, write);
  }
}

static ssize_t send_buffers(struct stream *stream, const uv_buf_t *buffers, unsigned count,
                            uv_stream_t *send_handle) {
  const struct chaos_hooks *chaos = handle_loop(stream)->chaos;
  if (UNLIKELY(chaos))
    return chaos->write(stream_public(stream), buffers, count, send_handle);
  return stream->operations->write(stream_public(stream), buffers, count, send_handle);
}

static bool can_join(const struct write *write) {
  return write && write->storage != BUFFERS_NONE && !write->send_handle;
}

static ssize_t send_gathered(struct stream *stream) {
  uv_buf_t buffers[GATHERED_BUFFERS];
  unsigned count = 0;
  struct write *end = first_unsent(stream);
  for (; can_join(end) && end->count <= GATHERED_BUFFERS - count; end = next_write(end))
    for (unsigned i = 0; i < end->count; i++)
      buffers[count++] = end->buffers[i];
  ssize_t result = send_buffers(stream, buffers, count, NULL);
  if (result == RESULT_PENDING)
    for (struct write *lent = first_unsent(stream); lent != end; lent = next_write(lent))
      lent->begun = true;
  return result;
}

static ssize_t send_next(struct stream *stream) {
  struct write *write = first_unsent(stream);
  if (UNLIKELY(stream->writing == WRITE_BROKEN))
    return UV_EPIPE;
  if (write->storage == BUFFERS_NONE)
    return write->source->left > 0 ? write->source->send(write->source) : 0;

  /* A pipe may be a socket that keeps message boundaries, so its writes join only when asked. */
  if (can_join(next_write(write)) && can_join(write) && write->count < GATHERED_BUFFERS &&
      (stream->handle.type == UV_TCP || stream->handle.type == UV_STREAM ||
       handle_has(stream, STREAM_CORK)))
    return send_gathered(stream);
  return send_buffers(stream, write->buffers, write->count,
                      write->begun ? NULL : write->send_handle);
}

void writes_send(struct stream *stream) {
  for (ssize_t result = 0; result >= 0 && stream->writes.unsent;) {
    result = send_next(stream);
    if (result == RESULT_PENDING) {
      first_unsent(stream)->begun = true;
      stream->writing = WRITE_LENT;
    } else if (result == UV_EAGAIN) {
      stream->writing = WRITE_WAITING;
    } else {
      account(stream, result);
    }
  }
}

void stream_retry_write(uv_stream_t *handle) {
  struct stream *stream = stream_of(handle);
  if (stream->writing == WRITE_WAITING)
    stream->writing = WRITE_READY;
  stream_send_now(stream);
}

void stream_account_write(uv_stream_t *handle, ssize_t result) {
  struct stream *stream = stream_of(handle);
  writes_take_back(stream, result);
  if (result < 0)
    stream_schedule(stream);
  else
    stream_send_now(stream);
}

void writes_fail(struct stream *stream, int status) {
  while (stream->writes.unsent && stream->writing != WRITE_LENT)
    request_queue_settle(&stream->writes, status);
}

void writes_report(struct stream *stream) {
  struct loop *loop = handle_loop(stream);
  struct request *next = request_queue_take_settled(&stream->writes);
  for (struct request *request = next; request; request = next) {
    struct write *write = (struct write *)request;
    next = request->next;
    if (request->status)
      drop_unsent(stream, write);
    if (write->storage == BUFFERS_NONE)
      write->source->release(write->source);
    else if (write->storage == BUFFERS_ALLOCATED)
      memory_free(write->allocated);
    request_finish(loop, request);
    if (write->cb)
      DISPATCH(loop, "write", write->cb, (uv_write_t *)write, request->status);
  }
}

int write_check(const struct stream *stream) {
  if (handle_has(stream, STREAM_WRITABLE) && !handle_is_closing(stream))
    return 0;
  bool exists = stream->role == ROLE_OPEN || stream_has_descriptor(stream);
  return exists && !handle_is_closing(stream) ? UV_EPIPE : UV_EBADF;
}

static int check_send_handle(const uv_stream_t *send_handle) {
  uv_os_fd_t fd;
  bool has_object = uv_fileno((const uv_handle_t *)send_handle, &fd) == 0;
  return has_object && send_handle->type != UV_POLL ? 0 : UV_EBADF;
}

static void start(struct write *write, struct stream *stream, uv_write_cb cb) {
  bool is_behind = stream->write_queue_size > 0;
  request_start(handle_loop(stream), write, UV_WRITE);
  write->cb = cb;
  write->handle = stream_public(stream);
  write->sent = 0;
  write->begun = write->cancelled = false;
  stream->write_queue_size += size_left(write);
  request_queue_add(&stream->writes, request_in(write));
  if (write == first_unsent(stream))
    attachments_notify(stream, STREAM_WRITE_BEGAN, 0);
  if (UNLIKELY(handle_has(stream, STREAM_CORK)) && stream->writing == WRITE_READY)
    stream->writing = WRITE_CORKED;
  if (is_behind)
    stream_schedule(stream);
  else
    stream_send_now(stream);
}

void write_start_from(uv_write_t *req, struct stream *stream, struct write_source *source,
                      uv_write_cb cb) {
  struct write *write = write_of(req);
  write->storage = BUFFERS_NONE;
  write->source = source;
  write->send_handle = NULL;
  start(write, stream, cb);
}

static bool is_buffer_count(unsigned count) {
  return count > 0 && count <= MOST_BUFFERS;
}

int uv_write2(uv_write_t *req, uv_stream_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
              uv_stream_t *send_handle, uv_write_cb cb) {
  struct write *write = write_of(req);
  int error = is_buffer_count(nbufs) ? request_check(handle_loop(handle), req) : UV_EINVAL;
  if (!error)
    error = write_check(stream_of(handle));
  if (!error && send_handle)
    error = stream_is_ipc(handle) ? check_send_handle(send_handle) : UV_EINVAL;
  if (error)
    return error;

  uv_buf_t *copy = (uv_buf_t *)((char *)write + offsetof(struct write, room));
  if (nbufs > ROOM && !(copy = write->allocated = memory_resize(NULL, nbufs, sizeof *bufs)))
    return UV_ENOMEM;
  for (unsigned i = 0; i < nbufs; i++)
    copy[i] = bufs[i];
  write->storage = nbufs > ROOM ? BUFFERS_ALLOCATED : BUFFERS_INLINE;
  write->buffers = copy;
  write->count = nbufs;
  write->send_handle = send_handle;
  start(write, stream_of(handle), cb);
  return 0;
}

int uv_write(uv_write_t *req, uv_stream_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
             uv_write_cb cb) {
  return uv_write2(req, handle, bufs, nbufs, NULL, cb);
}

int uv_try_write2(uv_stream_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
                  uv_stream_t *send_handle) {
  struct stream *stream = stream_of(handle);
  if (!is_buffer_count(nbufs))
    return UV_EINVAL;
  if (stream_is_connecting(stream) || stream->write_queue_size > 0)
    return UV_EAGAIN;
  int error = stream->writing == WRITE_BROKEN ? UV_EPIPE : write_check(stream);
  if (!error && send_handle)
    error = handle->type == UV_STREAM ? UV_EINVAL : check_send_handle(send_handle);
  if (error)
    return error;
  if (handle_has(stream, STREAM_CORK))
    return UV_EAGAIN;
  const struct chaos_hooks *chaos = handle_loop(stream)->chaos;
  ssize_t result = UNLIKELY(chaos)
                       ? chaos->try_write(handle, bufs, nbufs, send_handle)
                       : stream->operations->try_write(handle, bufs, nbufs, send_handle);
  if (result > 0)
    attachments_notify(stream, STREAM_SENT, (size_t)result);
  note_reset(stream, result);
  return (int)result;
}

int uv_try_write(uv_stream_t *handle, const uv_buf_t bufs[], unsigned int nbufs) {
  return uv_try_write2(handle, bufs, nbufs, NULL);
}

int write_or_queue(uv_write_t *req, uv_stream_t *handle, char *bytes, size_t size, uv_write_cb cb) {
  uv_buf_t rest = uv_buf_init(bytes, (unsigned)size);
  int sent = uv_try_write(handle, &rest, 1);
  if (sent == (int)size || (sent < 0 && sent != UV_EAGAIN))
    return SMALLER(sent, 0);
  if (sent > 0)
    rest = uv_buf_init(bytes + sent, (unsigned)(size - (size_t)sent));
  int error = uv_write(req, handle, &rest, 1, cb);
  return error ? error : RESULT_PENDING;
}

size_t uv_stream_get_write_queue_size(const uv_stream_t *stream) {
  return stream->write_queue_size;
}

size_t uv_write_nwritten(const uv_write_t *req) {
  return write_of(req)->sent;
}

/* What has been copied cannot be given back, so its part of that counts as written. */
static void withdraw_copied(struct stream *stream, struct write *write) {
  ssize_t *copied = stream->operations->copied(stream_public(stream));
  size_t size = (size_t)*copied;
  for (struct write *ahead = first_unsent(stream); ahead != write; ahead = next_write(ahead))
    size -= SMALLER(size, size_left(ahead));
  size = SMALLER(size, size_left(write));
  *copied -= (ssize_t)size;
  if (*copied == 0)
    stream->writing = WRITE_READY;
  stream->write_queue_size -= size;
  if (size > 0)
    attachments_notify(stream, STREAM_SENT, size);
  if (consume(write, &size))
    request_queue_withdraw(&stream->writes, request_in(write), 0);
  else
    withdraw(stream, write);
}

/* The OS is using its bytes, so writes_take_back() ends it. */
static void withdraw_later(struct stream *stream, struct write *write) {
  write->cancelled = true;
  handle_set(stream, STREAM_CANCEL_WAITS);
  if (write == first_unsent(stream) && stream->operations->interrupt && !handle_is_closing(stream))
    stream->operations->interrupt(stream_public(stream));
}

int write_cancel(uv_write_t *req) {
  struct write *write = write_of(req);
  struct stream *stream = stream_of(req->handle);
  if (!stream)
    return UV_EINVAL;
  if (list_is_empty(&request_in(write)->link))
    return UV_EBUSY;
  if (request_in(write)->status != RESULT_PENDING)
    return 0;
  if (stream->writing != WRITE_LENT || !write->begun) {
    withdraw(stream, write);
    stream_schedule(stream);
  } else if (stream->operations->copied && !handle_is_closing(stream)) {
    withdraw_copied(stream, write);
    stream_schedule(stream);
  } else {
    withdraw_later(stream, write);
  }
  return 0;
}

int xuv_write_cancel(uv_write_t *req) {
  bool is_untouched = !write_of(req)->begun && request_in(write_of(req))->status == RESULT_PENDING;
  return is_untouched ? write_cancel(req) : UV_EBUSY;
}
