/* Filters: users' streams that lie over another. This side reads and writes the lower stream with
 * the ordinary calls, and holds at most one read of its input and one write of its output. */
#include "base/memory.h"
#include "ext/user_stream.h"
#include "io/attachment.h"
#include "io/write.h"

enum {
  INPUT_SIZE = 64 * 1024,
  OFFERED_SIZE = 64 * 1024,  /* to one call of the `write` callback, */
  OFFERED_BUFFERS = 64,      /* in at most so many buffers */
  REPLIES_SIZE = 256 * 1024, /* reading waits while it has caused this much unsent output */
};

/* What one call of a callback gave to xuv_filter_write(). */
struct output {
  uv_write_t write;
  struct filter *filter;
  size_t size, capacity;
  ssize_t completes; /* the bytes of the filter's own write that it carries, or 0 */
  bool is_reply;     /* it came from the `read` callback */
  char bytes[];
};

struct filter {
  struct attachment on_lower, on_self;
  struct user_stream *user;
  uv_stream_t *lower; /* NULL once closed */

  char *input; /* NULL unless bytes are waiting */
  size_t input_start, input_end;
  int input_status; /* UV_EOF or the error that follows them */

  bool in_callback;
  struct output *output; /* of the callback that is running */
  struct output *unsent; /* of the last write, until the lower stream has taken it */
  int output_status;     /* the first error, after which nothing more is sent */
  size_t replies_size;
  uv_shutdown_t shutdown;
};

static struct filter *filter_of(const void *stream) {
  return user_stream_in(stream)->state;
}

static void retry_all(struct filter *filter) {
  xuv_stream_ready((xuv_stream_t *)filter->user, UV_READABLE | UV_WRITABLE);
}

/* Input */

/* A write may need input too, as during a handshake. */
static void follow_demand(struct filter *filter, bool write_waits) {
  const struct stream *stream = stream_of(&filter->user->stream);
  if (!filter->lower)
    return;
  if (!filter->input &&
      (stream_is_reading(stream) || write_waits || stream->writing == WRITE_WAITING))
    stream_resume(filter->lower);
  else
    stream_pause(filter->lower);
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  dispatch_is_own(handle->loop);
  (void)suggested;
  *buffer = uv_buf_init(memory_allocate(INPUT_SIZE), INPUT_SIZE);
}

static void on_lower_event(struct attachment *attachment, enum stream_event event, size_t size);

static void on_read(uv_stream_t *lower, ssize_t size, const uv_buf_t *buffer) {
  dispatch_is_own(lower->loop);
  struct filter *filter = (struct filter *)attachment_find(stream_of(lower), on_lower_event);
  if (size > 0) {
    filter->input = buffer->base;
    filter->input_start = 0;
    filter->input_end = (size_t)size;
  } else {
    memory_free(buffer->base);
    filter->input_status = buffer->base ? (int)size : UV_ENOMEM;
  }
  if (size == 0)
    return;
  if (size < 0)
    uv_read_stop(lower);
  filter->user->ready = UV_READABLE | UV_WRITABLE;
  user_stream_deliver(filter->user);
  follow_demand(filter, false);
}

ssize_t xuv_filter_read(xuv_stream_t *stream, const uv_buf_t *buf) {
  struct filter *filter = stream->lower ? filter_of(stream) : NULL;
  if (!filter || !filter->in_callback || !buf || buf->len == 0)
    return UV_EINVAL;
  if (!filter->input)
    return filter->input_status ? filter->input_status : UV_EAGAIN;
  size_t size = SMALLER(buf->len, filter->input_end - filter->input_start);
  memcpy(buf->base, filter->input + filter->input_start, size);
  filter->input_start += size;
  if (filter->input_start == filter->input_end) {
    memory_free(filter->input);
    filter->input = NULL;
  }
  filter->user->ready = UV_READABLE | UV_WRITABLE; /* either direction may have waited for these */
  return (ssize_t)size;
}

/* Output */

static int append(struct filter *filter, const uv_buf_t *buffer) {
  struct output *output = filter->output;
  size_t size = output ? output->size : 0;
  if (buffer->len > INT32_MAX / 2 - size)
    return UV_ENOBUFS;
  if (!output || size + buffer->len > output->capacity) {
    size_t capacity = LARGER(size * 2, size + buffer->len);
    output = memory_resize(output, 1, sizeof *output + capacity);
    if (!output)
      return UV_ENOMEM;
    output->capacity = capacity;
    filter->output = output;
  }
  memcpy(output->bytes + size, buffer->base, buffer->len);
  output->size = size + buffer->len;
  return 0;
}

