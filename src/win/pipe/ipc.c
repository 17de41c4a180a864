/* IPC pipes: the bytes go in frames, and TCP sockets may go along. */
#include "base/memory.h"
#include "net/net.h"
#include "pipe/frame.h"
#include "pipe/pipe.h"
#include "pipe/state.h"

/* What a frame says of a socket. */
struct shared_socket {
  WSAPROTOCOL_INFOW protocol;
  uint32_t delayed_error; /* of a bind, which listening is to report */
};
_Static_assert(sizeof(struct shared_socket) == FRAME_SOCKET_SIZE, "it is on the wire");

/* A socket that waits for uv_accept(). */
struct pending_socket {
  struct list link;
  SOCKET socket;
  int error; /* why there is no socket */
  bool address_in_use;
};

struct channel {
  struct frame_reader frames;
  struct list pending;
  int count;
};

void winpipe_set_peer(uv_pipe_t *pipe, DWORD process_id) {
  winpipe_of(pipe)->peer = process_id;
}

/* A parent opens both ends of its child's pipe, so one of the two is whoever is not us. */
static DWORD peer_of(const struct winpipe *pipe) {
  ULONG peer = pipe->peer;
  if (!peer &&
      (!GetNamedPipeClientProcessId(pipe_handle(pipe), &peer) || peer == GetCurrentProcessId()))
    GetNamedPipeServerProcessId(pipe_handle(pipe), &peer);
  return peer;
}

size_t ipc_head_size(const uv_stream_t *send_handle) {
  return FRAME_HEADER_SIZE + (send_handle ? FRAME_SOCKET_SIZE : 0);
}

/* Each process keeps its own copy of a socket's state, from the moment it was shared. Of those that
 * got it before it listened, only the first could. One that is not bound just refuses this. */
static bool listen_finds_address_in_use(const uv_stream_t *stream, SOCKET socket) {
  return !stream_is_listening(stream) && !stream_is_connecting(stream) &&
         socket_status(listen(socket, SOMAXCONN)) == UV_EADDRINUSE;
}

/* Returns the flags for its frame, or an error. */
static int share_socket(struct winpipe *pipe, uv_stream_t *stream, struct shared_socket *shared) {
  SOCKET socket;
  int error = stream->type == UV_TCP ? tcp_socket((uv_tcp_t *)stream, &socket) : UV_ENOTSUP;
  if (error)
    return error;
  bool is_connection = socket_has_peer(socket);
  if (handle_has(stream, STREAM_ADDRESS_IN_USE) ||
      (!is_connection && listen_finds_address_in_use(stream, socket)))
    shared->delayed_error = WSAEADDRINUSE;
  error = socket_status(WSADuplicateSocketW(socket, peer_of(pipe), &shared->protocol));
  return error ? error : FRAME_SOCKET | (is_connection ? FRAME_CONNECTION : 0);
}

int ipc_write_head(struct winpipe *pipe, char *head, uv_stream_t *send_handle, size_t size) {
  int flags = 0;
  if (send_handle) {
    struct shared_socket shared = {0};
    flags = share_socket(pipe, send_handle, &shared);
    if (flags < 0)
      return flags;
    memcpy(head + FRAME_HEADER_SIZE, &shared, sizeof shared);
  }
  frame_write_header((uint8_t *)head, (unsigned)flags, (uint32_t)size);
  return 0;
}

/* The socket is in this process already, and only opening it gives a way to close it. */
static int receive_socket(struct channel *channel) {
  struct shared_socket shared;
  memcpy(&shared, channel->frames.head + FRAME_HEADER_SIZE, sizeof shared);
  struct pending_socket *entry = memory_allocate(sizeof *entry);
  if (!entry)
    return UV_ENOMEM;
  entry->error = socket_import(&shared.protocol, &entry->socket);
  entry->address_in_use = shared.delayed_error == WSAEADDRINUSE;
  list_append(&channel->pending, &entry->link);
  channel->count++;
  return 0;
}

static int read_head(struct winpipe *pipe) {
  struct frame_reader *frames = &pipe->channel->frames;
  for (;;) {
    uv_buf_t room = frame_room(frames);
    ssize_t size = room.len > 0 ? pipe_read_bytes(pipe, room.base, room.len) : 0;
    if (size < 0)
      return (int)size;
    switch (frame_advance(frames, (size_t)size)) {
    case FRAME_STEP_MORE: continue;
    case FRAME_STEP_PLAIN: return 0;
    case FRAME_STEP_SOCKET: return receive_socket(pipe->channel);
    case FRAME_STEP_INVALID: return UV_EPROTO;
    }
  }
}

/* It never goes past one frame, so a socket arrives together with the bytes it was sent with. */
ssize_t ipc_read(struct winpipe *pipe, const uv_buf_t *buffer) {
  if (!pipe->channel) {
    pipe->channel = memory_allocate_zeroed(1, sizeof *pipe->channel);
    if (!pipe->channel)
      return UV_ENOMEM;
    list_init(&pipe->channel->pending);
  }
  uint32_t *left = &pipe->channel->frames.data_left;
  int error = *left == 0 ? read_head(pipe) : 0;
  if (error || *left == 0)
    return error ? error : UV_EAGAIN;
  ssize_t size = pipe_read_bytes(pipe, buffer->base, SMALLER(buffer->len, *left));
  if (size > 0)
    *left -= (uint32_t)size;
  return size;
}

int transport_pipe_pending_count(uv_pipe_t *pipe) {
  const struct channel *channel = winpipe_of(pipe)->channel;
  return channel ? channel->count : 0;
}

uv_handle_type transport_pipe_pending_type(uv_pipe_t *pipe) {
  (void)pipe;
  return UV_TCP;
}

static bool take(struct channel *channel, struct pending_socket *taken) {
  if (!channel || channel->count == 0)
    return false;
  struct pending_socket *entry =
      CONTAINER_OF(list_take(&channel->pending), struct pending_socket, link);
  channel->count--;
  *taken = *entry;
  memory_free(entry);
  return true;
}

int ipc_accept(struct winpipe *pipe, uv_handle_t *client) {
  struct pending_socket entry;
  if (!take(pipe->channel, &entry))
    return UV_EAGAIN;
  if (entry.error)
    return entry.error;
  int error = client->type == UV_TCP
                  ? transport_open_socket((uv_stream_t *)client, entry.socket, SOCKET_FOREIGN)
                  : UV_EINVAL;
  if (error)
    socket_close(entry.socket);
  else if (entry.address_in_use)
    handle_set(client, STREAM_ADDRESS_IN_USE);
  return error;
}

void ipc_close(struct winpipe *pipe) {
  for (struct pending_socket entry; take(pipe->channel, &entry);)
    if (!entry.error)
      socket_close(entry.socket);
  memory_free(pipe->channel);
  pipe->channel = NULL;
}
