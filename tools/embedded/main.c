/* Decides whether this process is to be switched, and takes the steps in order. */
#include "embedded.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 126

void refuse(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  dprintf(STDERR_FILENO, "xuv-run: %s cannot be switched to xuv: ", program_invocation_name);
  vdprintf(STDERR_FILENO, format, arguments);
  dprintf(STDERR_FILENO, "\n");
  va_end(arguments);
  _exit(EXIT_CANNOT_RUN); /* exit() would run libuv's destructor. */
}

static void switch_module(const struct module *module) {
  static struct entries entries;
  entries_collect(&entries, module);
  if (process_has_loop())
    refuse("it opens an event loop while it is still being loaded");
  entries_match(&entries, counterpart_open(&entries));
  inlining_check(&entries, module);
  redirect_all(&entries);
}

static bool preloads_dropin(void) {
  const char *list = getenv("LD_PRELOAD");
  return list != NULL && (strstr(list, "/" DROPIN_NAME) || strstr(list, DROPIN_ALIAS));
}

/* XUV_EMBEDDED is the program's path. Where xuv-run saw no libuv it is a process id instead: that
 * process may be a wrapper, and is switched if it becomes a program that has one. */
__attribute__((constructor)) static void start(void) {
  const char *setting = getenv("XUV_EMBEDDED");
  if (setting == NULL)
    return;
  int saved = errno;
  bool is_path = *setting == '/';
  if (is_path ? process_runs(setting) : strtol(setting, NULL, 10) == getpid()) {
    struct module module;
    if (module_find(&module)) {
      /* Code that looks libuv up by name could get the drop-in, whose structs are not Julia's. */
      if (!is_path || preloads_dropin())
        process_restart();
      switch_module(&module);
      image_unmap(&module.image);
    } else if (is_path) {
      refuse("it does not export libuv's functions, and has no symbol table that lists them");
    }
  }
  errno = saved;
}
