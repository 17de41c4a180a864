/* From what is typed at a console to the bytes that a terminal would send. */
#ifndef XUV_WIN_CONSOLE_KEYS_H
#define XUV_WIN_CONSOLE_KEYS_H

#include "base/base.h"
#include "win.h"

enum {
  KEY_MAX_BYTES = 8
};

/* Both return a number of bytes, which may be 0. `*held` starts as 0, and keeps the first half of
 * a surrogate pair for the next call. */
size_t keys_encode_text(WCHAR unit, WCHAR *held, char bytes[KEY_MAX_BYTES]);
size_t keys_encode(const KEY_EVENT_RECORD *key, WCHAR *held, char bytes[KEY_MAX_BYTES]);

#endif
