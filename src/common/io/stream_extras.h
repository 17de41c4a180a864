/* What the extensions keep for a stream. It is allocated on first use, so others pay nothing. */
#ifndef XUV_IO_STREAM_EXTRAS_H
#define XUV_IO_STREAM_EXTRAS_H

#include "io/stream.h"

struct stream_extras {
  uv_timer_t deadline;
  uv_timer_t idle;
  uint64_t idle_timeout; /* 0: none */
  xuv_idle_cb idle_cb;
  struct race *race;    /* a connect by name */
  xuv_pump_t *pump_out; /* reads this stream */
  xuv_pump_t *pump_in;  /* writes to it */
};

/* NULL if there is no memory. They last until the close callback. */
struct stream_extras *stream_extras_for(struct stream *stream);

/* Stops all look-ups and attempts. The race frees itself, and tells the stream nothing more. */
void race_abandon(struct race *race);

/* One of the pump's streams is closing; then, it is about to be gone. */
void pump_interrupt(xuv_pump_t *pump);
void pump_finish(xuv_pump_t *pump);

#endif
