/* Decoding what is written to a console. */
#include "screen_text.h"

enum {
  BELL = 0x07,
  ESCAPE = 0x1B,
  REPLACEMENT = 0xFFFD,
  FIRST_PAIRED = 0x10000,
};

/* ECMA-48's grammar, as far as it takes to find where a sequence ends. */
static enum escape_state state_after(enum escape_state state, uint32_t letter) {
  if (letter == ESCAPE)
    return ESCAPE_BEGUN;
  switch (state) {
  case ESCAPE_BEGUN:
    if (letter == '[')
      return ESCAPE_CONTROL;
    if (letter == ']' || letter == 'P' || letter == 'X' || letter == '^' || letter == '_')
      return ESCAPE_STRING;
    return letter >= ' ' && letter <= '/' ? ESCAPE_BEGUN : ESCAPE_NONE;
  case ESCAPE_CONTROL: return letter >= ' ' && letter <= '?' ? ESCAPE_CONTROL : ESCAPE_NONE;
  case ESCAPE_STRING: return letter == BELL ? ESCAPE_NONE : ESCAPE_STRING;
  default: return ESCAPE_NONE;
  }
}

static size_t emit(struct screen_text *text, uint32_t code_point, uint16_t *units) {
  bool was_in_escape = text->escape != ESCAPE_NONE;
  text->escape = state_after(text->escape, code_point);
  if (text->drops_escapes && (was_in_escape || text->escape != ESCAPE_NONE))
    return 0;
  size_t count = 0;
  if (code_point == '\n' && !text->after_return)
    units[count++] = '\r';
  text->after_return = code_point == '\r';
  if (code_point >= FIRST_PAIRED) {
    units[count++] = (uint16_t)(0xD800 | (code_point - FIRST_PAIRED) >> 10);
    code_point = 0xDC00 | (code_point & 0x3FF);
  }
  units[count++] = (uint16_t)code_point;
  return count;
}

/* The second byte's range rules out what is overlong, a surrogate or past U+10FFFF. */
static size_t begin(struct screen_text *text, uint8_t byte, uint16_t *units) {
  if (byte < 0xC2 || byte > 0xF4)
    return emit(text, byte < 0x80 ? byte : REPLACEMENT, units);
  text->missing = (uint8_t)(1 + (byte >= 0xE0) + (byte >= 0xF0));
  text->code_point = byte & (0x3FU >> text->missing);
  text->lowest = byte == 0xE0 ? 0xA0 : byte == 0xF0 ? 0x90 : 0x80;
  text->highest = byte == 0xED ? 0x9F : byte == 0xF4 ? 0x8F : 0xBF;
  return 0;
}

size_t screen_text_convert(struct screen_text *text, uint8_t byte,
                           uint16_t units[SCREEN_UNITS_PER_BYTE]) {
  if (!text->missing)
    return begin(text, byte, units);
  if (byte < text->lowest || byte > text->highest) {
    text->missing = 0;
    size_t count = emit(text, REPLACEMENT, units);
    return count + begin(text, byte, units + count);
  }
  text->code_point = text->code_point << 6 | (byte & 0x3FU);
  text->lowest = 0x80;
  text->highest = 0xBF;
  return --text->missing ? 0 : emit(text, text->code_point, units);
}
