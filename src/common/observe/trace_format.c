/* Writing JSON by hand: printf's numbers would follow the program's locale. */
#include "observe/trace_format.h"

#include "base/unicode.h"

static char *put(char *out, const char *text) {
  while (*text)
    *out++ = *text++;
  return out;
}

static char *put_number(char *out, uint64_t number, int fewest_digits) {
  char digits[20];
  int count = 0;
  for (; number > 0 || count < fewest_digits; number /= 10)
    digits[count++] = (char)('0' + number % 10);
  while (count > 0)
    *out++ = digits[--count];
  return out;
}

static char *put_microseconds(char *out, uint64_t nanoseconds) {
  out = put_number(out, nanoseconds / 1000, 1);
  return put_number(put(out, "."), nanoseconds % 1000, 3);
}

/* A path may hold any bytes, but JSON must be UTF-8. */
static char *put_string(char *out, const char *text) {
  *out++ = '"';
  while (*text) {
    int32_t decoded = wtf8_decode(&text);
    uint32_t point = (uint32_t)decoded;
    if (decoded < 0 || unicode_is_surrogate(point))
      point = REPLACEMENT_CHARACTER;
    if (point < ' ' || point == '"' || point == '\\') {
      out = put(out, "\\u00");
      *out++ = (char)('0' + point / 16);
      *out++ = "0123456789abcdef"[point % 16];
    } else {
      out += wtf8_encode(point, out);
    }
  }
  *out++ = '"';
  return out;
}

static char *put_start(char *out, const char *type, const char *name, int pid, unsigned track) {
  out = put_string(put(out, "{\"ph\":"), type);
  out = put_string(put(out, ",\"name\":"), name);
  out = put_number(put(out, ",\"pid\":"), (unsigned)pid, 1);
  return put_number(put(out, ",\"tid\":"), track, 1);
}

char *trace_format_event(char *out, int pid, unsigned track, const struct trace_event *event) {
  out = put_start(out, "X", event->name, pid, track);
  out = put_string(put(out, ",\"cat\":"), event->category);
  out = put_microseconds(put(out, ",\"ts\":"), event->began);
  out = put_microseconds(put(out, ",\"dur\":"), event->ended - event->began);
  if (!event->function)
    return put(out, "}");
  out = put_string(put(out, ",\"args\":{\"function\":"), event->function);
  if (event->detail && event->detail[0])
    out = put_string(put(out, ",\"detail\":"), event->detail);
  if (event->waited > 0)
    out = put_microseconds(put(out, ",\"waited_us\":"), event->waited);
  return put(out, "}}");
}

char *trace_format_name(char *out, int pid, unsigned track, const char *name) {
  out = put_start(out, "M", track > 0 ? "thread_name" : "process_name", pid, track);
  return put(put_string(put(out, ",\"args\":{\"name\":"), name), "}}");
}
