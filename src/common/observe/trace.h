/* The process's timeline. Any thread may write to it, and each has a track of its own. */
#ifndef XUV_OBSERVE_TRACE_H
#define XUV_OBSERVE_TRACE_H

#include "base/list.h"

enum {
  TRACE_LEAST_LIMIT = 512 << 10
};

/* Times are those of uv_hrtime(). */
struct trace_event {
  const struct span *within; /* unless NULL, the event is left out if this span is */
  const char *category;
  const char *name;
  uint64_t began;
  uint64_t ended;

  /* A phase has none of these, and only a job has the last two. */
  const char *function;
  const char *detail;
  uint64_t waited;
};

/* A phase that has not ended. Until it does, the file shows it as lasting to the latest write, so
 * that its callbacks are inside it however the process ends. All zero is closed. */
struct span {
  const char *name; /* NULL unless open */
  uint64_t began;
  unsigned track;
  struct list link;
};

bool trace_is_on(void);

/* Starts the trace that the environment asks for, whose path other processes have too. */
void trace_start_shared(const char *path, uint64_t limit, bool keeps_latest);

/* These need trace_is_on() to have been true, and do nothing if it no longer is. */
void trace_record(const struct trace_event *event);
void trace_open_span(struct span *span, const char *name, uint64_t began);
void trace_close_span(struct span *span, uint64_t ended);
void trace_flush(void);

#endif
