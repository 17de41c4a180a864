/* TCP streams. An overlapped read of no bytes waits for data, so an idle connection pins no buffer.
 * Sends never wait, and a poll waits for room: Windows resets a connection on which an overlapped
 * send is cancelled, as closing would have to. */
#include "base/address.h"
#include "base/memory.h"
#include "net/net.h"

#include <mstcpip.h>

enum {
  /* A send with any room at all takes all that it is given, and copies it into the kernel. */
  LARGEST_SEND = 256 * 1024,
  MOST_BUFFERS = 1024,                 /* the kernel pins each one, and Wine takes no more */
  FIRST_BUILD_WITHOUT_RETRIES = 16299, /* earlier ones would take "none" for a count */
};

int transport_open_socket(uv_stream_t *stream, uv_os_sock_t socket, enum socket_origin origin) {
  if (tcp_socket_of(stream))
    return UV_EBUSY;
  int error = origin == SOCKET_FOREIGN ? socket_set_nonblocking(socket) : 0;
  if (error)
    return error;
  struct tcp_socket *tcp = memory_allocate_zeroed(1, sizeof *tcp);
  if (!tcp)
    return UV_ENOMEM;
  tcp->stream = stream;
  tcp->socket = socket;
  transport_of(stream)->state = tcp;
  transport_of(stream)->handle = (HANDLE)socket;
  return 0;
}

static void detach(uv_stream_t *stream) {
  transport_of(stream)->state = NULL;
  transport_of(stream)->handle = INVALID_HANDLE_VALUE;
}

void transport_move(uv_stream_t *from, uv_stream_t *to) {
  struct tcp_socket *tcp = tcp_socket_of(from);
  detach(from);
  tcp->stream = to;
  transport_of(to)->state = tcp;
  transport_of(to)->handle = (HANDLE)tcp->socket;

  /* This runs inside the completion of the connect, which has yet to end. */
  transport_of(from)->operations -= tcp->operations;
  transport_of(to)->operations += tcp->operations;
}

bool tcp_operation_begin(struct tcp_socket *tcp, struct operation *operation,
                         operation_cb complete) {
  struct loop *loop = handle_loop(tcp->stream);
  tcp->operations++;
  transport_operation_began(tcp->stream);
  return operation_begin(loop, operation, complete,
                         io_route(loop, (HANDLE)tcp->socket, &tcp->route));
}

/* The driver's status, read as a file's would be, can be quite another error: a firewall's refusal
 * would be UV_EPERM, and a bad address UV_UNKNOWN. */
int tcp_operation_status(const struct tcp_socket *tcp, struct operation *operation) {
  DWORD size, flags;
  if (NT_SUCCESS((NTSTATUS)operation->overlapped.Internal) || !tcp_socket_is_open(tcp) ||
      WSAGetOverlappedResult(tcp->socket, &operation->overlapped, &size, FALSE, &flags))
    return operation->status;
  return win_last_error();
}

static void free_if_done(struct tcp_socket *tcp) {
  if (tcp_socket_is_open(tcp) || tcp->operations > 0)
    return;
  if (tcp->listener)
    listener_free(tcp->listener);
  memory_free(tcp->room);
  memory_free(tcp);
}

void tcp_operation_end(struct tcp_socket *tcp) {
  tcp->operations--;
  transport_operation_ended(tcp->stream);
  free_if_done(tcp);
}

/* Closing would not cancel the operations of a socket that another process shares. */
void wintcp_close_socket(uv_stream_t *stream) {
  struct tcp_socket *tcp = tcp_socket_of(stream);
  if (!tcp)
    return;
  operation_cancel(&tcp->read, (HANDLE)tcp->socket);
  operation_cancel(&tcp->write, (HANDLE)tcp->socket);
  if (tcp->room)
    operation_cancel(&tcp->room->operation, handle_loop(stream)->io.afd);
  if (tcp->listener)
    listener_stop(tcp);
  socket_close(tcp->socket);
  tcp->socket = INVALID_SOCKET;
  detach(stream);
  free_if_done(tcp);
}

