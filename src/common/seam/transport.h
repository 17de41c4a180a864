/* The transport: the OS's streams. Their bytes move through a table of operations, which users'
 * streams have too. Each operation gives a result, an error or "later", so readiness (Unix) and
 * completion (Windows) both fit.
 *
 * An implementation reports by calling stream_on_*(), only from the loop and never from inside one
 * of its own operations. Those run user callbacks, after which the stream may be closing.
 *
 * platform.h defines `struct transport`, which each stream embeds. On Windows a TCP stream, pipe
 * or terminal has more room behind `struct stream`. */
#ifndef XUV_SEAM_TRANSPORT_H
#define XUV_SEAM_TRANSPORT_H

#include "base/base.h"
#include "platform.h"
#include "seam/socket.h"
#include "xuv/connect.h"

/* A shutdown has succeeded, but the peer will see the end only when the stream is closed. */
#define SHUTDOWN_NOT_SENT 1

struct stream_operations {
  /* While armed, calls stream_on_readable() whenever `read` may have a result. Arming
   * cannot fail: an error is reported as readiness, then by `read`. */
  void (*arm)(uv_stream_t *stream);
  void (*disarm)(uv_stream_t *stream);

  /* Never blocks. Returns a positive count, UV_EAGAIN, UV_EOF or an error. Handles that arrive on
   * an IPC pipe are kept for the provider's `accept`. */
  ssize_t (*read)(uv_stream_t *stream, const uv_buf_t *buffer);

  /* Returns a count, which may be short, or an error. Or UV_EAGAIN, and stream_on_writable()
   * follows. Or RESULT_PENDING, and it has the bytes until stream_on_written(), though not the
   * array. There is one write at a time. `send_handle`, or NULL, goes with the first byte. */
  ssize_t (*write)(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                   uv_stream_t *send_handle);

  /* Writes what fits right now. Returns a count, UV_EAGAIN or an error, and nothing follows. */
  ssize_t (*try_write)(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                       uv_stream_t *send_handle);

  /* Ends the writing side; nothing is left to write. Returns 0, SHUTDOWN_NOT_SENT or an error. Or
   * UV_EAGAIN, as `write` does. Or RESULT_PENDING, and stream_on_shutdown() follows. */
  int (*shutdown)(uv_stream_t *stream);

  /* Closes the OS object, though never descriptors 0 to 2, and reports nothing more, except the
   * result of a pending write. If operations are outstanding it calls handle_hold(), and
   * handle_release() after the last. */
  void (*close)(uv_stream_t *stream);

  /* The rest may be NULL. */

  /* The OS object, or UV_EBADF while there is none. */
  int (*descriptor)(const uv_stream_t *stream, uv_os_fd_t *fd);

  /* The OS object of a TCP stream is being given to the user, to a child or over IPC. From now on
   * others may read and write it, so nothing may be done ahead or put off. */
  void (*share)(uv_stream_t *stream);

  /* The write that is pending has been cancelled. Ends it soon, with the count that has gone. */
  void (*interrupt)(uv_stream_t *stream);

  /* In place of that, if the bytes that are pending have been copied: the count that it is going to
   * report. A cancel takes its write's part off that, and nothing is reported if 0 is left. */
  ssize_t *(*copied)(uv_stream_t *stream);

  int (*set_blocking)(uv_stream_t *stream, bool blocking);

  /* As `write`, for `size` > 0 bytes of `file` and without a copy. UV_EOF: the file ends at
   * `offset`. UV_ENOTSUP: these bytes cannot go this way, or not without waiting for a disk. */
  ssize_t (*write_file)(uv_stream_t *stream, uv_file file, int64_t offset, size_t size);

  /* A measure of what has been written and not yet passed on. It changes when bytes leave, and is
   * 0 if none wait or that cannot be known. */
  size_t (*send_backlog)(uv_stream_t *stream);

  /* The error that has cut off the input, such as a reset, or 0. It reads no bytes, and a later
   * `read` need not give the error again. */
  int (*input_error)(uv_stream_t *stream);
};

/* Gives a new TCP stream, pipe or terminal its operations, and no OS object. */
void transport_init(uv_stream_t *stream);

/* The OS's side of seam/provider.h, which has their contracts. All but `transport_connect` and
 * `transport_move` take pipes too. */
int transport_open_socket(uv_stream_t *stream, uv_os_sock_t socket, enum socket_origin origin);
int transport_connect(uv_stream_t *stream, const struct sockaddr *address);
void transport_abort_connect(uv_stream_t *stream);
void transport_move(uv_stream_t *from, uv_stream_t *to);
int transport_listen(uv_stream_t *stream, int backlog);
int transport_accept(uv_stream_t *server, uv_handle_t *client);

/* Pipes. A name is `length` bytes, with no terminator. */

/* Adopts `file`. Returns which of UV_READABLE and UV_WRITABLE it is, or an error. */
int transport_pipe_open(uv_pipe_t *pipe, uv_file file);

/* The name is removed when the pipe closes, unless it is another's by then. */
int transport_pipe_bind(uv_pipe_t *pipe, const char *name, size_t length);

/* As transport_connect(). */
int transport_pipe_connect(uv_pipe_t *pipe, const char *name, size_t length);

/* Whether the OS can take this name whole; if `directly`, as it stands in a socket address. Only
 * Linux takes an empty one, to bind: it then picks a name. */
bool transport_pipe_name_fits(const char *name, size_t length, bool directly);

/* These have the contracts of the uv_pipe_*() calls, whose arguments have been checked. */
int transport_pipe_name(const uv_pipe_t *pipe, bool peer, char *buffer, size_t *size);
int transport_pipe_credentials(const uv_pipe_t *pipe, xuv_credentials_t *peer);
int transport_pipe_chmod(uv_pipe_t *pipe, int flags);
void transport_pipe_instances(uv_pipe_t *pipe, int count);
int transport_pipe_pending_count(uv_pipe_t *pipe);
uv_handle_type transport_pipe_pending_type(uv_pipe_t *pipe);

/* What the common code supplies. The first two may be called spuriously. */

void stream_on_readable(uv_stream_t *handle);
void stream_on_writable(uv_stream_t *handle);
void stream_on_written(uv_stream_t *handle, ssize_t result);
void stream_on_shutdown(uv_stream_t *handle, int status);
void stream_on_connected(uv_stream_t *handle, int status);
void stream_on_connection(uv_stream_t *handle);

/* For sending the writes of many streams together: as stream_on_writable() and stream_on_written(),
 * but callbacks are left for later. So any operation but `write` may call these. */
void stream_retry_write(uv_stream_t *handle);
void stream_account_write(uv_stream_t *handle, ssize_t result);

#endif
