/* Windows gives a program one line of text, which the program splits itself. Nothing here calls
 * the OS, so that it can be tested anywhere. */
#ifndef XUV_WIN_PROC_COMMAND_LINE_H
#define XUV_WIN_PROC_COMMAND_LINE_H

#include "base/base.h"

/* Allocates the line that the C runtime splits into `args`; if `verbatim`, just joins them.
 * UV_EINVAL for a quote in the first, where no escape is understood. */
int command_line_for_program(char *const *args, bool verbatim, char **line);

/* Whether Windows would hand this file to cmd.exe. */
bool command_line_is_batch_file(const char *path);

/* Allocates the line that has cmd.exe run `script` with all but the first of `args`. UV_EINVAL if
 * cmd.exe could take any of it for an operator or a variable. */
int command_line_for_batch_file(const char *script, char *const *args, bool verbatim, char **line);

#endif