/* Windows has two names for a connection that is gone, where other systems have one. */
static ssize_t usual_error(ssize_t error) {
  return error == UV_ECONNABORTED ? UV_ECONNRESET : error;
}

static void arm(uv_stream_t *stream);

static void on_readable(struct operation *read) {
  struct tcp_socket *tcp = CONTAINER_OF(read, struct tcp_socket, read);
  /* The stream may not be reading, and a later wait need not fail again. */
  if (read->status && read->status != UV_ECANCELED)
    tcp->read_error = tcp_operation_status(tcp, read);
  if (tcp_socket_is_open(tcp))
    stream_on_readable(tcp->stream);
  if (tcp_socket_is_open(tcp) && stream_is_reading(tcp->stream))
    arm(tcp->stream);
  tcp_operation_end(tcp);
}

static void arm(uv_stream_t *stream) {
  struct tcp_socket *tcp = tcp_socket_of(stream);
  if (!tcp || tcp->read.pending || stream_is_connecting(stream))
    return;
  WSABUF nothing = {0, ""};
  DWORD flags = 0;
  if (tcp_operation_begin(tcp, &tcp->read, on_readable))
    operation_issued(&tcp->read,
                     !WSARecv(tcp->socket, &nothing, 1, NULL, &flags, &tcp->read.overlapped, NULL));
}

/* The read takes no bytes, so it can be left to complete and be ignored. */
static void disarm(uv_stream_t *stream) {
  (void)stream;
}

static ssize_t read_bytes(uv_stream_t *stream, const uv_buf_t *buffer) {
  struct tcp_socket *tcp = tcp_socket_of(stream);
  int size = recv(tcp->socket, buffer->base, (int)SMALLER(buffer->len, MAXLONG), 0);
  if (size > 0)
    return size;
  int error = size == 0 ? UV_EOF : win_last_error();
  return usual_error(tcp->read_error ? tcp->read_error : error);
}

/* As many of the buffers as fit in `limit` bytes; `first` serves if one alone is too large. */
static WSABUF *trim(const uv_buf_t *buffers, unsigned *count, ULONG limit, WSABUF *first) {
  *first = (WSABUF){SMALLER(buffers->len, limit), buffers->base};
  ULONG room = limit - first->len;
  unsigned taken = 1;
  for (; taken < SMALLER(*count, MOST_BUFFERS) && room > 0 && buffers[taken].len <= room; taken++)
    room -= buffers[taken].len;
  *count = taken;
  return taken == 1 ? first : (WSABUF *)buffers;
}

static ssize_t send_up_to(ULONG limit, SOCKET socket, const uv_buf_t *buffers, unsigned count) {
  for (; count > 1 && buffers->len == 0; count--)
    buffers++;
  WSABUF first;
  WSABUF *offered = trim(buffers, &count, limit, &first);
  DWORD size;
  if (WSASend(socket, offered, count, &size, 0, NULL, NULL))
    return usual_error(win_last_error());
  return (ssize_t)size;
}

static ssize_t try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                         uv_stream_t *send_handle) {
  if (send_handle)
    return UV_EAGAIN;
  return send_up_to(MAXLONG, tcp_socket_of(stream)->socket, buffers, count);
}

static void on_room(struct operation *room) {
  struct tcp_socket *tcp = CONTAINER_OF(room, struct room_wait, operation)->tcp;
  tcp->room->error = room->status == UV_ECANCELED ? 0 : room->status;
  if (tcp_socket_is_open(tcp))
    stream_on_writable(tcp->stream);
  tcp_operation_end(tcp);
}

