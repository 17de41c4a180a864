/* Assertions, the event log, and what the tests are running on. */
#include "test.h"

#include <inttypes.h>
#include <stdarg.h>

#ifndef __has_feature
#  define __has_feature(feature) 0
#endif

static char events[1 << 16];
static size_t events_length;

static const char *describe_status(int64_t status, char *text, size_t size) {
  if (status == 0)
    return "ok";
  if (status < 0 && status > INT32_MIN)
    return uv_err_name_r((int)status, text, size);
  (void)snprintf(text, size, "%" PRId64, status);
  return text;
}

const char *status_name(int64_t status) {
  static char text[64];
  return describe_status(status, text, sizeof text);
}

void expect_status(const char *file, int line, const char *text, int64_t actual, int expected) {
  char names[2][64];
  if (actual != expected)
    test_fail(file, line, "%s is %s, not %s", text,
              describe_status(actual, names[0], sizeof names[0]),
              describe_status(expected, names[1], sizeof names[1]));
}

void expect_order(const char *file, int line, const char *text, int64_t left, int order,
                  int64_t right) {
  static const char *const signs[] = {"", "<", "==", "<=", ">", "!=", ">="};
  int found =
      (left < right) * ORDER_LESS + (left == right) * ORDER_EQUAL + (left > right) * ORDER_GREATER;
  if (!(found & order))
    test_fail(file, line, "%s is %" PRId64 ", and should be %s %" PRId64, text, left, signs[order],
              right);
}

void expect_string(const char *file, int line, const char *text, const char *actual,
                   const char *expected) {
  if (actual && expected ? strcmp(actual, expected) != 0 : actual != expected)
    test_fail(file, line, "%s is \"%s\", not \"%s\"", text, actual ? actual : "(null)",
              expected ? expected : "(null)");
}

void note(const char *format, ...) {
  if (events_length > 0)
    events[events_length++] = ' ';
  size_t room = sizeof events - events_length;
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(events + events_length, room, format, arguments);
  va_end(arguments);
  if (length < 0 || (size_t)length + 1 >= room)
    FAIL("the event log is full: %.200s", events);
  events_length += (size_t)length;
}

const char *notes(void) {
  return events;
}

void expect_notes(const char *file, int line, const char *expected) {
  expect_string(file, line, "the event log", events, expected);
  events_length = 0;
  events[0] = '\0';
}

static void close_if_open(uv_handle_t *handle, void *argument) {
  (void)argument;
  if (!uv_is_closing(handle))
    uv_close(handle, NULL);
}

void close_all(uv_loop_t *loop) {
  uv_walk(loop, close_if_open, NULL);
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
}

bool on_libuv(void) {
#ifdef TEST_ON_LIBUV
  return true;
#else
  return false;
#endif
}

bool under_qemu(void) {
  const char *emulator = getenv("TEST_EMULATOR");
  return emulator && strstr(emulator, "qemu");
}

bool under_asan(void) {
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
  return true;
#else
  return false;
#endif
}

bool under_tsan(void) {
#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
  return true;
#else
  return false;
#endif
}

bool under_sanitizer(void) {
  return under_asan() || under_tsan();
}
