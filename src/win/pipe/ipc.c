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
struct arrival {
  struct list link;
  SOCKET socket;
  int error; /* why there is no socket */
  bool address_in_use;
};

struct channel {
  struct frame_reader frames;
  struct list arrivals;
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

int ipc_write_head(struct winpipe *pipe, char *head, uv_stream_t *send_handle, size_t size) {
  unsigned flags = 0;
  if (send_handle) {
    SOCKET socket;
    struct shared_socket shared = {
        .delayed_error = handle_has(send_handle, STREAM_ADDRESS_IN_USE) ? WSAEADDRINUSE : 0};
    int error =
        send_handle->type == UV_TCP ? tcp_socket((uv_tcp_t *)send_handle, &socket) : UV_ENOTSUP;
    if (!error)
      error = socket_status(WSADuplicateSocketW(socket, peer_of(pipe), &shared.protocol));
    if (error)
      return error;
    memcpy(head + FRAME_HEADER_SIZE, &shared, sizeof shared);
    flags = FRAME_SOCKET | (socket_has_peer(socket) ? FRAME_CONNECTION : 0);
  }
  frame_write_header((uint8_t *)head, flags, (uint32_t)size);
  return 0;
}

/* The socket is in this process already, and only opening it gives a way to close it. */
static int receive_socket(struct channel *channel) {
  struct shared_socket shared;
  memcpy(&shared, channel->frames.head + FRAME_HEADER_SIZE, sizeof shared);
  struct arrival *arrival = memory_allocate(sizeof *arrival);
  if (!arrival)
    return UV_ENOMEM;
  arrival->error = socket_import(&shared.protocol, &arrival->socket);
  arrival->address_in_use = shared.delayed_error == WSAEADDRINUSE;
  list_append(&channel->arrivals, &arrival->link);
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
    list_init(&pipe->channel->arrivals);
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

static bool take(struct channel *channel, struct arrival *taken) {
  if (!channel || channel->count == 0)
    return false;
  struct arrival *arrival = CONTAINER_OF(list_take(&channel->arrivals), struct arrival, link);
  channel->count--;
  *taken = *arrival;
  memory_free(arrival);
  return true;
}

int ipc_accept(struct winpipe *pipe, uv_handle_t *client) {
  struct arrival arrival;
  if (!take(pipe->channel, &arrival))
    return UV_EAGAIN;
  if (arrival.error)
    return arrival.error;
  int error = client->type == UV_TCP
                  ? transport_open_socket((uv_stream_t *)client, arrival.socket, SOCKET_FOREIGN)
                  : UV_EINVAL;
  if (error)
    socket_close(arrival.socket);
  else if (arrival.address_in_use)
    handle_set(client, STREAM_ADDRESS_IN_USE);
  return error;
}

void ipc_close(struct winpipe *pipe) {
  for (struct arrival arrival; take(pipe->channel, &arrival);)
    if (!arrival.error)
      socket_close(arrival.socket);
  memory_free(pipe->channel);
  pipe->channel = NULL;
}
