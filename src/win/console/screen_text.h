/* From the UTF-8 that is written to a console, in pieces cut anywhere, to the UTF-16 it takes. */
#ifndef XUV_WIN_CONSOLE_SCREEN_TEXT_H
#define XUV_WIN_CONSOLE_SCREEN_TEXT_H

#include "base/base.h"

enum {
  SCREEN_UNITS_PER_BYTE = 3 /* at most: a replacement character, then CR LF */
};

enum escape_state {
  ESCAPE_NONE,
  ESCAPE_BEGUN,
  ESCAPE_CONTROL, /* after ESC [ */
  ESCAPE_STRING,  /* after ESC ] and the like */
};

/* Starts zeroed. */
struct screen_text {
  uint32_t code_point; /* what there is of it so far */
  uint8_t missing;     /* its bytes */
  uint8_t lowest;      /* the range of the next of them */
  uint8_t highest;
  bool after_return;
  bool drops_escapes; /* the caller's to set, for a console that would show them */
  enum escape_state escape;
};

/* Takes one byte, and returns how many units that completes. What is malformed becomes U+FFFD,
 * and a bare LF becomes CR LF. */
size_t screen_text_convert(struct screen_text *text, uint8_t byte,
                           uint16_t units[SCREEN_UNITS_PER_BYTE]);

#endif
