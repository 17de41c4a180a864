/* The transport: how the bytes of a TCP, pipe or terminal stream move. Each operation gives a
 * result, an error or "later", so readiness (Unix) and completion (Windows) both fit.
 *
 * A transport reports by calling stream_on_*(), only from the loop's I/O phase and never from
 * inside a transport_*() call. Those run user callbacks, after which the stream may be closing.
 *
 * platform.h defines `struct transport`, which each stream embeds. On Windows it has room for 10
 * words, and a TCP stream, pipe or terminal has more behind `struct stream`. */
#ifndef XUV_SEAM_TRANSPORT_H
#define XUV_SEAM_TRANSPORT_H

#include "base/base.h"
#include "platform.h"
#include "seam/socket.h"

/* The operation is under way, and has borrowed its buffers until it is reported. */
#define TRANSPORT_PENDING (UV_ERRNO_MAX - 1)

/* Life cycle */

/* Starts without an OS object. */
void transport_init(uv_stream_t *stream);

/* Gives a TCP stream a socket. On failure, such as UV_EBUSY if it has another, the socket is
 * still the caller's. */
int transport_open_socket(uv_stream_t *stream, uv_os_sock_t socket, enum socket_origin origin);

/* The OS object, or UV_EBADF while there is none. */
int transport_fd(const struct transport *transport, uv_os_fd_t *fd);

/* Closes the OS object, though never descriptors 0 to 2, and reports nothing more, except the
 * result of a pending write. If operations are outstanding it calls handle_hold(), and
 * handle_release() after the last. */
void transport_close(uv_stream_t *stream);

/* Reading */

/* While armed, calls stream_on_readable() whenever transport_read() may have something to say.
 * Arming cannot fail: trouble is reported as readiness, then by transport_read(). */
void transport_read_arm(uv_stream_t *stream);
void transport_read_disarm(uv_stream_t *stream);

/* Never blocks. Returns a positive count, UV_EAGAIN, UV_EOF or an error. Handles that arrive on
 * an IPC pipe are kept for transport_accept(). */
ssize_t transport_read(uv_stream_t *stream, const uv_buf_t *buffer);

/* Writing. `passenger` is a handle to send along with the first byte, or NULL. */

/* Writes what fits right now. Returns a count, UV_EAGAIN or an error. */
ssize_t transport_try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                            uv_stream_t *passenger);

/* Returns a count, which may be short, or an error. Or else stream_on_written() follows: after
 * UV_EAGAIN with 0, once there is room, and after TRANSPORT_PENDING with the result. There is
 * one write at a time. The array `buffers` is gone after the call, though not the bytes. */
ssize_t transport_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                        uv_stream_t *passenger);

/* As transport_write(), for `size` > 0 bytes of `file` and without a copy. UV_EOF: the file ends
 * at `offset`. UV_ENOTSUP: these bytes cannot go this way, or not without waiting for a disk. */
ssize_t transport_write_file(uv_stream_t *stream, uv_file file, int64_t offset, size_t size);

/* Ends the writing side; nothing is left to write. After TRANSPORT_PENDING, stream_on_shutdown()
 * follows. */
int transport_shutdown(uv_stream_t *stream);

int transport_set_blocking(uv_stream_t *stream, bool blocking);

/* Connections */

/* Begins to connect a TCP stream. Unless it fails, stream_on_connected() follows. */
int transport_connect(uv_stream_t *stream, const struct sockaddr *address);

/* Gives up the attempt, if any, and the socket with it. Nothing more is reported of it. */
void transport_abort_connect(uv_stream_t *stream);

/* Gives `to`, which has no socket, that of `from`: a TCP stream of the same loop that has just
 * connected and done nothing since. */
void transport_move(uv_stream_t *from, uv_stream_t *to);

/* Calls stream_on_connection() for each client, and not again until that one is accepted. Out of
 * resources, it waits and resumes without telling the stream. */
int transport_listen(uv_stream_t *stream, int backlog);

/* Moves the waiting client, or the oldest handle received over IPC, into `client`: a stream or a
 * UDP handle. UV_EAGAIN if there is none. After any other error that one is gone. */
int transport_accept(uv_stream_t *server, uv_handle_t *client);

/* Pipes. A name is `length` bytes, with no terminator. */

/* Adopts `file`. Returns which of UV_READABLE and UV_WRITABLE it is, or an error. */
int transport_pipe_open(uv_pipe_t *pipe, uv_file file);

/* The name is removed when the pipe closes. */
int transport_pipe_bind(uv_pipe_t *pipe, const char *name, size_t length);

/* As transport_connect(). */
int transport_pipe_connect(uv_pipe_t *pipe, const char *name, size_t length);

/* Whether the OS can take a name of this length whole. Only Linux takes an empty one, to bind:
 * it then picks a name. */
bool transport_pipe_name_fits(size_t length);

/* These have the contracts of the uv_pipe_*() calls, whose arguments have been checked. */
int transport_pipe_name(const uv_pipe_t *pipe, bool peer, char *buffer, size_t *size);
int transport_pipe_chmod(uv_pipe_t *pipe, int flags);
void transport_pipe_instances(uv_pipe_t *pipe, int count);
int transport_pipe_pending_count(uv_pipe_t *pipe);
uv_handle_type transport_pipe_pending_type(uv_pipe_t *pipe);

/* What the common code supplies */

void stream_on_readable(uv_stream_t *handle);
void stream_on_written(uv_stream_t *handle, ssize_t result);
void stream_on_shutdown(uv_stream_t *handle, int status);
void stream_on_connected(uv_stream_t *handle, int status);
void stream_on_connection(uv_stream_t *handle);

#endif
