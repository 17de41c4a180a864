/* Handles, requests and functions in words. */
#include "observe/describe.h"

#include <stdarg.h>

#include "base/memory.h"
#include "io/poll.h"
#include "io/udp.h"
#include "io/write.h"
#include "loop/timer.h"
#include "seam/symbol.h"
#include "work/fs.h"
#include "work/subjects.h"

static const char *const file_operations[] = {
    [UV_FS_OPEN] = "fs open",           [UV_FS_CLOSE] = "fs close",
    [UV_FS_READ] = "fs read",           [UV_FS_WRITE] = "fs write",
    [UV_FS_SENDFILE] = "fs sendfile",   [UV_FS_STAT] = "fs stat",
    [UV_FS_LSTAT] = "fs lstat",         [UV_FS_FSTAT] = "fs fstat",
    [UV_FS_FTRUNCATE] = "fs ftruncate", [UV_FS_UTIME] = "fs utime",
    [UV_FS_FUTIME] = "fs futime",       [UV_FS_ACCESS] = "fs access",
    [UV_FS_CHMOD] = "fs chmod",         [UV_FS_FCHMOD] = "fs fchmod",
    [UV_FS_FSYNC] = "fs fsync",         [UV_FS_FDATASYNC] = "fs fdatasync",
    [UV_FS_UNLINK] = "fs unlink",       [UV_FS_RMDIR] = "fs rmdir",
    [UV_FS_MKDIR] = "fs mkdir",         [UV_FS_MKDTEMP] = "fs mkdtemp",
    [UV_FS_RENAME] = "fs rename",       [UV_FS_SCANDIR] = "fs scandir",
    [UV_FS_LINK] = "fs link",           [UV_FS_SYMLINK] = "fs symlink",
    [UV_FS_READLINK] = "fs readlink",   [UV_FS_CHOWN] = "fs chown",
    [UV_FS_FCHOWN] = "fs fchown",       [UV_FS_REALPATH] = "fs realpath",
    [UV_FS_COPYFILE] = "fs copyfile",   [UV_FS_LCHOWN] = "fs lchown",
    [UV_FS_OPENDIR] = "fs opendir",     [UV_FS_READDIR] = "fs readdir",
    [UV_FS_CLOSEDIR] = "fs closedir",   [UV_FS_STATFS] = "fs statfs",
    [UV_FS_MKSTEMP] = "fs mkstemp",     [UV_FS_LUTIME] = "fs lutime",
};

/* Adds to the detail, after a space. */
static void say(struct description *description, const char *format, ...) {
  size_t used = strlen(description->detail);
  if (used > 0 && used < DETAIL_SIZE - 1)
    description->detail[used++] = ' ';
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(description->detail + used, DETAIL_SIZE - used, format, arguments);
  va_end(arguments);
  if (length < 0 || (size_t)length >= DETAIL_SIZE - used)
    memcpy(description->detail + DETAIL_SIZE - sizeof "...", "...", sizeof "...");
}

static void say_address(struct description *description, const char *label, const void *address) {
  const struct sockaddr_in *ipv4 = address; /* its port is where IPv6's is */
  const unsigned char *port = (const unsigned char *)&ipv4->sin_port;
  char host[64];
  if (uv_ip_name(address, host, sizeof host) == 0)
    say(description, ipv4->sin_family == AF_INET ? "%s%s:%d" : "%s[%s]:%d", label, host,
        port[0] << 8 | port[1]);
}

static bool find_end(const uv_handle_t *handle, bool remote, struct sockaddr_storage *storage) {
  struct sockaddr *address = (struct sockaddr *)storage;
  int size = sizeof *storage;
  if (handle->type == UV_TCP)
    return (remote ? uv_tcp_getpeername : uv_tcp_getsockname)((const uv_tcp_t *)handle, address,
                                                              &size) == 0;
  return (remote ? uv_udp_getpeername : uv_udp_getsockname)((const uv_udp_t *)handle, address,
                                                            &size) == 0;
}

