/* One line of input, edited by the console. Reading it blocks, so it gets a thread. */
#ifndef XUV_WIN_CONSOLE_LINE_H
#define XUV_WIN_CONSOLE_LINE_H

#include "loop/mail.h"
#include "win.h"

enum {
  LINE_MAX_UNITS = 8192
};

struct line_read;

/* Begins a read, which sends `mail` to `loop` when it is over. */
int line_read_start(struct loop *loop, struct mail *mail, struct line_read **result);

/* Ends the read early, with what has been typed so far. */
void line_read_interrupt(struct line_read *read);

/* Once the mail has come: 0 or an error, and the text, which lasts as long as `read`. */
int line_read_result(const struct line_read *read, const WCHAR **units, size_t *count);

/* At any time. No mail is sent after this returns. */
void line_read_release(struct line_read *read);

/* Whether a key is one that line_read_interrupt() typed, and came too late. */
bool line_is_interruption(const KEY_EVENT_RECORD *key);

#endif
