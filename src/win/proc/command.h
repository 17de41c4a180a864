/* What CreateProcessW() is told to run, and where. */
#ifndef XUV_WIN_PROC_COMMAND_H
#define XUV_WIN_PROC_COMMAND_H

#include "win.h"

struct command {
  WCHAR *program;
  WCHAR *line;
  WCHAR *environment;
  WCHAR *folder; /* NULL for ours */
};

/* `command` starts zeroed, and needs command_free() even after an error. */
int command_prepare(struct command *command, const uv_process_options_t *options);
void command_free(struct command *command);

/* Allocates the environment block for `variables`; if that is NULL, a copy of ours. */
int environment_build(char *const *variables, WCHAR **block);

/* NULL if `block` has no such variable. */
const WCHAR *environment_value(const WCHAR *block, const WCHAR *name);

/* Allocates the absolute form of `path`, with backslashes and without dots. */
int search_make_absolute(const char *path, char **absolute);

/* Allocates the absolute path of the program that `options` name, as seen from the absolute
 * `folder`. `list` is the value of PATH. */
int search_program(const uv_process_options_t *options, const char *folder, const char *list,
                   char **program);

#endif