static void say_pipe_name(struct description *description, const uv_pipe_t *pipe) {
  char name[DETAIL_SIZE];
  size_t size = sizeof name;
  if (uv_pipe_getsockname(pipe, name, &size) != 0 || size == 0) {
    size = sizeof name;
    if (uv_pipe_getpeername(pipe, name, &size) != 0 || size == 0)
      return;
  }
  if (name[0] == '\0')
    name[0] = '@'; /* the usual way to write an abstract name */
  say(description, "%.*s", (int)size, name);
}

/* Where a handle that has a descriptor leads: to `destination`, unless that is NULL. */
static void say_route(struct description *description, const uv_handle_t *handle,
                      const void *destination) {
  uv_os_fd_t fd;
  if (uv_fileno(handle, &fd) != 0)
    return;
  struct sockaddr_storage address;
  bool is_socket = handle->type == UV_TCP || handle->type == UV_UDP;
  if (is_socket && find_end(handle, false, &address))
    say_address(description, "", &address);
  if (destination || (is_socket && find_end(handle, true, &address)))
    say_address(description, "to ", destination ? destination : &address);
  if (handle->type == UV_NAMED_PIPE)
    say_pipe_name(description, (const uv_pipe_t *)handle);
  say(description, "(fd %ld)", (long)(intptr_t)fd);
}

static void say_place(struct description *description, const void *handle) {
  say_route(description, handle, NULL);
}

static int find_path(const uv_handle_t *handle, char *path, size_t *size) {
  return handle->type == UV_FS_EVENT ? uv_fs_event_getpath((uv_fs_event_t *)handle, path, size)
                                     : uv_fs_poll_getpath((uv_fs_poll_t *)handle, path, size);
}

static void say_watched_path(struct description *description, const uv_handle_t *handle) {
  char none;
  size_t size = 1;
  char *path = find_path(handle, &none, &size) == UV_ENOBUFS ? memory_allocate(size) : NULL;
  if (path && find_path(handle, path, &size) == 0)
    say(description, "%s", path);
  memory_free(path);
}

static any_function describe_stream(const struct stream *stream, struct description *description) {
  bool listens = stream_is_listening(stream);
  if (listens || stream_is_reading(stream))
    say(description, listens ? "listening on" : "reading");
  say_place(description, stream);
  return listens ? (any_function)stream->connection_cb : (any_function)stream->read_cb;
}

static any_function describe_timer(const uv_timer_t *timer, struct description *description) {
  say(description, "due in %.0f ms", (double)uv_timer_get_due_in(timer));
  if (uv_timer_get_repeat(timer) > 0)
    say(description, "and every %.0f ms", (double)uv_timer_get_repeat(timer));
  return timer_callback(timer);
}

/* Fills in the detail, and returns the callback. */
static any_function describe_active(const uv_handle_t *handle, struct description *description) {
  switch (handle->type) {
  case UV_STREAM:
  case UV_TCP:
  case UV_NAMED_PIPE:
  case UV_TTY: return describe_stream((const struct stream *)handle, description);
  case UV_TIMER: return describe_timer((const uv_timer_t *)handle, description);
  case UV_ASYNC: return async_callback((const uv_async_t *)handle);
  case UV_IDLE:
  case UV_PREPARE:
  case UV_CHECK: return hook_callback(handle);
  case UV_UDP:
    say_place(description, handle);
    return (any_function)((const struct udp *)handle)->recv_cb;
  case UV_POLL:
    say_place(description, handle);
    return (any_function)((const uv_poll_t *)handle)->poll_cb;
  case UV_SIGNAL:
    say(description, "number %d", ((const uv_signal_t *)handle)->signum);
    return (any_function)((const uv_signal_t *)handle)->signal_cb;
  case UV_PROCESS:
    say(description, "pid %d", ((const uv_process_t *)handle)->pid);
    return (any_function)((const uv_process_t *)handle)->exit_cb;
  case UV_FS_EVENT:
    say_watched_path(description, handle);
    return fs_event_callback((const uv_fs_event_t *)handle);
  case UV_FS_POLL:
    say_watched_path(description, handle);
    return fs_poll_callback((const uv_fs_poll_t *)handle);
  default: return NULL;
  }
}

void describe_handle(const uv_handle_t *handle, struct description *description) {
  description->type = uv_handle_type_name(handle->type);
  description->detail[0] = '\0';
  if (handle_is_closing(handle)) {
    say(description, "closing");
    description->callback = (any_function)handle->close_cb;
  } else {
    description->callback = describe_active(handle, description);
  }
}

