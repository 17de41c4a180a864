/* A bound pipe. Each client takes an instance of it, so a listener keeps a few waiting. */
#include "accept_queue.h"
#include "base/memory.h"
#include "pipe/state.h"

#include <aclapi.h>

enum {
  MOST_INSTANCES = 4096
};

/* With a handle it is awaiting a client or, once that has completed, in the queue. */
struct instance {
  struct operation connect;
  struct pipe_server *server;
  HANDLE handle;
  bool is_attached; /* to the port */
  bool must_retry;  /* the wait failed for lack of memory, and a client may have come since */
  struct list link;
};

/* It lasts until the pipe has closed and its operations are over. */
struct pipe_server {
  struct winpipe *pipe;
  WCHAR *name;
  struct accept_queue queue;
  unsigned operations;
  int count;
  struct instance instances[];
};

static HANDLE create_instance(const WCHAR *name, DWORD flags) {
  return CreateNamedPipeW(name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | WRITE_DAC | flags,
                          PIPE_TYPE_BYTE | PIPE_READMODE_BYTE | PIPE_WAIT, PIPE_UNLIMITED_INSTANCES,
                          PIPE_BUFFER_SIZE, PIPE_BUFFER_SIZE, 0, NULL);
}

static void free_server(struct pipe_server *server) {
  memory_free(server->name);
  memory_free(server);
}

void transport_pipe_instances(uv_pipe_t *handle, int count) {
  winpipe_of(handle)->instances = LARGER(1, SMALLER(count, MOST_INSTANCES));
}

static int claim_name(struct pipe_server *server, const char *name) {
  int error = wide_from_text(name, &server->name);
  if (error)
    return error;
  server->instances[0].handle = create_instance(server->name, FILE_FLAG_FIRST_PIPE_INSTANCE);
  error = server->instances[0].handle == INVALID_HANDLE_VALUE ? win_last_error() : 0;
  if (error == UV_EPERM || error == UV_EBUSY)
    return UV_EADDRINUSE;
  return error == UV_ENOENT ? UV_EACCES : error; /* it is not under \\.\pipe */
}

int transport_pipe_bind(uv_pipe_t *handle, const char *name, size_t length) {
  struct winpipe *pipe = winpipe_of(handle);
  if (pipe_is_taken(pipe))
    return UV_EINVAL;
  struct pipe_server *server =
      memory_allocate_zeroed(1, sizeof *server + (size_t)pipe->instances * sizeof(struct instance));
  if (!server)
    return UV_ENOMEM;
  server->pipe = pipe;
  server->count = pipe->instances;
  accept_queue_init(&server->queue, pipe_stream(pipe));
  for (int i = 0; i < server->count; i++)
    server->instances[i] = (struct instance){.server = server, .handle = INVALID_HANDLE_VALUE};
  char *copy = memory_copy_text(name, length);
  int error = copy ? claim_name(server, copy) : UV_ENOMEM;
  if (error) {
    memory_free(copy);
    free_server(server);
    return error;
  }
  pipe->name = copy;
  transport_of(pipe)->state = server;
  transport_of(pipe)->handle = server->instances[0].handle;
  return 0;
}

static void on_retry(uv_timer_t *timer);
static void on_connected(struct operation *connect);

/* Any instance stands for the pipe in uv_fileno() and uv_pipe_chmod(). */
static void update_descriptor(struct pipe_server *server) {
  HANDLE *shown = &transport_of(server->pipe)->handle;
  *shown = INVALID_HANDLE_VALUE;
  for (int i = 0; i < server->count && *shown == INVALID_HANDLE_VALUE; i++)
    *shown = server->instances[i].handle;
}

/* A client that came before this call counts, even if it has gone again: it may have written. */
static void await_client(struct instance *instance) {
  struct winpipe *pipe = instance->server->pipe;
  struct operation *connect = &instance->connect;
  int error =
      instance->is_attached ? 0 : poller_attach(&handle_loop(pipe)->poller, instance->handle);
  instance->is_attached = !error;
  instance->must_retry = false;
  instance->server->operations++;
  pipe_begin(pipe, connect, on_connected, ROUTE_PORT);
  BOOL succeeded = !error && ConnectNamedPipe(instance->handle, &connect->overlapped);
  if (error ||
      (!succeeded && (GetLastError() == ERROR_PIPE_CONNECTED || GetLastError() == ERROR_NO_DATA)))
    operation_finish(connect, error, 0);
  else
    operation_issued(connect, succeeded);
}