static int await_room(struct tcp_socket *tcp) {
  struct loop *loop = handle_loop(tcp->stream);
  if (!tcp->room) {
    tcp->room = memory_allocate(sizeof *tcp->room);
    if (!tcp->room)
      return UV_ENOMEM;
    *tcp->room = (struct room_wait){.tcp = tcp, .base = afd_base_socket(tcp->socket)};
  }
  struct room_wait *room = tcp->room;
  int error = room->error ? room->error : afd_open(loop);
  room->error = 0;
  if (error || room->operation.pending)
    return error ? error : UV_EAGAIN;
  tcp->operations++;
  transport_operation_began(tcp->stream);
  operation_begin(loop, &room->operation, on_room, ROUTE_PORT);
  afd_submit(&room->operation, &room->poll, room->base, UV_WRITABLE);
  return UV_EAGAIN;
}

static ssize_t write_bytes(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                           uv_stream_t *send_handle) {
  (void)send_handle;
  struct tcp_socket *tcp = tcp_socket_of(stream);
  ssize_t result = send_up_to(LARGEST_SEND, tcp->socket, buffers, count);
  return result == UV_EAGAIN ? await_room(tcp) : result;
}

static void on_written(struct operation *write) {
  struct tcp_socket *tcp = CONTAINER_OF(write, struct tcp_socket, write);
  ssize_t result =
      write->status ? usual_error(tcp_operation_status(tcp, write)) : (ssize_t)write->size;
  if (write->status && !tcp_socket_is_open(tcp))
    result = UV_ECANCELED;
  stream_on_written(tcp->stream, result);
  tcp_operation_end(tcp);
}

static OSVERSIONINFOEXW windows_version(void) {
  OSVERSIONINFOEXW version = {.dwOSVersionInfoSize = sizeof version};
  (void)RtlGetVersion((OSVERSIONINFOW *)&version); /* it always succeeds */
  return version;
}

/* Other editions run two transmissions at a time, so two slow clients would stall all the rest. */
static bool is_server_edition(void) {
  return windows_version().wProductType != VER_NT_WORKSTATION;
}

static ssize_t write_file(uv_stream_t *stream, uv_file file, int64_t offset, size_t size) {
  struct tcp_socket *tcp = tcp_socket_of(stream);
  HANDLE source = uv_get_osfhandle(file);
  LPFN_TRANSMITFILE transmit;
  LARGE_INTEGER end;
  if (!is_server_edition() || GetFileType(source) != FILE_TYPE_DISK ||
      !GetFileSizeEx(source, &end) ||
      socket_extension(tcp->socket, (GUID)WSAID_TRANSMITFILE, &transmit) != 0)
    return UV_ENOTSUP;
  if (offset >= end.QuadPart)
    return UV_EOF;
  DWORD part = (DWORD)SMALLER(SMALLER(size, (uint64_t)(end.QuadPart - offset)), MAXLONG - 1);
  if (tcp_operation_begin(tcp, &tcp->write, on_written)) {
    tcp->write.overlapped.Offset = (DWORD)offset;
    tcp->write.overlapped.OffsetHigh = (DWORD)((uint64_t)offset >> 32);
    operation_issued(&tcp->write,
                     transmit(tcp->socket, source, part, 0, &tcp->write.overlapped, NULL, 0));
  }
  return RESULT_PENDING;
}

static int shut_down(uv_stream_t *stream) {
  struct tcp_socket *tcp = tcp_socket_of(stream);
  return tcp ? socket_status(shutdown(tcp->socket, SD_SEND)) : UV_ENOTCONN;
}

static void close_stream(uv_stream_t *stream) {
  wintcp_close_socket(stream);
  transport_closed(stream);
}

/* Windows drops what has not been read when the connection is reset, so a peek finds the error. */
static int input_error(uv_stream_t *stream) {
  struct tcp_socket *tcp = tcp_socket_of(stream);
  char byte;
  if (!tcp)
    return 0;
  if (!tcp->read_error && recv(tcp->socket, &byte, 1, MSG_PEEK) < 0 &&
      win_last_error() != UV_EAGAIN)
    tcp->read_error = win_last_error();
  return (int)usual_error(tcp->read_error);
}

