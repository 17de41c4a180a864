/* Handles: long-lived objects that call back while they are active. */
#ifndef UV_HANDLE_H
#define UV_HANDLE_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Applies `XX(TYPE, name)` to every kind of handle. */
#define UV_HANDLE_TYPE_MAP(XX)                                                                     \
  XX(ASYNC, async)                                                                                 \
  XX(CHECK, check)                                                                                 \
  XX(FS_EVENT, fs_event)                                                                           \
  XX(FS_POLL, fs_poll)                                                                             \
  XX(HANDLE, handle)                                                                               \
  XX(IDLE, idle)                                                                                   \
  XX(NAMED_PIPE, pipe)                                                                             \
  XX(POLL, poll)                                                                                   \
  XX(PREPARE, prepare)                                                                             \
  XX(PROCESS, process)                                                                             \
  XX(STREAM, stream)                                                                               \
  XX(TCP, tcp)                                                                                     \
  XX(TIMER, timer)                                                                                 \
  XX(TTY, tty)                                                                                     \
  XX(UDP, udp)                                                                                     \
  XX(SIGNAL, signal)

/** The kinds of handle. UV_FILE is only ever an answer of uv_guess_handle(). */
typedef enum {
  UV_UNKNOWN_HANDLE = 0,
#define UV__ENUMERATE(type, name) UV_##type,
  UV_HANDLE_TYPE_MAP(UV__ENUMERATE)
#undef UV__ENUMERATE
  UV_FILE,
  UV_HANDLE_TYPE_MAX
} uv_handle_type;

/** The handle is closed: its memory may now be freed or reused. */
typedef void (*uv_close_cb)(uv_handle_t *handle);

/** Visits one handle for uv_walk(). */
typedef void (*uv_walk_cb)(uv_handle_t *handle, void *arg);

/** Asks for a buffer to read into, of any size; it comes back through the read callback. Leaving
 *  `buf` empty makes that callback report UV_ENOBUFS. */
typedef void (*uv_alloc_cb)(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buf);

/** The fields that every handle starts with. `data` and `u` are yours and the library leaves
 *  them alone; `loop` and `type` are read-only; the rest are private. */
#define UV_HANDLE_FIELDS                                                                           \
  void *data;                                                                                      \
  uv_loop_t *loop;                                                                                 \
  uv_handle_type type;                                                                             \
  uv_close_cb close_cb;                                                                            \
  struct uv__queue handle_queue;                                                                   \
  UV__LIBUV_ONLY(union {                                                                           \
    int fd;                                                                                        \
    void *reserved[4];                                                                             \
  } u;)                                                                                            \
  void *reserved_word;                                                                             \
  unsigned int flags;

/** Any handle can be cast to this. A handle must not move between its init and its close
 *  callback. */
struct uv_handle_s {
  UV_HANDLE_FIELDS
};

/** Stops a handle and releases its resources; do this once for every handle. Its unfinished
 *  requests are called back with UV_ECANCELED, then `close_cb`, which may be NULL, runs from the
 *  loop. */
UV_EXTERN void uv_close(uv_handle_t *handle, uv_close_cb close_cb);

/** Whether uv_close() has been called on the handle. */
UV_EXTERN int uv_is_closing(const uv_handle_t *handle);

/** Whether the handle is started or has I/O under way. */
UV_EXTERN int uv_is_active(const uv_handle_t *handle);

/** Lets the handle keep its loop alive while it is active, as it does at first. Not counted. */
UV_EXTERN void uv_ref(uv_handle_t *handle);

/** Stops the handle from keeping its loop alive. It still gets its callbacks. Not counted. */
UV_EXTERN void uv_unref(uv_handle_t *handle);

/** Whether the handle is referenced. */
UV_EXTERN int uv_has_ref(const uv_handle_t *handle);

/** Calls `walk_cb` now for each of the loop's handles, closing ones included. */
UV_EXTERN void uv_walk(uv_loop_t *loop, uv_walk_cb walk_cb, void *arg);

/** Lists a loop's handles for debugging. NULL means the default loop, and stderr. */
UV_EXTERN void uv_print_all_handles(uv_loop_t *loop, FILE *stream);

/** Like uv_print_all_handles(), for active handles only. */
UV_EXTERN void uv_print_active_handles(uv_loop_t *loop, FILE *stream);

/** Gives the descriptor under a TCP, UDP, pipe, terminal or poll handle, which still owns it.
 *  @return 0, UV_EBADF if it has none or is closing, or UV_EINVAL for other kinds. */
UV_EXTERN int uv_fileno(const uv_handle_t *handle, uv_os_fd_t *fd);

/** Sets the socket's send buffer to `*value` bytes or, if that is 0, reads its size. Linux
 *  doubles what is set.
 *  @return 0, UV_ENOTSUP for a kind with no socket, or the system's error. */
UV_EXTERN int uv_send_buffer_size(uv_handle_t *handle, int *value);

/** Like uv_send_buffer_size(), for the receive buffer. */
UV_EXTERN int uv_recv_buffer_size(uv_handle_t *handle, int *value);

/** The size of a kind of handle, or (size_t)-1 if there is no such kind. */
UV_EXTERN size_t uv_handle_size(uv_handle_type type);

/** The name of a kind of handle, such as "pipe", or NULL if there is no such kind. */
UV_EXTERN const char *uv_handle_type_name(uv_handle_type type);

/** Reads `handle->type`. */
UV_EXTERN uv_handle_type uv_handle_get_type(const uv_handle_t *handle);

/** Reads `handle->loop`. */
UV_EXTERN uv_loop_t *uv_handle_get_loop(const uv_handle_t *handle);

/** Reads `handle->data`. */
UV_EXTERN void *uv_handle_get_data(const uv_handle_t *handle);

/** Sets `handle->data`. */
UV_EXTERN void uv_handle_set_data(uv_handle_t *handle, void *data);

#ifdef __cplusplus
}
#endif

#endif
