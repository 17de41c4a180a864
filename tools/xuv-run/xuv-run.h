/* The parts of xuv-run. A function that cannot do its job ends the process through fail(). */
#ifndef XUV_RUN_H
#define XUV_RUN_H

#include "image.h"

/* As env(1) and the shell use them. */
enum exit_status {
  EXIT_OWN_FAILURE = 125,
  EXIT_CANNOT_RUN = 126,
  EXIT_NOT_FOUND = 127
};

/* Prints a line on standard error and exits. */
_Noreturn void fail(enum exit_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Formats text into memory that the caller frees. */
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* An option whose value is checked, and left for the library in the environment. */
struct setting {
  const char *option;
  const char *variable;
  void (*apply)(const struct setting *setting, const char *value);
};

/* The last has no option. */
extern const struct setting settings[];

/* Fails if the settings that were given do not go together. */
void settings_check(bool has_trace);
void settings_trace(const char *file);

void environment_set(const char *name, const char *value);

/* Makes every program started from now on load a library: `name` within the drop-in's folder, which
 * is also called `alias`. */
void environment_preload(const char *name, const char *alias);

/* Fails unless `command`, whose program is looked for as a shell would, can have xuv loaded into
 * it. Gives the command to execute: the same, or one that does the same without losing xuv. If the
 * program, or its interpreter, has libuv compiled in, `*with_libuv` becomes that file's path. */
char **program_check(char **command, char **with_libuv);

/* Has `program`, which has libuv compiled in, switched whenever it is started from now on. Given
 * NULL, it is whichever such program this process becomes. */
void embedded_prepare(const char *program);

/* The part of a program that names its libraries, imports and exports. Empty if it is not known. */
struct image embedded_dynamic_names(const struct image *program);

/* What keeps macOS from loading xuv into the program, to follow its name in a message; or NULL. */
const char *signature_obstacle(const struct image *image);

#endif