static void fill(struct instance *instance) {
  instance->is_attached = false;
  instance->handle = create_instance(instance->server->name, 0);
  if (instance->handle == INVALID_HANDLE_VALUE)
    accept_queue_retry_later(&instance->server->queue, win_last_error(), on_retry);
  else
    await_client(instance);
  update_descriptor(instance->server);
}

static void fill_all(struct pipe_server *server) {
  for (int i = 0; i < server->count; i++) {
    if (server->instances[i].handle == INVALID_HANDLE_VALUE)
      fill(&server->instances[i]);
    else if (server->instances[i].must_retry)
      await_client(&server->instances[i]);
  }
}

static void on_retry(uv_timer_t *timer) {
  fill_all(CONTAINER_OF(timer, struct pipe_server, queue.retry));
}

static void recover(struct instance *instance, int error) {
  if (error == UV_ENOMEM) {
    instance->must_retry = true;
  } else {
    CloseHandle(instance->handle);
    instance->handle = INVALID_HANDLE_VALUE;
    update_descriptor(instance->server);
  }
  accept_queue_retry_later(&instance->server->queue, error, on_retry);
}

static void on_connected(struct operation *connect) {
  struct instance *instance = CONTAINER_OF(connect, struct instance, connect);
  struct pipe_server *server = instance->server;
  uv_stream_t *stream = pipe_stream(server->pipe);
  if (!handle_is_closing(stream)) {
    if (connect->status)
      recover(instance, connect->status);
    else
      accept_queue_add(&server->queue, &instance->link);
  }
  if (--server->operations == 0 && handle_is_closing(stream))
    free_server(server);
  transport_operation_ended(stream);
}

int winpipe_listen(uv_stream_t *stream, int backlog) {
  (void)backlog;
  struct pipe_server *server = pipe_server_of(pipe_of(stream));
  if (!server)
    return UV_EINVAL;
  if (stream_is_listening(stream))
    return 0;
  await_client(&server->instances[0]);
  fill_all(server);
  return 0;
}

int pipe_server_accept(struct winpipe *pipe, struct winpipe *client) {
  struct list *link = accept_queue_take(&pipe_server_of(pipe)->queue);
  if (!link)
    return UV_EAGAIN;
  struct instance *instance = CONTAINER_OF(link, struct instance, link);
  HANDLE connection = instance->handle;
  fill(instance);
  if (pipe_is_taken(client)) {
    CloseHandle(connection);
    return UV_EBUSY;
  }
  transport_of(client)->handle = connection;
  client->route = ROUTE_PORT;
  return 0;
}

void pipe_server_close(struct winpipe *pipe) {
  struct pipe_server *server = pipe_server_of(pipe);
  accept_queue_stop(&server->queue);
  for (int i = 0; i < server->count; i++) {
    struct instance *instance = &server->instances[i];
    if (instance->handle != INVALID_HANDLE_VALUE) {
      operation_cancel(&instance->connect, instance->handle);
      CloseHandle(instance->handle);
    }
  }
  transport_of(pipe)->state = NULL;
  transport_of(pipe)->handle = INVALID_HANDLE_VALUE;
  if (server->operations == 0)
    free_server(server);
}

/* All the instances of a pipe have one security descriptor. */
int transport_pipe_chmod(uv_pipe_t *handle, int flags) {
  struct winpipe *pipe = winpipe_of(handle);
  if (!pipe_server_of(pipe))
    return UV_EBADF;
  SID everyone = {SID_REVISION, 1, {SECURITY_WORLD_SID_AUTHORITY}, {SECURITY_WORLD_RID}};
  EXPLICIT_ACCESS_W grant = {
      .grfAccessPermissions =
          (flags & UV_READABLE ? FILE_GENERIC_READ | FILE_WRITE_ATTRIBUTES : 0) |
          (flags & UV_WRITABLE ? FILE_GENERIC_WRITE | FILE_READ_ATTRIBUTES : 0),
      .grfAccessMode = GRANT_ACCESS};
  BuildTrusteeWithSidW(&grant.Trustee, &everyone);

  PSECURITY_DESCRIPTOR descriptor = NULL;
  ACL *before = NULL, *after = NULL;
  DWORD error = GetSecurityInfo(pipe_handle(pipe), SE_KERNEL_OBJECT, DACL_SECURITY_INFORMATION,
                                NULL, NULL, &before, NULL, &descriptor);
  if (!error && before) /* having no list allows everything already */
    error = SetEntriesInAclW(1, &grant, before, &after);
  if (!error && after)
    error = SetSecurityInfo(pipe_handle(pipe), SE_KERNEL_OBJECT, DACL_SECURITY_INFORMATION, NULL,
                            NULL, after, NULL);
  LocalFree(after);
  LocalFree(descriptor);
  return uv_translate_sys_error((int)error);
}
