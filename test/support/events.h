/* Callbacks that write to the event log. A handle or request may have its name in `data`, which
 * then prefixes its events, as in "a:close" or "w1:write:ECANCELED". */
#ifndef TEST_EVENTS_H
#define TEST_EVENTS_H

#include "test.h"

/** Iterates `loop` until the log is as long as `expected`, then asserts and empties it. */
#define AWAIT_NOTES(loop, expected) await_notes(__FILE__, __LINE__, loop, expected)
void await_notes(const char *file, int line, uv_loop_t *loop, const char *expected);

/** Iterates `loop` a few times without blocking: for showing that something does not happen. */
void settle(uv_loop_t *loop);

/** Runs `loop` for `milliseconds`, and gives the number of iterations that took. */
uint64_t run_for(uv_loop_t *loop, uint64_t milliseconds);

void note_event(const void *name, const char *event);
void note_status(const void *name, const char *event, int64_t status);

void note_close(uv_handle_t *handle);
void note_timer(uv_timer_t *timer);
void note_idle(uv_idle_t *idle);
void note_prepare(uv_prepare_t *prepare);
void note_check(uv_check_t *check);
void note_async(uv_async_t *async);
void note_connection(uv_stream_t *server, int status);
void note_connect(uv_connect_t *request, int status);
void note_write(uv_write_t *request, int status);
void note_shutdown(uv_shutdown_t *request, int status);
void note_send(uv_udp_send_t *request, int status);

/** Notes "read:" and the text or the error. Empty reads, which may come at any time, are not noted.
 */
void note_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer);

/** Notes "receive:" and the text or the error. */
void note_receive(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                  const struct sockaddr *sender, unsigned flags);

/** Lends the same 64 KiB each time. */
void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer);

/** Lends nothing. */
void refuse_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer);

#endif
