/* Pipes, FIFOs and Unix domain sockets; on Windows, named pipes. */
#ifndef UV_PIPE_H
#define UV_PIPE_H

#include "stream.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A local stream. */
struct uv_pipe_s {
  UV_HANDLE_FIELDS
  UV_STREAM_FIELDS
  int ipc;                /**< Read-only: whether handles can be passed along it. */
  const char *pipe_fname; /**< Private: the name it is bound to. */
  UV__PIPE_TAIL
};

/** Flags for uv_pipe_bind2() and uv_pipe_connect2(). */
enum {
  UV_PIPE_NO_TRUNCATE = 1 /**< A name too long for a socket address gives UV_EINVAL. */
};

/** Prepares a pipe. Set `ipc` on a connection that will pass handles, not on its listener.
 *  @return 0. */
UV_EXTERN int uv_pipe_init(uv_loop_t *loop, uv_pipe_t *handle, int ipc);

/** Takes ownership of a descriptor and makes it non-blocking.
 *  @return 0, UV_EEXIST if the loop already watches it, or another error. */
UV_EXTERN int uv_pipe_open(uv_pipe_t *pipe, uv_file file);

/** Binds to a path, which is removed when the handle closes, or to a Windows pipe name.
 *  @return 0, UV_EINVAL if already bound, or an error such as UV_EADDRINUSE. */
UV_EXTERN int uv_pipe_bind(uv_pipe_t *handle, const char *name);

/** Like uv_pipe_bind(), with a length and flags. On Linux a leading NUL makes the name abstract,
 *  and an empty name has the kernel pick one. A name that is too long gives UV_EINVAL; on Linux
 *  only the last part of a path has to be short, at most 82 bytes. */
UV_EXTERN int uv_pipe_bind2(uv_pipe_t *handle, const char *name, size_t namelen,
                            unsigned int flags);

/** Connects to `name`, then calls `cb`. Every error arrives there. */
UV_EXTERN void uv_pipe_connect(uv_connect_t *req, uv_pipe_t *handle, const char *name,
                               uv_connect_cb cb);

/** Like uv_pipe_connect(), with a name as for uv_pipe_bind2().
 *  @return 0, or UV_EINVAL for a bad name or flags. */
UV_EXTERN int uv_pipe_connect2(uv_connect_t *req, uv_pipe_t *handle, const char *name,
                               size_t namelen, unsigned int flags, uv_connect_cb cb);

/** Copies out the name that the pipe is bound to. An abstract name gets no closing NUL.
 *  @return 0, UV_ENOBUFS with the room needed in `*size`, or another error. */
UV_EXTERN int uv_pipe_getsockname(const uv_pipe_t *handle, char *buffer, size_t *size);

/** Like uv_pipe_getsockname(), for the peer. */
UV_EXTERN int uv_pipe_getpeername(const uv_pipe_t *handle, char *buffer, size_t *size);

/** On Windows, how many instances a listener keeps waiting. Call it before binding. */
UV_EXTERN void uv_pipe_pending_instances(uv_pipe_t *handle, int count);

/** How many received handles are waiting for uv_accept(). */
UV_EXTERN int uv_pipe_pending_count(uv_pipe_t *handle);

/** The kind of the next received handle, or UV_UNKNOWN_HANDLE if there is none. */
UV_EXTERN uv_handle_type uv_pipe_pending_type(uv_pipe_t *handle);

/** Opens a bound pipe to all users for UV_READABLE, UV_WRITABLE or both. Blocks.
 *  @return 0, UV_EBADF if not bound, UV_EINVAL for other flags, or the system's error. */
UV_EXTERN int uv_pipe_chmod(uv_pipe_t *handle, int flags);

/** Makes a pipe, read at `fds[0]` and written at `fds[1]`, which the caller owns. Each flags
 *  argument is 0 or UV_NONBLOCK_PIPE.
 *  @return 0 or an error. */
UV_EXTERN int uv_pipe(uv_file fds[2], int read_flags, int write_flags);

#ifdef __cplusplus
}
#endif

#endif
