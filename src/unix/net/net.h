/* What the files of the Unix transport share. */
#ifndef XUV_UNIX_NET_NET_H
#define XUV_UNIX_NET_NET_H

#include "io/stream.h"
#include "unix.h"
#include "watcher.h"

enum {
  STREAM_IS_SOCKET = 0x40000000,  /* recv() and send() are cheaper, and can keep SIGPIPE away */
  STREAM_MADE_HERE = 0x20000000,  /* so it is ours to close even if it got the number 0, 1 or 2 */
  STREAM_PTY_MASTER = 0x10000000, /* whose end of file Linux reports as EIO */
  STREAM_IS_PIPE = 0x08000000,
  STREAM_TAKES_NOWAIT = 0x04000000, /* RWF_NOWAIT, as far as is known */
  STREAM_SHARED = 0x02000000,       /* marked by a `share` operation */
  STREAM_NO_SIGPIPE = 0x01000000,   /* a real pipe to a child, where a socket would raise none */
};

/* Whether nobody else can have the stream's descriptor. Only for streams that can `share`. */
static inline bool stream_is_private(const uv_stream_t *stream) {
  return handle_has(stream, STREAM_MADE_HERE) && !handle_has(stream, STREAM_SHARED);
}

/* The operations that transport_init() gives a stream. */
const struct stream_operations *transport_operations(void);

static inline struct transport *transport_of(const void *stream) {
  return &stream_of(stream)->transport;
}

static inline struct watcher *stream_watcher(const void *stream) {
  return &transport_of(stream)->watcher;
}

/* Checks that `fd` is free to be given to the watcher's handle, and makes it non-blocking. */
int net_check_foreign(struct loop *loop, const struct watcher *watcher, int fd);

/* Gives a stream a descriptor that may be of any kind. */
void transport_adopt(uv_stream_t *stream, int fd);

/* As transport_connect(), for any family. */
int transport_connect_to(uv_stream_t *stream, const struct sockaddr *address, socklen_t size);

/* The stream operations `read`, `write`, `try_write`, `write_file` and `send_backlog`. */
ssize_t transfer_read(uv_stream_t *stream, const uv_buf_t *buffer);
ssize_t transfer_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                       uv_stream_t *send_handle);
ssize_t transfer_try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                           uv_stream_t *send_handle);
ssize_t transfer_file(uv_stream_t *stream, uv_file file, int64_t offset, size_t size);
size_t transfer_backlog(uv_stream_t *stream);

/* Whether O_NONBLOCK is off, which another process may have caused. */
bool descriptor_is_blocking(int fd);

void listener_on_ready(struct loop *loop, uv_stream_t *stream);
void listener_close(uv_stream_t *stream);

enum {
  MOST_CLIENTS_AHEAD = 32
};

/* Accepts up to MOST_CLIENTS_AHEAD at once, and gives their number. That is 0 after any error. */
typedef unsigned (*accept_many)(struct loop *loop, int listener, int *clients);

/* Has a busy listener use `accept`, for as long as it is private. */
void listener_take_many_by(uv_stream_t *stream, accept_many accept);

/* recvmsg() on an IPC pipe, keeping the descriptors that come along. */
ssize_t ipc_read(uv_stream_t *stream, const uv_buf_t *buffer);

/* sendmsg() with the descriptor of `send_handle`. */
ssize_t ipc_write(int fd, struct msghdr *message, uv_stream_t *send_handle, int flags);

/* Removes and returns the oldest descriptor received, or -1. */
int ipc_take(uv_stream_t *stream);
void ipc_close(uv_stream_t *stream);

/* Sends cached bytes of a file without a copy. The results are those of the `write_file`
 * operation, but nothing is armed. */
ssize_t zero_copy_send(int fd, bool hides_sigpipe, int file, int64_t offset, size_t size);

/* A datagram as sendmsg() and recvmsg() want it, and what the latter made of it. */
struct msghdr datagram_to_send(const struct datagram *datagram);
struct msghdr datagram_to_fill(const struct datagram *datagram);
void datagram_filled(struct datagram *datagram, const struct msghdr *message, size_t size);

/* One datagram each. They return 1 or an error. */
int datagram_send_one(int fd, const struct datagram *datagram);
int datagram_receive_one(int fd, struct datagram *datagram);

/* The options whose numbers or existence differ between systems. */
int socket_share_address(int fd);
int socket_balance_port(int fd);
int socket_enable_error_queue(int fd, bool ipv6);
int socket_set_source_membership(int fd, const struct socket_membership *membership, bool join);
bool pipe_has_abstract_names(void);

/* The peer of the Unix socket `fd`. What the system does not tell is left as it is. */
int credentials_of_peer(int fd, xuv_credentials_t *peer);

/* Whether `address`, from getifaddrs, is a link-layer one. If so, copies up to 6 bytes of it. */
bool link_address_read(const struct sockaddr *address, char physical[6]);

/* The flags with which to open a folder so that /proc/self/fd leads into it, or 0 if it cannot. */
int pipe_folder_flags(void);

#endif
