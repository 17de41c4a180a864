/* Reading a trace back. The writer puts an event on each line; test/programs/trace.sh has a real
 * JSON parser judge its output. */
#ifndef TEST_EXT_TRACE_H
#define TEST_EXT_TRACE_H

#include "observe.h"

struct event {
  char text[8192];
  uint64_t began;
  uint64_t ended;
  uint64_t track;
};

static inline uint64_t number_in(const char *line, const char *key) {
  const char *at = strstr(line, key);
  char *rest;
  uint64_t whole = at ? strtoull(at + strlen(key), &rest, 10) : 0;
  return at && *rest == '.' ? whole * 1000 + strtoull(rest + 1, NULL, 10) : whole;
}

/** Reads the next event that has `part` in it, and moves `*trace` past that. */
static inline bool next_event(const char **trace, const char *part, struct event *event) {
  while (**trace) {
    size_t length = strcspn(*trace, "\n");
    EXPECT_LT(length, sizeof event->text);
    memcpy(event->text, *trace, length);
    event->text[length] = '\0';
    *trace += length + 1;
    if (strstr(event->text, part)) {
      event->began = number_in(event->text, "\"ts\":");
      event->ended = event->began + number_in(event->text, "\"dur\":");
      event->track = number_in(event->text, "\"tid\":");
      return true;
    }
  }
  return false;
}

static inline const struct event *event_with(const char *trace, const char *part) {
  static struct event event;
  if (!next_event(&trace, part, &event))
    FAIL("no event has %s", part);
  return &event;
}

/** A trace file, which must be one array with an object on each line. */
static inline const char *whole_trace(const char *path) {
  const char *trace = contents_of(path);
  EXPECT_MEM(trace, "[{", 2);
  const char *last = trace + strlen(trace) - 2;
  EXPECT(strcmp(last, "]\n") == 0 || strcmp(last, "}]") == 0);
  EXPECT_EQ(count_of(trace, "},\n{\"ph\""), count_of(trace, "\n") - (last[1] == '\n'));
  return trace;
}

/** Every callback lies within a phase on its own track. */
static inline void expect_nesting(const char *trace) {
  static struct event callback;
  static struct event phase;
  while (next_event(&trace, "\"cat\":\"callback\"", &callback)) {
    const char *later = trace;
    do
      EXPECT(next_event(&later, "\"cat\":\"phase\"", &phase));
    while (phase.track != callback.track);
    EXPECT(phase.began <= callback.began && callback.ended <= phase.ended);
  }
}

#endif
