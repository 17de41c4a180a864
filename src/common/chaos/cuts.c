/* Short reads and writes. Bytes are only ever left with the OS or in the write queue, so a stream
 * that is closed or given away has lost nothing to chaos. */
#include "base/memory.h"
#include "chaos/chaos.h"
#include "io/attachment.h"

enum {
  WHOLE_READ_ONE_IN = 8,
  MOST_CUT_BUFFERS = 16,
  LEAST_ROOM = 4096, /* that any idle stream has. Programs write a little and exit at once. */
};

/* A stream that seems full until the next poll. */
struct pause {
  struct attachment attachment;
  struct mail mail;
  struct stream *stream;
};

/* As os_atomic_write_size(). Terminals and users' streams are left alone. */
static size_t atomic_size(uv_stream_t *handle, uv_os_fd_t *fd) {
  bool is_of_os = handle->type == UV_TCP || handle->type == UV_NAMED_PIPE;
  return is_of_os && stream_descriptor(stream_of(handle), fd) == 0
             ? os_atomic_write_size(*fd, handle->type)
             : SIZE_MAX;
}

ssize_t chaos_read(uv_stream_t *stream, const uv_buf_t *buffer) {
  struct chaos *chaos = chaos_of(handle_loop(stream));
  uv_os_fd_t fd;
  size_t size = atomic_size(stream, &fd) < SIZE_MAX ? os_bytes_waiting(fd) : 0;
  size = SMALLER(size, buffer->len);
  uv_buf_t part = *buffer;
  if (size > 1 && chaos_choose(chaos, CHOICE_READ, WHOLE_READ_ONE_IN) > 0)
    part = uv_buf_init(part.base, 1 + (unsigned)chaos_choose(chaos, CHOICE_READ, size - 1));
  return stream_of(stream)->operations->read(stream, &part);
}

/* Half of the time, fills `part` with the start of `buffers` and gives their number. Else 0. */
static unsigned cut(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                    uv_buf_t part[MOST_CUT_BUFFERS]) {
  struct chaos *chaos = chaos_of(handle_loop(stream));
  uv_os_fd_t fd;
  size_t size = buffers_size(buffers, SMALLER(count, MOST_CUT_BUFFERS));
  if (handle_has(stream, STREAM_BLOCKING_WRITES) || size <= atomic_size(stream, &fd) ||
      chaos_choose(chaos, CHOICE_WRITE, 2) == 0)
    return 0;
  size_t left = 1 + chaos_choose(chaos, CHOICE_WRITE, SMALLER(size, INT32_MAX) - 1);
  unsigned taken = 0;
  for (; left > 0; left -= part[taken++].len)
    part[taken] = uv_buf_init(buffers[taken].base, (unsigned)SMALLER(buffers[taken].len, left));
  return taken;
}

ssize_t chaos_try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                        uv_stream_t *send_handle) {
  uv_buf_t part[MOST_CUT_BUFFERS];
  unsigned taken = cut(stream, buffers, count, part);
  return stream_of(stream)->operations->try_write(stream, taken ? part : buffers,
                                                  taken ? taken : count, send_handle);
}

static void free_pause(struct pause *pause) {
  attachment_remove(pause->stream, &pause->attachment);
  memory_free(pause);
}

static void end_pause(struct loop *loop, struct mail *mail) {
  struct pause *pause = CONTAINER_OF(mail, struct pause, mail);
  uv_stream_t *stream = stream_public(pause->stream);
  (void)loop;
  free_pause(pause);
  stream_on_writable(stream);
}

static void on_paused_event(struct attachment *attachment, enum stream_event event, size_t size) {
  struct pause *pause = (struct pause *)attachment;
  (void)size;
  if (event != STREAM_CLOSING && event != STREAM_LEAVING)
    return;
  mail_withdraw(handle_loop(pause->stream), &pause->mail);
  free_pause(pause);
}

static void begin_pause(struct stream *stream) {
  struct pause *pause = memory_allocate(sizeof *pause);
  if (!pause)
    return;
  pause->stream = stream;
  pause->mail.deliver = end_pause;
  attachment_add(stream, &pause->attachment, on_paused_event);
  pause->attachment.may_move = true;
  mail_post(handle_loop(stream), &pause->mail);
}

ssize_t chaos_write(uv_stream_t *handle, const uv_buf_t *buffers, unsigned count,
                    uv_stream_t *send_handle) {
  struct stream *stream = stream_of(handle);
  if (attachment_find(stream, on_paused_event))
    return UV_EAGAIN;
  uv_buf_t part[MOST_CUT_BUFFERS];
  unsigned taken = cut(handle, buffers, count, part);
  ssize_t size =
      stream->operations->write(handle, taken ? part : buffers, taken ? taken : count, send_handle);
  if (taken && size >= LEAST_ROOM && !handle_is_closing(stream))
    begin_pause(stream);
  return size;
}
