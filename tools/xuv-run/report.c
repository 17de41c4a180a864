/* Messages and formatted text. */

#include "xuv-run.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fail(enum exit_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("xuv-run: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit((int)status);
}

char *text_format(const char *format, ...) {
  char *text;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0)
    fail(EXIT_OWN_FAILURE, "out of memory");
  return text;
}
