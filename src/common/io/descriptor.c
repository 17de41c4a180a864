/* The calls that reach the OS object behind any kind of handle. */
#include "io/descriptor.h"

#include "base/memory.h"
#include "io/attachment.h"
#include "io/poll.h"
#include "io/udp.h"

static int udp_descriptor(const struct udp *udp, uv_os_fd_t *fd) {
  uv_os_sock_t socket;
  int error = udp_socket(udp, &socket);
  if (!error)
    *fd = (uv_os_fd_t)(uintptr_t)socket;
  return error;
}

static int find_descriptor(const uv_handle_t *handle, uv_os_fd_t *fd) {
  const void *any = handle;
  switch (handle->type) {
  case UV_TCP:
  case UV_NAMED_PIPE:
  case UV_TTY: return stream_descriptor(stream_of(any), fd);
  case UV_UDP: return udp_descriptor(udp_of(any), fd);
  case UV_POLL:
    return handle_is_closing(handle) ? UV_EBADF : readiness_fd(&poll_handle_of(any)->readiness, fd);
  default: return UV_EINVAL;
  }
}

int uv_fileno(const uv_handle_t *handle, uv_os_fd_t *fd) {
  uv_os_fd_t found;
  int error = find_descriptor(handle, &found);
  if (!error)
    error = loop_check_real(handle_loop(handle));
  if (!error)
    *fd = found;
  uv_stream_t *stream = (uv_stream_t *)handle;
  if (!error && handle->type == UV_TCP && stream_of(stream)->operations->share)
    stream_of(stream)->operations->share(stream);
  return error;
}

static int buffer_size(uv_handle_t *handle, enum socket_option option, int *value) {
  if (!handle || !value)
    return UV_EINVAL;
  if (handle->type != UV_TCP && handle->type != UV_NAMED_PIPE && handle->type != UV_UDP)
    return UV_ENOTSUP;
  uv_os_fd_t fd;
  int error = find_descriptor(handle, &fd);
  if (error)
    return error;
  uv_os_sock_t socket = socket_from_fd(fd);
  return *value == 0 ? provider_of(handle)->get(socket, option, value)
                     : provider_of(handle)->set(socket, option, *value);
}

int uv_send_buffer_size(uv_handle_t *handle, int *value) {
  return buffer_size(handle, SOCKET_SEND_BUFFER, value);
}

int uv_recv_buffer_size(uv_handle_t *handle, int *value) {
  return buffer_size(handle, SOCKET_RECEIVE_BUFFER, value);
}

static void describe_socket(struct description *description, const uv_handle_t *handle,
                            uv_os_sock_t socket, const struct sockaddr *destination) {
  union socket_address address;
  if (provider_of(handle)->name(socket, false, &address.any, &(int){sizeof address}) == 0)
    description_add_address(description, "", &address);
  if (destination)
    description_add_address(description, "to ", destination);
  else if (provider_of(handle)->name(socket, true, &address.any, &(int){sizeof address}) == 0)
    description_add_address(description, "to ", &address);
}

/* `label` comes first. '@' is the usual way to write the zero that begins an abstract name. */
static void add_pipe_name(struct description *description, const char *label, const char *name,
                          size_t size) {
  description_add(description, "%s%c%.*s", label, name[0] ? name[0] : '@', (int)size - 1, name + 1);
}

/* Where a pipe is connecting to. The OS gives no name unless that succeeds. */
struct sought_pipe {
  struct attachment attachment;
  struct stream *stream;
  size_t size;
  char name[];
};

static void free_when_connect_ends(struct attachment *attachment, enum stream_event event,
                                   size_t size) {
  struct sought_pipe *sought = (struct sought_pipe *)attachment;
  (void)size;
  if (event != STREAM_CONNECT_ENDED || stream_is_connecting(sought->stream))
    return;
  attachment_remove(sought->stream, attachment);
  memory_free(sought);
}

void descriptor_note_sought_pipe(uv_pipe_t *pipe, const char *name, size_t size) {
  size = SMALLER(size, DETAIL_SIZE);
  struct sought_pipe *sought = size > 0 ? memory_allocate(sizeof *sought + size) : NULL;
  if (!sought)
    return;
  sought->stream = stream_of((uv_stream_t *)pipe);
  sought->size = size;
  memcpy(sought->name, name, size);
  attachment_add(sought->stream, &sought->attachment, free_when_connect_ends);
}

static void describe_pipe(struct description *description, const uv_pipe_t *pipe) {
  const struct sought_pipe *sought = (struct sought_pipe *)attachment_find(
      stream_of((const uv_stream_t *)pipe), free_when_connect_ends);
  if (sought) {
    add_pipe_name(description, "to ", sought->name, sought->size);
    return;
  }
  if (!stream_has_descriptor(stream_of((const uv_stream_t *)pipe)))
    return;
  char name[DETAIL_SIZE];
  size_t size = sizeof name;
  if (transport_pipe_name(pipe, false, name, &size) != 0 || size == 0) {
    size = sizeof name;
    if (transport_pipe_name(pipe, true, name, &size) != 0 || size == 0)
      return;
  }
  add_pipe_name(description, "", name, size);
}

void descriptor_describe(struct description *description, const void *handle,
                         const struct sockaddr *destination) {
  uv_handle_type type = handle_of(handle)->type;
  uv_os_fd_t fd;
  while (type == UV_STREAM && ((const xuv_stream_t *)handle)->lower) {
    handle = ((const xuv_stream_t *)handle)->lower;
    type = handle_of(handle)->type;
  }
  if (type == UV_NAMED_PIPE)
    describe_pipe(description, handle);
  if (find_descriptor(handle, &fd) != 0) {
    if (destination)
      description_add_address(description, "to ", destination);
    return;
  }
  if (type == UV_TCP || type == UV_UDP)
    describe_socket(description, handle, socket_from_fd(fd), destination);
  if (!handle_loop(handle)->simulator)
    description_add(description, "(fd %ld)", (long)(intptr_t)fd);
}
