/* Connecting, listening and accepting. */
#include "base/address.h"
#include "base/memory.h"
#include "io/attachment.h"
#include "io/descriptor.h"
#include "io/provider.h"
#include "io/udp.h"

/* The destination is kept for diagnostics, since the OS names no peer until the peer has answered.
 * Its start lies over the request's queue links, which a connect does not use, and the rest in its
 * room. Only where a word has 32 bits is that too small for IPv6, whose rest is then allocated. */
enum {
  PART_SIZE = 2 * sizeof(void *)
};

_Static_assert(sizeof(struct mail) >= PART_SIZE, "a request's links have two words");

static void *destination_start(const uv_connect_t *req) {
  return &request_of((uv_req_t *)req)->mail;
}

/* Fills in the start, and gives the size of the rest. */
static size_t begin_destination(const uv_connect_t *req, union socket_address *address) {
  memcpy(address, destination_start(req), PART_SIZE);
  return LARGER(address_size(&address->any), PART_SIZE) - PART_SIZE;
}

static void *destination_rest(const uv_connect_t *req, size_t size) {
  void **room = REQUEST_ROOM(req, handle);
  return size > PART_SIZE ? *room : (void *)room;
}

static void keep_destination(uv_connect_t *req, const struct sockaddr *destination) {
  union socket_address address = {0};
  if (destination)
    memcpy(&address, destination, address_size(destination));
  memcpy(destination_start(req), &address, PART_SIZE);
  size_t size = begin_destination(req, &address);
  if (size > PART_SIZE)
    *(void **)REQUEST_ROOM(req, handle) = memory_allocate(size);
  if (destination_rest(req, size))
    memcpy(destination_rest(req, size), (char *)&address + PART_SIZE, size);
}

static void forget_destination(const uv_connect_t *req) {
  union socket_address address;
  size_t size = begin_destination(req, &address);
  if (size > PART_SIZE)
    memory_free(destination_rest(req, size));
}

void connect_start(struct stream *stream, uv_connect_t *req, uv_connect_cb cb, int status,
                   const struct sockaddr *destination) {
  keep_destination(req, destination);
  handle_loop(stream)->describers[UV_CONNECT] = connect_describe;
  request_start(handle_loop(stream), req, UV_CONNECT);
  request_of((uv_req_t *)req)->status = status ? status : RESULT_PENDING;
  req->cb = cb;
  req->handle = stream_public(stream);
  stream->connect = req;
  stream->role = ROLE_CONNECTING;
  stream_schedule(stream);
}

void connect_set_destination(struct stream *stream, const struct sockaddr *destination) {
  forget_destination(stream->connect);
  keep_destination(stream->connect, destination);
}

static const struct sockaddr *destination_of(const uv_connect_t *req,
                                             union socket_address *address) {
  const struct stream *stream = stream_of(req->handle);
  if (!stream_is_connecting(stream) || stream->connect != req)
    return NULL;
  size_t size = begin_destination(req, address);
  if (address_size(&address->any) == 0 || !destination_rest(req, size))
    return NULL;
  memcpy((char *)address + PART_SIZE, destination_rest(req, size), size);
  return &address->any;
}

void connect_describe(const uv_req_t *any, struct description *description) {
  const uv_connect_t *req = (const uv_connect_t *)any;
  union socket_address address;
  bool has_peer = request_of(any)->status == 0;
  descriptor_describe(description, req->handle, has_peer ? NULL : destination_of(req, &address));
  description->callback = (any_function)req->cb;
}

/* The first result stands. */
static void settle(struct stream *stream, int status) {
  struct request *request = request_of((uv_req_t *)stream->connect);
  if (request->status == RESULT_PENDING)
    request->status = status;
}

void stream_on_connected(uv_stream_t *handle, int status) {
  settle(stream_of(handle), status);
  stream_advance(stream_of(handle));
}

void connect_abort(struct stream *stream, int status) {
  settle(stream, status);
  uv_read_stop(stream_public(stream));
  handle_clear(stream, STREAM_READABLE | STREAM_WRITABLE);
  if (stream->writing == WRITE_WAITING) /* for the socket that is about to go */
    stream->writing = WRITE_READY;
  attachments_notify(stream, STREAM_CONNECT_ENDED, 0);
  provider_of(stream)->abort_connect(stream_public(stream));
  stream_schedule(stream);
}

int connect_finish(struct stream *stream) {
  struct loop *loop = handle_loop(stream);
  uv_connect_t *req = stream->connect;
  int status = request_of((uv_req_t *)req)->status;
  if (UNLIKELY(loop->observer) && req->cb)
    loop->observer_hooks->connect_ending(loop, req);
  stream->connect = NULL;
  stream->role = status ? ROLE_UNCONNECTED : ROLE_OPEN;
  handle_clear(stream, STREAM_ADDRESS_IN_USE);
  attachments_notify(stream, STREAM_CONNECT_ENDED, 0);
  forget_destination(req);
  request_finish(loop, req);
  if (req->cb)
    DISPATCH(loop, "connect", req->cb, req, status);
  return status;
}

int uv_listen(uv_stream_t *handle, int backlog, uv_connection_cb cb) {
  struct stream *stream = stream_of(handle);
  if (handle_is_closing(stream) || stream_is_connecting(stream))
    return UV_EINVAL;
  int error = UV_EINVAL;
  if (handle->type == UV_TCP)
    error = tcp_prepare_listen((uv_tcp_t *)handle);
  else if (handle->type == UV_NAMED_PIPE && !stream_is_ipc(handle))
    error = 0;
  if (!error)
    error = provider_of(stream)->listen(handle, backlog);
  if (error)
    return error;
  if (stream->reading != READ_STOPPED) /* the descriptor is now watched for clients */
    attachments_notify(stream, STREAM_READ_CANCELLED, 0);
  stream->reading = READ_STOPPED;
  stream->connection_cb = cb;
  stream->role = ROLE_LISTENING;
  handle_start(stream);
  return 0;
}

void stream_on_connection(uv_stream_t *handle) {
  if (stream_of(handle)->connection_cb)
    DISPATCH(handle_loop(handle), "connection", stream_of(handle)->connection_cb, handle, 0);
}

int uv_accept(uv_stream_t *server, uv_stream_t *client) {
  bool can_receive = client->type == UV_TCP || client->type == UV_NAMED_PIPE ||
                     (client->type == UV_UDP && stream_is_ipc(server));
  if (!can_receive || server->type == UV_STREAM || handle_is_closing(client) ||
      client->loop != server->loop || provider_of(client)->create != provider_of(server)->create)
    return UV_EINVAL;
  if (client->type == UV_TCP && stream_awaits_socket(client))
    return UV_EBUSY;
  int error = provider_of(server)->accept(server, (uv_handle_t *)client);
  if (error)
    return error;
  if (client->type == UV_UDP) {
    udp_accepted((uv_udp_t *)client);
    return 0;
  }
  stream_open(client, UV_READABLE | UV_WRITABLE);
  if (client->type == UV_TCP)
    (void)tcp_apply_options((uv_tcp_t *)client); /* if the peer has gone, a read reports it */
  return 0;
}
