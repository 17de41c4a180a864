/* Signal handles for the library's own use. */
#ifndef XUV_PROC_SIGNAL_H
#define XUV_PROC_SIGNAL_H

#include "loop/handle.h"

/* To start with no callback, for the sake of signal_before_callback(). */
void signal_init_internal(uv_loop_t *loop, uv_signal_t *handle);

/* Takes the place of uv_close(): the handle may be freed at once. */
void signal_destroy_internal(uv_signal_t *handle);

#endif