int xuv_filter_write(xuv_stream_t *stream, const uv_buf_t bufs[], unsigned int nbufs) {
  struct filter *filter = stream->lower ? filter_of(stream) : NULL;
  if (!filter || !filter->in_callback)
    return UV_EINVAL;
  for (unsigned i = 0; i < nbufs && !filter->output_status; i++)
    filter->output_status = bufs[i].len > 0 ? append(filter, &bufs[i]) : 0;
  return filter->output_status;
}

static void on_written(uv_write_t *write, int status) {
  dispatch_is_own(write->handle->loop);
  struct output *output = CONTAINER_OF(write, struct output, write);
  struct filter *filter = output->filter;
  ssize_t completes = output->completes;
  filter->replies_size -= output->is_reply ? output->size : 0;
  if (output == filter->unsent)
    filter->unsent = NULL;
  if (!completes || status)
    retry_all(filter);
  if (!filter->output_status)
    filter->output_status = status;
  memory_free(output);
  if (completes)
    stream_on_written(&filter->user->stream, status ? status : completes);
}

/* Returns 0 once the lower stream has it all, RESULT_PENDING or an error. */
static int send_output(struct filter *filter, struct output *output) {
  if (filter->output_status)
    return filter->output_status;
  if (!filter->lower)
    return UV_EPIPE;
  return write_or_queue(&output->write, filter->lower, output->bytes, output->size, on_written);
}

/* Follows each callback, and sends what that has written. Returns as send_output(). */
static int end_callback(struct filter *filter, ssize_t completes, bool is_reply) {
  struct output *output = filter->output;
  filter->in_callback = false;
  filter->output = NULL;
  if (!output)
    return filter->output_status;
  output->filter = filter;
  output->completes = completes;
  output->is_reply = is_reply;
  int status = send_output(filter, output);
  if (status == RESULT_PENDING) {
    filter->replies_size += is_reply ? output->size : 0;
    if (completes)
      filter->unsent = output;
    return status;
  }
  memory_free(output);
  filter->output_status = status;
  return status;
}

/* The operations */

static void arm(uv_stream_t *stream) {
  user_stream_arm(stream);
  follow_demand(filter_of(stream), false);
}

static void disarm(uv_stream_t *stream) {
  follow_demand(filter_of(stream), false);
}

static ssize_t read_filtered(uv_stream_t *stream, const uv_buf_t *buffer) {
  struct filter *filter = filter_of(stream);
  if (filter->replies_size > REPLIES_SIZE) {
    filter->user->ready &= ~(unsigned)UV_READABLE;
    return UV_EAGAIN;
  }
  filter->in_callback = true;
  ssize_t size = user_stream_read(stream, buffer);
  (void)end_callback(filter, 0, true); /* a failure is for the next write to report */
  follow_demand(filter, false);
  if (stream_of(stream)->writing == WRITE_WAITING)
    xuv_stream_ready((xuv_stream_t *)stream, 0);
  return size;
}

/* After a `write` or `shutdown` callback, which may have taken input. */
static void resume_input(struct filter *filter, ssize_t result) {
  follow_demand(filter, result == UV_EAGAIN);
  xuv_stream_ready((xuv_stream_t *)filter->user, 0);
}

static ssize_t write_filtered(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                              uv_stream_t *send_handle) {
  struct filter *filter = filter_of(stream);
  if (filter->output_status || filter->unsent)
    return filter->output_status ? filter->output_status : UV_EAGAIN;
  uv_buf_t offered[OFFERED_BUFFERS];
  unsigned taken = 0;
  for (size_t i = 0, room = OFFERED_SIZE; i < count && taken < OFFERED_BUFFERS && room > 0; i++) {
    offered[taken] = uv_buf_init(buffers[i].base, (unsigned)SMALLER(buffers[i].len, room));
    room -= offered[taken].len;
    taken += buffers[i].len > 0;
  }
  filter->in_callback = true;
  ssize_t size = user_stream_write(stream, offered, taken, send_handle);
  int status = end_callback(filter, LARGER(size, 0), false);
  resume_input(filter, size);
  if (size < 0 && size != UV_EAGAIN && !filter->output_status)
    filter->output_status = (int)size;
  return status && (size > 0 || status != RESULT_PENDING) ? status : size;
}

static ssize_t *copied(uv_stream_t *stream) {
  return &filter_of(stream)->unsent->completes;
}

/* A write is over only when the lower stream has its output, which cannot be known beforehand. */
static ssize_t try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                         uv_stream_t *send_handle) {
  (void)send_handle;
  if (filter_of(stream)->output_status)
    return filter_of(stream)->output_status;
  return buffers_size(buffers, count) > 0 ? UV_EAGAIN : 0;
}

