/* Where a loop lets chaos interfere. The hooks are called only while `loop->chaos` is set. */
#ifndef XUV_SEAM_CHAOS_H
#define XUV_SEAM_CHAOS_H

#include "base/base.h"

struct loop;
struct mail;
struct poller_event;

struct chaos_hooks {
  /* In place of the stream operations of these names, with their contracts. */
  ssize_t (*read)(uv_stream_t *stream, const uv_buf_t *buffer);
  ssize_t (*write)(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                   uv_stream_t *send_handle);
  ssize_t (*try_write)(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                       uv_stream_t *send_handle);

  void (*shuffle)(struct loop *loop, struct poller_event *events, unsigned count);

  /* Posts a finished job's mail later. */
  void (*delay_job)(struct loop *loop, struct mail *mail);

  /* If it returns true, it calls process_on_exit() later, unless the exit has been forgotten. */
  bool (*delay_exit)(uv_process_t *process, int64_t status, int signum);
  void (*forget_exit)(uv_process_t *process);

  /* Ends every delay, because the loop's clock may stop. */
  void (*end_delays)(struct loop *loop);
};

/* What chaos needs of an OS, about the object of a TCP stream or a pipe. */

/* The size of the largest write that must stay whole. SIZE_MAX if the object keeps the boundaries
 * of messages, or is not known to be a stream of bytes: then no read may be cut either. */
size_t os_atomic_write_size(uv_os_fd_t fd, uv_handle_type type);

/* How many bytes of such a stream wait to be read, or 0 if that is not known. */
size_t os_bytes_waiting(uv_os_fd_t fd);

#endif
