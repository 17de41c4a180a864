/* Opening a pipe on a descriptor, its name and its peer, and closing it. */
#include "base/text.h"
#include "fs/file.h"
#include "loop/timer.h"
#include "pipe/state.h"

enum {
  DEFAULT_INSTANCES = 4,
  LONGEST_NAME = 32767,
};

bool pipe_is_taken(const struct winpipe *pipe) {
  return stream_has_descriptor(&pipe->stream) || pipe_server_of(pipe) ||
         pipe->ending != ENDING_NONE || handle_is_closing(pipe) || stream_is_connecting(pipe);
}

bool pipe_begin(struct winpipe *pipe, struct operation *operation, operation_cb complete,
                enum route route) {
  transport_operation_began(pipe_stream(pipe));
  return operation_begin(handle_loop(pipe), operation, complete, route);
}

int pipe_start_timer(struct winpipe *pipe, uv_timer_cb cb, uint64_t ms) {
  if (!pipe->timer) {
    pipe->timer = memory_allocate(sizeof *pipe->timer);
    if (!pipe->timer)
      return UV_ENOMEM;
    timer_init_internal(pipe_stream(pipe)->loop, pipe->timer);
    pipe->timer->data = pipe;
  }
  return uv_timer_start(pipe->timer, cb, ms, 0);
}

int pipe_prepare_call(struct winpipe *pipe, OVERLAPPED *overlapped) {
  if (!pipe->event)
    pipe->event = CreateEventW(NULL, TRUE, FALSE, NULL);
  *overlapped = overlapped_for_event(pipe->event);
  return pipe->event ? 0 : win_last_error();
}

/* In PIPE_NOWAIT mode nothing would wait for data or for room, and the loop would spin. */
static int make_waiting(HANDLE handle) {
  DWORD mode;
  if (!GetNamedPipeHandleStateW(handle, &mode, NULL, NULL, NULL, NULL, 0))
    return win_last_error() == UV_ENOMEM ? UV_ENOMEM : 0; /* it may lack the right to ask */
  if (!(mode & PIPE_NOWAIT))
    return 0;
  mode &= ~(DWORD)PIPE_NOWAIT;
  return SetNamedPipeHandleState(handle, &mode, NULL, NULL) ? 0 : win_last_error();
}

int transport_pipe_open(uv_pipe_t *handle, uv_file file) {
  struct winpipe *pipe = winpipe_of(handle);
  if (pipe_is_taken(pipe))
    return UV_EBUSY;
  HANDLE end;
  ULONG access, mode;
  int error = file_handle(file, &end);
  if (!error && GetFileType(end) != FILE_TYPE_PIPE)
    error = UV_ENOTSOCK;
  if (!error)
    error = file_query(end, PROPERTY_ACCESS, &access);
  if (!error)
    error = file_query(end, PROPERTY_MODE, &mode);
  if (!error)
    error = make_waiting(end);
  /* The program may close or redirect a standard descriptor, and its handle would go with it. */
  if (!error && file_is_standard(file))
    error = file_duplicate(end, false, &end);
  if (error)
    return error;
  transport_of(pipe)->handle = end;
  pipe->file = file;
  pipe->synchronous = mode & (FILE_SYNCHRONOUS_IO_ALERT | FILE_SYNCHRONOUS_IO_NONALERT);

  /* Other processes share the standard pipes, and our port would get their completions. */
  pipe->route = file_is_standard(file) ? ROUTE_EVENT : ROUTE_UNKNOWN;
  return (access & FILE_READ_DATA ? UV_READABLE : 0) | (access & FILE_WRITE_DATA ? UV_WRITABLE : 0);
}

int winpipe_accept(uv_stream_t *server, uv_handle_t *client) {
  struct winpipe *pipe = pipe_of(server);
  if (!pipe_server_of(pipe))
    return ipc_accept(pipe, client);
  if (client->type != UV_NAMED_PIPE)
    return UV_EINVAL;
  return pipe_server_accept(pipe, winpipe_of((uv_pipe_t *)client));
}

bool transport_pipe_name_fits(const char *name, size_t length, bool directly) {
  (void)directly;
  return length > 0 && length <= LONGEST_NAME && !memchr(name, 0, length);
}

/* CreatePipe() makes up a name on some systems, and so does uv_pipe(). */
static bool is_anonymous(const FILE_NAME_INFO *name) {
  static const WCHAR *const prefixes[] = {L"\\Win32Pipes.", L"\\Win32.Pipes.", (L"\\" PAIR_PREFIX)};
  size_t length = name->FileNameLength / sizeof(WCHAR);
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (length >= wcslen(prefixes[i]) &&
        wcsncmp(name->FileName, prefixes[i], wcslen(prefixes[i])) == 0)
      return true;
  return length == 0;
}

