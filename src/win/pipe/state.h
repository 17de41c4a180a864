/* What the files of the pipe transport share. */
#ifndef XUV_WIN_PIPE_STATE_H
#define XUV_WIN_PIPE_STATE_H

#include "pipe/helper.h"
#include "transport.h"

/* How the name of a connected pair begins. */
#define PAIR_PREFIX "xuv-pair-"

enum {
  PIPE_BUFFER_SIZE = 64 * 1024
};

/* How far uv_shutdown() has got: see shutdown.c. */
enum pipe_ending {
  ENDING_NONE,
  ENDING_ASKED,
  ENDING_FLUSHED, /* the peer has read all we wrote */
  ENDING_DONE,    /* the handle is closed */
};

struct winpipe {
  struct stream stream;
  char rest_of_stream[offsetof(uv_pipe_t, ipc) - sizeof(struct stream)];
  int ipc;
  char *name; /* that it is bound or connected to, if we know */

  struct operation read;
  struct operation write; /* or connect, or flush */
  struct helper *reader;
  struct helper *writer;
  HANDLE event;            /* for calls that are expected to finish at once; made on first use */
  uv_timer_t *timer;       /* made on first use */
  struct channel *channel; /* of an IPC connection; made on first use */
  const char *outgoing;    /* the bytes being written, */
  DWORD outgoing_size;
  DWORD framing_size; /* how many of them are not the user's, */
  char *copy;         /* and their block if they had to be copied */

  uv_file file; /* that it was opened on, or -1; above 2 it owns the handle */
  DWORD peer;   /* the process at the other end, if we were told */
  int instances;
  int read_error;
  unsigned busy_ms; /* spent waiting for a free instance to connect to */
  enum route route;
  uint8_t ending;

  /* A wait that found no data makes the next one take a byte: see read.c. */
  bool found_nothing;
  bool has_first_byte;
  char first_byte;

  /* The handle is not overlapped. Windows then runs one call on it at a time, so a read that waits
   * has to give way to any other call, and nothing can be read while a write waits. */
  bool synchronous;
};
OVERLAY(winpipe, uv_pipe_t)
SAME_FIELD(struct winpipe, name, uv_pipe_t, pipe_fname);

static inline struct winpipe *pipe_of(const uv_stream_t *stream) {
  return winpipe_of((const uv_pipe_t *)stream);
}

static inline uv_stream_t *pipe_stream(struct winpipe *pipe) {
  return stream_public(&pipe->stream);
}

static inline HANDLE pipe_handle(const struct winpipe *pipe) {
  return pipe->stream.transport.handle;
}

/* NULL unless the pipe is bound. */
static inline struct pipe_server *pipe_server_of(const struct winpipe *pipe) {
  return pipe->stream.transport.state;
}

/* pipe.c */

/* Whether it is open, connecting or closing, and so cannot be given a handle. */
bool pipe_is_taken(const struct winpipe *pipe);

/* As operation_begin(). Its completion must end with transport_operation_ended(). */
bool pipe_begin(struct winpipe *pipe, struct operation *operation, operation_cb complete,
                enum route route);

/* Starts the pipe's one timer, whose `data` is the pipe. */
int pipe_start_timer(struct winpipe *pipe, uv_timer_cb cb, uint64_t ms);

/* Makes sure of `event`, and readies `overlapped` to signal it rather than a port. */
int pipe_prepare_call(struct winpipe *pipe, OVERLAPPED *overlapped);

/* Cancels the operations of a connection, and closes its handle. */
void pipe_disconnect(struct winpipe *pipe);

/* Closes and frees all that the pipe has. It may be called again. */
void pipe_release(struct winpipe *pipe);

/* The stream operations of the same names, from read.c, write.c and shutdown.c */

void winpipe_read_arm(uv_stream_t *stream);
void winpipe_read_disarm(uv_stream_t *stream);
ssize_t winpipe_read(uv_stream_t *stream, const uv_buf_t *buffer);
ssize_t winpipe_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                      uv_stream_t *send_handle);
ssize_t winpipe_try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                          uv_stream_t *send_handle);
void winpipe_interrupt(uv_stream_t *stream);
int winpipe_shutdown(uv_stream_t *stream);

/* connect.c */

/* For a closing pipe: whether its connect goes on, and will end with pipe_release(). */
bool pipe_continue_connect(struct winpipe *pipe);

/* read.c */

/* As the `read` operation, with no regard for frames. */
ssize_t pipe_read_bytes(struct winpipe *pipe, char *bytes, size_t size);

/* Waits for data again, if the stream is reading. */
void pipe_resume_reading(struct winpipe *pipe);

/* shutdown.c */

/* A pipe that has been shut down is about to wait for data. */
void pipe_linger(struct winpipe *pipe);

/* server.c */

int pipe_server_accept(struct winpipe *pipe, struct winpipe *client);
void pipe_server_close(struct winpipe *pipe);

/* ipc.c */

size_t ipc_head_size(const uv_stream_t *send_handle);

/* Fills in the head of a frame with `size` bytes of data, sharing `send_handle` if there is one. */
int ipc_write_head(struct winpipe *pipe, char *head, uv_stream_t *send_handle, size_t size);

ssize_t ipc_read(struct winpipe *pipe, const uv_buf_t *buffer);
int ipc_accept(struct winpipe *pipe, uv_handle_t *client);
void ipc_close(struct winpipe *pipe);

#endif
