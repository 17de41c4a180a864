/* Connecting to a named pipe. That succeeds or fails at once, unless every instance is busy. */
#include "base/memory.h"
#include "pipe/state.h"

/* WaitNamedPipe() would take a thread for each client, and wakes them all for each instance. */
enum {
  LONGEST_PAUSE_MS = 32,
  LONGEST_WAIT_MS = 30000,
  LONGEST_WAIT_WHEN_CLOSED_MS = 2000,
};

/* A server may offer only one direction. */
static const struct {
  DWORD access;
  unsigned lacking;
} attempts[] = {
    {GENERIC_READ | GENERIC_WRITE, 0},
    {GENERIC_READ, STREAM_WRITABLE},
    {GENERIC_WRITE | FILE_READ_ATTRIBUTES, STREAM_READABLE},
};

/* Returns the stream flags that the connection lacks, or an error. */
static int open_client(struct winpipe *pipe) {
  WCHAR *name;
  int error = wide_from_text(pipe->name, &name);
  if (error)
    return error;
  HANDLE handle;
  DWORD reason;
  size_t tried = 0;
  do {
    handle = CreateFileW(name, attempts[tried++].access, 0, NULL, OPEN_EXISTING,
                         FILE_FLAG_OVERLAPPED, NULL);
    reason = handle == INVALID_HANDLE_VALUE ? GetLastError() : 0;
  } while (reason == ERROR_ACCESS_DENIED && tried < COUNT_OF(attempts));
  memory_free(name);
  if (reason == ERROR_SHARING_VIOLATION)
    return UV_ENOTSOCK; /* a file in use, which is not worth waiting for */
  if (reason)
    return uv_translate_sys_error((int)reason);
  if (GetFileType(handle) != FILE_TYPE_PIPE) {
    CloseHandle(handle);
    return UV_ENOTSOCK;
  }
  transport_of(pipe)->handle = handle;
  return (int)attempts[tried - 1].lacking;
}

static void forget_name(struct winpipe *pipe) {
  memory_free(pipe->name);
  pipe->name = NULL;
}

static void on_connected(struct operation *connect) {
  struct winpipe *pipe = CONTAINER_OF(connect, struct winpipe, write);
  uv_stream_t *stream = pipe_stream(pipe);
  if (handle_is_closing(pipe)) {
    pipe_release(pipe);
  } else if (stream_is_connecting(pipe)) {
    unsigned lacking = (unsigned)connect->size;
    if (connect->status) {
      lacking = STREAM_READABLE | STREAM_WRITABLE;
      forget_name(pipe);
    }
    handle_clear(pipe, lacking);
    stream_on_connected(stream, connect->status);
    pipe_resume_reading(pipe);
  }
  transport_operation_ended(stream);
}

static void report(struct winpipe *pipe, int result) {
  if (!pipe->write.pending)
    pipe_begin(pipe, &pipe->write, on_connected, ROUTE_PORT);
  operation_finish(&pipe->write, SMALLER(result, 0), (size_t)LARGER(result, 0));
}

static void on_pause_over(uv_timer_t *timer);

/* Returns 0 if on_connected() is to come. */
static int attempt(struct winpipe *pipe) {
  int result = open_client(pipe);
  if (result >= 0)
    report(pipe, result);
  if (result != UV_EBUSY)
    return SMALLER(result, 0);
  unsigned pause = SMALLER(pipe->busy_ms + 1, LONGEST_PAUSE_MS);
  pipe->busy_ms += pause;
  unsigned limit = handle_is_closing(pipe) ? LONGEST_WAIT_WHEN_CLOSED_MS : LONGEST_WAIT_MS;
  return pipe->busy_ms > limit ? UV_ETIMEDOUT : pipe_start_timer(pipe, on_pause_over, pause);
}

static void on_pause_over(uv_timer_t *timer) {
  int error = attempt(timer->data);
  if (error)
    report(timer->data, error);
}

int transport_pipe_connect(uv_pipe_t *handle, const char *name, size_t length) {
  struct winpipe *pipe = winpipe_of(handle);
  if (pipe_is_taken(pipe) || pipe->write.pending)
    return UV_EISCONN;
  pipe->name = memory_copy_text(name, length);
  pipe->busy_ms = 0;
  int error = pipe->name ? attempt(pipe) : UV_ENOMEM;
  if (error)
    forget_name(pipe);
  return error;
}

/* A server must see each client, even one that is closed at once, as it would with a backlog.
 * On a clock that is not real the timer might never fire. An open pipe uses it for a shutdown. */
bool pipe_continue_connect(struct winpipe *pipe) {
  bool is_retrying = stream_is_connecting(pipe) && !stream_has_descriptor(&pipe->stream) &&
                     pipe->timer && uv_is_active((uv_handle_t *)pipe->timer);
  return is_retrying && handle_loop(pipe)->clock == XUV_CLOCK_REAL &&
         pipe_begin(pipe, &pipe->write, on_connected, ROUTE_PORT);
}

void winpipe_abort_connect(uv_stream_t *stream) {
  pipe_release(pipe_of(stream));
}