/* Windows tells only what follows \\.\pipe. */
static int ask_name(struct winpipe *pipe, char *buffer, size_t *size) {
  static const WCHAR prefix[] = L"\\\\.\\pipe";
  union {
    FILE_NAME_INFO info;
    WCHAR room[2 * MAX_PATH];
  } answer;
  WCHAR name[COUNT_OF(prefix) + COUNT_OF(answer.room)];
  if (!GetFileInformationByHandleEx(pipe_handle(pipe), FileNameInfo, &answer, sizeof answer) ||
      is_anonymous(&answer.info))
    return text_copy_out("", 0, buffer, size);
  size_t start = COUNT_OF(prefix) - 1;
  memcpy(name, prefix, sizeof prefix);
  memcpy(name + start, (char *)&answer + offsetof(FILE_NAME_INFO, FileName),
         answer.info.FileNameLength);
  return wide_reply(name, (ssize_t)(start + answer.info.FileNameLength / sizeof(WCHAR)), buffer,
                    size);
}

/* A synchronous pipe takes one call at a time. A read can give way, but a write cannot. */
static int prepare_query(struct winpipe *pipe) {
  if (pipe->synchronous && pipe->write.pending)
    return UV_EBUSY;
  helper_interrupt(pipe->reader);
  return 0;
}

static bool is_server_end(const struct winpipe *pipe) {
  DWORD flags = PIPE_SERVER_END; /* which alone may lack the right to ask */
  GetNamedPipeInfo(pipe_handle(pipe), &flags, NULL, NULL, NULL);
  return flags & PIPE_SERVER_END;
}

/* As with a Unix socket, the name belongs to the server's end, and the client's has none. */
int transport_pipe_name(const uv_pipe_t *handle, bool peer, char *buffer, size_t *size) {
  struct winpipe *pipe = winpipe_of(handle);
  if (pipe_server_of(pipe))
    return peer ? UV_ENOTCONN : text_copy_out_if_any(pipe->name, buffer, size);
  if (!stream_has_descriptor(&pipe->stream))
    return UV_EBADF;
  if (pipe->name)
    return text_copy_out_if_any(peer ? pipe->name : "", buffer, size);
  int error = prepare_query(pipe);
  if (error)
    return error;
  return peer == is_server_end(pipe) ? text_copy_out("", 0, buffer, size)
                                     : ask_name(pipe, buffer, size);
}

int transport_pipe_credentials(const uv_pipe_t *handle, xuv_credentials_t *peer) {
  struct winpipe *pipe = winpipe_of(handle);
  int error = pipe_server_of(pipe) ? UV_ENOTCONN : prepare_query(pipe);
  if (error)
    return error;
  if (GetFileType(pipe_handle(pipe)) != FILE_TYPE_PIPE)
    return UV_ENOTSOCK;
  ULONG process;
  if (!(is_server_end(pipe) ? GetNamedPipeClientProcessId(pipe_handle(pipe), &process)
                            : GetNamedPipeServerProcessId(pipe_handle(pipe), &process)))
    return win_last_error();
  peer->pid = process;
  return 0;
}

void pipe_disconnect(struct winpipe *pipe) {
  HANDLE handle = pipe_handle(pipe);
  if (pipe->timer)
    uv_timer_stop(pipe->timer);
  if (handle == INVALID_HANDLE_VALUE)
    return;
  helper_stop(&pipe->reader);
  helper_stop(&pipe->writer);
  if (!pipe->synchronous) {
    operation_cancel(&pipe->read, handle);
    operation_cancel(&pipe->write, handle);
  }
  if (pipe->file < 0 || file_is_standard(pipe->file))
    CloseHandle(handle);
  else
    os_fs_close(pipe->file);
  transport_of(pipe)->handle = INVALID_HANDLE_VALUE;
}

void pipe_release(struct winpipe *pipe) {
  if (pipe_server_of(pipe))
    pipe_server_close(pipe);
  pipe_disconnect(pipe);
  ipc_close(pipe);
  if (pipe->event)
    CloseHandle(pipe->event);
  memory_free(pipe->timer);
  memory_free(pipe->name);
  pipe->event = NULL;
  pipe->timer = NULL;
  pipe->name = NULL;
}

static void close_stream(uv_stream_t *stream) {
  if (!pipe_continue_connect(pipe_of(stream)))
    pipe_release(pipe_of(stream));
  transport_closed(stream);
}

/* Writes look at STREAM_BLOCKING_WRITES themselves. */
static int set_blocking(uv_stream_t *stream, bool blocking) {
  (void)stream;
  (void)blocking;
  return 0;
}

void winpipe_init(uv_stream_t *stream) {
  static const struct stream_operations operations = {
      .arm = winpipe_read_arm,
      .disarm = winpipe_read_disarm,
      .read = winpipe_read,
      .write = winpipe_write,
      .try_write = winpipe_try_write,
      .shutdown = winpipe_shutdown,
      .close = close_stream,
      .descriptor = transport_descriptor,
      .interrupt = winpipe_interrupt,
      .set_blocking = set_blocking,
  };
  struct winpipe *pipe = pipe_of(stream);
  memset(&pipe->read, 0, sizeof *pipe - offsetof(struct winpipe, read));
  pipe->stream.operations = &operations;
  pipe->file = -1;
  pipe->instances = DEFAULT_INSTANCES;
}
