/* xuv's version, reaching a loop from another thread, and shutting one down. */
#ifndef XUV_LOOP_H
#define XUV_LOOP_H

#include "tasks.h"

#ifdef __cplusplus
extern "C" {
#endif

/** xuv's own version, packed as uv_version() packs the libuv level: 0xMMmmpp. */
UV_EXTERN unsigned int xuv_version(void);

/** The same as text, such as "1.2.3". The string is static. */
UV_EXTERN const char *xuv_version_string(void);

/** Has `cb` called on the loop's thread. Any thread or signal handler may call this, as long as
 *  the loop is open; it takes no lock and allocates nothing. Each post is called once, those of
 *  one thread in order, and sees all that was written before it. An iteration calls at most 256,
 *  so timers and I/O go on during a flood.
 *
 *  A post keeps the loop alive once made, so a loop that waits for one needs some other reason to
 *  run until then. The task must not be in use, and cannot be cancelled.
 *  @return 0, or UV_EINVAL for a NULL argument. */
UV_EXTERN int xuv_post(uv_loop_t *loop, xuv_task_t *task, xuv_task_cb cb);

/** Closes every handle, with `close_cb` (which may be NULL), and runs the loop until nothing is
 *  left, so that uv_loop_close() succeeds. Handles that callbacks open meanwhile are closed too.
 *  Requests on handles are cancelled; file, DNS and pool requests are waited for.
 *  Scopes are ended, and they and their members keep their own close callbacks.
 *  @return 0, or UV_EBUSY from inside uv_run(). */
UV_EXTERN int xuv_loop_drain(uv_loop_t *loop, uv_close_cb close_cb);

#ifdef __cplusplus
}
#endif

#endif