static any_function describe_file_request(const uv_fs_t *req, struct description *description) {
  if ((size_t)req->fs_type < COUNT_OF(file_operations) && file_operations[req->fs_type])
    description->type = file_operations[req->fs_type];
  if (req->fs_type == UV_FS_MKDTEMP || req->fs_type == UV_FS_MKSTEMP)
    return (any_function)req->cb; /* a worker may be writing to the path */
  if (req->path)
    say(description, "%s", req->path);
  else if (fs_call_of(req)->file >= 0)
    say(description, "(fd %d)", fs_call_of(req)->file);
  if (fs_call_of(req)->new_path)
    say(description, "to %s", fs_call_of(req)->new_path);
  return (any_function)req->cb;
}

static any_function describe_connect(const uv_connect_t *req, struct description *description) {
  say_route(description, (const uv_handle_t *)req->handle, connect_destination(req));
  return (any_function)req->cb;
}

/* A write or a shutdown most often waits for a peer that does not read. */
static void say_backlog(struct description *description, const uv_stream_t *stream) {
  say_place(description, stream);
  if (stream->write_queue_size > 0)
    say(description, "with %.0f bytes unsent", (double)stream->write_queue_size);
}

static any_function describe_send(const uv_udp_send_t *req, struct description *description) {
  say_route(description, (const uv_handle_t *)req->handle, udp_send_destination(req));
  return (any_function)req->cb;
}

static any_function describe_pump(const xuv_pump_t *pump, struct description *description) {
  description->type = "pump";
  say_place(description, pump->from);
  say(description, "into");
  say_place(description, pump->to);
  return (any_function)pump->cb;
}

/* Fills in the detail, and returns the callback. */
static any_function describe_in_flight(const uv_req_t *request, struct description *description) {
  switch (request->type) {
  case UV_REQ: return describe_pump((const xuv_pump_t *)request, description);
  case UV_CONNECT: return describe_connect((const uv_connect_t *)request, description);
  case UV_WRITE:
    say_backlog(description, ((const uv_write_t *)request)->handle);
    return (any_function)((const uv_write_t *)request)->cb;
  case UV_SHUTDOWN:
    say_backlog(description, ((const uv_shutdown_t *)request)->handle);
    return (any_function)((const uv_shutdown_t *)request)->cb;
  case UV_UDP_SEND: return describe_send((const uv_udp_send_t *)request, description);
  case UV_FS: return describe_file_request((const uv_fs_t *)request, description);
  case UV_WORK: return (any_function)((const uv_work_t *)request)->work_cb;
  case UV_GETADDRINFO:
    say(description, "%s", dns_sought_name((const uv_getaddrinfo_t *)request));
    return dns_callback(request);
  case UV_GETNAMEINFO:
    say_address(description, "", dns_sought_address((const uv_getnameinfo_t *)request));
    return dns_callback(request);
  case UV_RANDOM:
    say(description, "%.0f bytes", (double)random_size((const uv_random_t *)request));
    return random_callback((const uv_random_t *)request);
  default: return NULL;
  }
}

void describe_request(const uv_req_t *request, struct description *description) {
  const char *type = uv_req_type_name(request->type);
  description->type = type ? type : "request";
  description->detail[0] = '\0';
  description->callback = describe_in_flight(request, description);
}

void describe_make_printable(char *text) {
  for (unsigned char *at = (unsigned char *)text; *at; at++) {
    if (at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0) /* terminals obey U+0080 to U+009F too */
      at[0] = at[1] = '?';
    else if (*at < ' ' || *at == 0x7F)
      *at = '?';
  }
}

const char *names_find(struct names *names, any_function function) {
  if (!function)
    return "";
  size_t home = (uintptr_t)function / 16 % NAMES_KEPT;
  size_t slot = home;
  while (names->functions[slot] && names->functions[slot] != function) {
    slot = (slot + 1) % NAMES_KEPT;
    if (slot == home)
      break; /* all are taken, so this one makes way */
  }
  if (names->functions[slot] != function) {
    names->functions[slot] = function;
    symbol_name(function, names->texts[slot], NAME_SIZE);
  }
  return names->texts[slot];
}