static void on_shut_down(uv_shutdown_t *shutdown, int status) {
  dispatch_is_own(shutdown->handle->loop);
  struct filter *filter = CONTAINER_OF(shutdown, struct filter, shutdown);
  if (filter->output_status)
    status = filter->output_status;
  stream_on_shutdown(&filter->user->stream,
                     status ? status : request_of((uv_req_t *)shutdown)->status);
}

static int shut_down(uv_stream_t *stream) {
  struct filter *filter = filter_of(stream);
  if (filter->output_status)
    return filter->output_status;
  filter->in_callback = true;
  int result = user_stream_shutdown(stream);
  int status = end_callback(filter, 0, false);
  resume_input(filter, result);
  if (status && status != RESULT_PENDING)
    return status;
  if (result < 0)
    return result;
  status =
      filter->lower ? uv_shutdown(&filter->shutdown, filter->lower, on_shut_down) : UV_ENOTCONN;
  return status ? status : RESULT_PENDING;
}

/* The lower stream's requests point here, so the filter is held until that has closed. */
static void close_filter(uv_stream_t *stream) {
  struct filter *filter = filter_of(stream);
  user_stream_close(stream);
  memory_free(filter->input);
  filter->input = NULL;
  if (!filter->lower)
    return;
  user_stream_hold(filter->user);
  if (!handle_is_closing(filter->lower))
    uv_close((uv_handle_t *)filter->lower, NULL);
}

static size_t send_backlog(uv_stream_t *stream) {
  uv_stream_t *lower = filter_of(stream)->lower;
  return lower ? lower->write_queue_size + stream_send_backlog(lower) : 0;
}

static int input_error(uv_stream_t *stream) {
  const struct filter *filter = filter_of(stream);
  if (filter->input_status || !filter->lower)
    return filter->input_status == UV_EOF ? 0 : filter->input_status;
  return stream_input_error(filter->lower);
}

/* The user may close the lower stream, as uv_tcp_close_reset() does. */
static void on_lower_event(struct attachment *attachment, enum stream_event event, size_t size) {
  struct filter *filter = (struct filter *)attachment;
  (void)size;
  if (event == STREAM_READ_CANCELLED && !filter->input_status) {
    filter->input_status = UV_ECANCELED;
    retry_all(filter);
  } else if (event == STREAM_INPUT_BROKE) {
    attachments_notify(stream_of(&filter->user->stream), event, 0);
  } else if (event == STREAM_CLOSED) {
    filter->lower = NULL;
    if (handle_is_closing(filter->user))
      user_stream_release(filter->user);
  }
}

static void free_when_closed(struct attachment *attachment, enum stream_event event, size_t size) {
  (void)size;
  if (event == STREAM_CLOSED)
    memory_free(CONTAINER_OF(attachment, struct filter, on_self));
}

int xuv_filter_init(xuv_stream_t *stream, uv_stream_t *lower, const xuv_stream_ops_t *ops) {
  static const struct stream_operations operations = {
      .arm = arm,
      .disarm = disarm,
      .read = read_filtered,
      .write = write_filtered,
      .try_write = try_write,
      .shutdown = shut_down,
      .close = close_filter,
      .copied = copied,
      .send_backlog = send_backlog,
      .input_error = input_error,
  };
  if (!stream || !lower || lower == (uv_stream_t *)stream || handle_is_closing(lower) || !ops ||
      (!ops->read && !ops->write))
    return UV_EINVAL;
  if (stream_of(lower)->reading != READ_STOPPED || handle_has(lower, HANDLE_INTERNAL))
    return UV_EBUSY;
  if (stream_is_listening(lower) || (ops->read && !uv_is_readable(lower)) ||
      (ops->write && !uv_is_writable(lower)))
    return UV_ENOTCONN;
  struct filter *filter = memory_allocate_zeroed(1, sizeof *filter);
  if (!filter)
    return UV_ENOMEM;

  xuv_stream_init(lower->loop, stream, ops);
  filter->user = user_stream_of(stream);
  filter->lower = stream->lower = lower;
  filter->user->state = filter;
  stream_of((uv_stream_t *)stream)->operations = &operations;
  attachment_add(stream_of((uv_stream_t *)stream), &filter->on_self, free_when_closed);
  attachment_add(stream_of(lower), &filter->on_lower, on_lower_event);
  handle_make_internal(lower);
  filter->input_status = uv_read_start(lower, on_alloc, on_read);
  stream_pause(lower);
  return 0;
}