/* TCP_INFO_v0, from Windows 10 1703. */
struct tcp_statistics {
  ULONG unused[7];
  ULONG bytes_in_flight;
  ULONG windows[4];
  uint64_t bytes_out, bytes_in;
  ULONG bytes_reordered, bytes_retransmitted;
  ULONG counts[4];
};

/* Windows does not tell how much waits, so the measure is what the peer has acknowledged. */
static size_t send_backlog(uv_stream_t *stream) {
  const struct tcp_socket *tcp = tcp_socket_of(stream);
  struct tcp_statistics now;
  DWORD version = 0, size;
  if (!tcp || WSAIoctl(tcp->socket, _WSAIORW(IOC_VENDOR, 39) /* SIO_TCP_INFO */, &version,
                       sizeof version, &now, sizeof now, &size, NULL, NULL))
    return 0;
  if (now.bytes_in_flight == 0 && !(tcp->room && tcp->room->operation.pending) &&
      !tcp->write.pending)
    return 0;
  return (size_t)(now.bytes_out - now.bytes_retransmitted - now.bytes_in_flight) + 1;
}

void wintcp_init(uv_stream_t *stream) {
  static const struct stream_operations operations = {
      .arm = arm,
      .disarm = disarm,
      .read = read_bytes,
      .write = write_bytes,
      .try_write = try_write,
      .shutdown = shut_down,
      .close = close_stream,
      .descriptor = transport_descriptor,
      .write_file = write_file,
      .send_backlog = send_backlog,
      .input_error = input_error,
  };
  stream_of(stream)->operations = &operations;
}

static void on_connected(struct operation *connect) {
  struct tcp_socket *tcp = CONTAINER_OF(connect, struct tcp_socket, write);
  int status = tcp_operation_status(tcp, connect);
  if (tcp_socket_is_open(tcp)) {
    if (!status)
      status =
          socket_status(setsockopt(tcp->socket, SOL_SOCKET, SO_UPDATE_CONNECT_CONTEXT, NULL, 0));
    stream_on_connected(tcp->stream, status);
  }
  if (tcp_socket_is_open(tcp) && stream_is_reading(tcp->stream))
    arm(tcp->stream);
  tcp_operation_end(tcp);
}

/* Windows answers a refusal by trying again for two seconds, which on loopback is pointless. */
static void disable_connect_retries(SOCKET socket, const struct sockaddr *address) {
  const union socket_address *peer = (const union socket_address *)address;
  bool loopback = address->sa_family == AF_INET ? ntohl(peer->v4.sin_addr.s_addr) >> 24 == 127
                                                : IN6_IS_ADDR_LOOPBACK(&peer->v6.sin6_addr);
  struct {
    USHORT round_trip;
    UCHAR retransmissions;
  } initial = {0xffff /* as it is */, 0xfe /* none */};
  DWORD size;
  if (loopback && windows_version().dwBuildNumber >= FIRST_BUILD_WITHOUT_RETRIES)
    (void)WSAIoctl(socket, _WSAIOW(IOC_VENDOR, 17) /* SIO_TCP_INITIAL_RTO */, &initial,
                   sizeof initial, NULL, 0, &size, NULL, NULL);
}

int transport_connect(uv_stream_t *stream, const struct sockaddr *address) {
  struct tcp_socket *tcp = tcp_socket_of(stream);
  union socket_address room;
  if (tcp->write.pending || socket_has_peer(tcp->socket))
    return UV_EISCONN;
  LPFN_CONNECTEX connect_ex;
  int error = socket_ensure_bound(tcp->socket);
  if (!error)
    error = socket_extension(tcp->socket, (GUID)WSAID_CONNECTEX, &connect_ex);
  if (error)
    return error;
  address = socket_destination(address, &room);
  disable_connect_retries(tcp->socket, address);
  if (tcp_operation_begin(tcp, &tcp->write, on_connected))
    operation_issued(&tcp->write, connect_ex(tcp->socket, address, (int)address_size(address), NULL,
                                             0, NULL, &tcp->write.overlapped));
  return 0;
}
