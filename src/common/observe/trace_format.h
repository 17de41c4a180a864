/* Events in the Chrome trace format: objects in a JSON array. */
#ifndef XUV_OBSERVE_TRACE_FORMAT_H
#define XUV_OBSERVE_TRACE_FORMAT_H

#include "observe/describe.h"
#include "observe/trace.h"

/* A byte of text takes at most six in JSON. */
enum {
  TRACE_EVENT_ROOM = 6 * (NAME_SIZE + DETAIL_SIZE) + 512
};

/* Each writes one object at `out`, which has TRACE_EVENT_ROOM, and returns its end. */
char *trace_format_event(char *out, int pid, unsigned track, const struct trace_event *event);

/* Names a track or, for track 0, the process. `name` is shorter than DETAIL_SIZE. */
char *trace_format_name(char *out, int pid, unsigned track, const char *name);

#endif
